/* broker: give each plan to a worker, and write exactly one verdict for it. */

#include <sys/utsname.h>

#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "broker.h"
#include "confine.h"
#include "host.h"
#include "io.h"
#include "proofgate.h"

#define PARTING_MS 10000 /* for the last verdicts to leave, after a signal */

struct run run;

/* Inherit nothing that would change how we or our children behave. */
static void
clean_slate(void)
{
	if (fcntl(STDOUT_FILENO, F_GETFD) == -1)
		err(EXIT_MACHINE, "standard output");
	if (fcntl(STDIN_FILENO, F_GETFD) == -1 &&
	    ((!config.print_pin && !config.exam) ||
		open("/dev/null", O_RDONLY) != STDIN_FILENO))
		err(EXIT_MACHINE, "standard input");
	if (fcntl(STDERR_FILENO, F_GETFD) == -1 &&
	    open("/dev/null", O_WRONLY) != STDERR_FILENO)
		exit(EXIT_MACHINE);
	closefrom(STDERR_FILENO + 1);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	if ((strcmp(config.jail, "none") == 0 ?
		    setenv("PROOFGATE_JAIL", "none", 1) :
		    unsetenv("PROOFGATE_JAIL")) == -1)
		err(EXIT_MACHINE, "set the environment");
}

/* The host is sized up only once it is our turn to use it. */
static int
claim_host(void)
{
	int status;

	if ((config.lock != NULL && (status = host_lock()) != 0) ||
	    (config.preflight && (status = host_preflight()) != 0))
		return status;
	host_fit();
	return rlimits_claim();
}

static int
flush_stdout(void)
{
	if (fflush(stdout) == 0)
		return 0;
	warn("standard output");
	return EXIT_MACHINE;
}

static int
print_pin(void)
{
	struct buf text = { 0 };

	if (config.print_settings)
		record_put_settings(&text);
	else
		buf_puts(&text, run.toolchain.pin);
	puts(buf_str(&text));
	buf_free(&text);
	return flush_stdout();
}

/* Begin the report, and leave the rest of it to libexec/toolchain. */
static int
exam(void)
{
	struct utsname host;

	printf("proofgate   %s\n", VERSION);
	if (uname(&host) == 0)
		printf("host        %s %s on %s, as uid %u\n", host.sysname,
		    host.release, host.machine, geteuid());
	printf("limits      workers %lld, time %lld, wall %lld, memory %lld, "
	       "engine-memory %lld,\n"
	       "            messages %lld, certificate %lld, threads %lld\n",
	    config.workers, config.time, config.wall, config.memory,
	    config.engine_memory, config.messages, config.certificate,
	    config.threads);
	return flush_stdout() != 0 ? EXIT_MACHINE : spawner_exam();
}

static bool
owing(void)
{
	return record_busy() || output_pending() > 0;
}

static void
serve(void)
{
	if (config.ledger != NULL)
		record_open();
	else
		pool_want();
	while (!run.stopping) {
		input_step();
		imports_step();
		pool_step();
		record_step();
		output_step();
		if (run.stopping ||
		    (input_ended() && !jobs_in_hand() && !owing()))
			break;
		progress_step();
		child_watch_spawner();
		pin_watch();
		imports_watch();
		input_watch();
		loop_wait();
	}
	loop_forget();
}

/* Give up the work, and see out the verdicts. */
static void
wind_down(void)
{
	struct countdown parting;

	if (loop_signal() != 0)
		jobs_interrupt();
	else if (run.stopping)
		input_rest();
	else
		blame_at_end();
	run.stopping = true;
	pool_abandon();
	imports_abandon();
	countdown_start(&parting, PARTING_MS);
	for (;;) {
		record_step();
		output_step();
		if (!owing())
			return;
		if (loop_signal() != 0 && loop_expired(&parting))
			break;
		loop_wait();
	}
	say("the last verdicts are lost: nothing took them in time");
}

static int
judge_all(void)
{
	progress_init();
	output_init();
	if (pool_init() == -1 || confine(ROLE_BROKER, NULL) == -1)
		return EXIT_MACHINE;
	say_verbose("%lld workers, jail %s", config.workers, config.jail);
	serve();
	wind_down();
	record_close();
	progress_summary();
	if (run.status == 0 && run.verdicts[VERDICT_ERROR] > 0)
		return EXIT_JOB_ERROR;
	return run.status;
}

int
main(int argc, char *argv[])
{
	enum parsed parsed;
	int status;

	if ((parsed = config_parse(argc, argv)) != PARSED_RUN)
		return parsed == PARSED_DONE ? flush_stdout() : EXIT_USAGE;
	clean_slate();
	if (config.print_settings)
		host_fit();
	if (!config.print_pin && (status = claim_host()) != 0)
		return status;
	if (config.exam)
		return exam();
	/* All that we start inherit this: a wake-up then preempts nobody. */
	if (sched_getscheduler(0) == SCHED_OTHER)
		sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
	if (child_fork_spawner() == -1)
		return EXIT_MACHINE;
	if (loop_init() == -1)
		status = EXIT_MACHINE;
	else if ((status = child_greeting()) == 0 &&
	    (status = pin_accept()) == 0)
		status = config.print_pin ? print_pin() : judge_all();
	child_end_spawner();
	loop_raise();
	return loop_signal() != 0 ? 128 + loop_signal() : status;
}

/*
 * broker: give each plan to a worker, and write exactly one verdict for it.
 *
 * It has four layers, each of which calls only those below it:
 *
 *	clients.h	lines in, verdicts out, and the ledger
 *	pool.h		the workers
 *	queue.h		the work that waits for them
 *	engines.h	Lean, with its imports loaded
 *
 * Each has a step, which does what can be done now and tells the loop what it
 * waits for.  Descriptors are opened, and import sets freed, only in steps:
 * never while the loop is calling handlers.
 */

#include <sys/utsname.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/diag.h"
#include "confine/confine.h"
#include "format/pin.h"
#include "proc/loop.h"
#include "proc/signals.h"
#include "clients.h"
#include "host.h"

#define PARTING_MS 10000 /* for the last verdicts to leave, after a signal */

static int signals = -1;

/* Inherit nothing that would change how we or our children behave. */
static void
clean_slate(const struct config *c)
{
	if (fcntl(STDOUT_FILENO, F_GETFD) == -1)
		err(EXIT_MACHINE, "standard output");
	if (fcntl(STDIN_FILENO, F_GETFD) == -1 &&
	    ((!c->print_pin && !c->exam) ||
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
	confine_excuse(strcmp(c->jail, "none") == 0);
}

/* The host is sized up only once it is our turn to use it. */
static int
claim_host(struct config *c)
{
	int status;

	if ((c->lock != NULL && (status = host_lock(c->lock)) != 0) ||
	    (c->preflight && (status = host_preflight(c)) != 0))
		return status;
	host_fit(c);
	return rlimits_claim(c);
}

static void
print(const char *text)
{
	if (write_all(STDOUT_FILENO, text, strlen(text)) == -1)
		stop(EXIT_MACHINE, "standard output: %s", strerror(errno));
}

static void
print_pin(const struct config *c, const struct greeting *g)
{
	struct buf text = { 0 };

	if (c->print_settings)
		record_put_settings(&text, c, g);
	else
		buf_printf(&text, "%s\n", g->pin);
	print(buf_str(&text));
	buf_free(&text);
}

/* Begin the report, and leave the rest of it to libexec/toolchain. */
static int
exam(const struct config *c)
{
	const struct limits *l = &c->limits;
	struct utsname host = { 0 };

	uname(&host);
	print(format(
	    "proofgate   %s\n"
	    "host        %s %s on %s, as uid %u\n"
	    "limits      workers %lld, time %lld, wall %lld, memory %lld, "
	    "engine-memory %lld,\n"
	    "            messages %lld, certificate %lld, threads %lld\n",
	    VERSION, host.sysname, host.release, host.machine, geteuid(),
	    c->workers, l->time, l->wall, l->memory, l->engine_memory,
	    l->messages, l->certificate, l->threads));
	return stopping() ? EXIT_MACHINE : spawner_exam(c);
}

static void
on_signal(void *unused)
{
	(void)unused;
	signals_take();
	stop_quietly(0);
}

static void
wait_for_events(void)
{
	loop_watch(&signals, POLLIN, on_signal, NULL);
	if (loop_wait() == -1)
		stop(EXIT_MACHINE, "poll: %s", strerror(errno));
}

/* NULL if the run is to stop. */
static const struct greeting *
find_toolchain(const struct config *c)
{
	const struct greeting *g;

	while ((g = spawner_greeting()) == NULL && !stopping()) {
		spawner_watch();
		wait_for_events();
	}
	if (g != NULL && g->status != 0)
		stop_quietly(g->status);
	else if (g != NULL && c->pin != NULL &&
	    !pin_is(parse_for_good(g->pin, strlen(g->pin)), c->pin))
		stop(EXIT_MACHINE,
		    "--pin %s: Lean, the libraries or the verifier differ; "
		    "the pin here is %s",
		    c->pin, g->pin);
	return stopping() ? NULL : g;
}

/* What every verdict of the run repeats, and --framed begins with. */
static const struct json *
setting(const struct config *c, const struct greeting *g, bool fewer_threads)
{
	struct buf b = { 0 };

	buf_printf(&b, "{\"workers\":%lld,\"jail\":\"%s\",\"pin\":%s",
	    c->workers, c->jail, g->pin);
	limits_put_brief(&b, &c->limits, fewer_threads);
	buf_putc(&b, '}');
	return parse_for_good(b.data, b.len);
}

static bool
is_owed(const struct client *c)
{
	return record_busy() || output_pending(c) > 0;
}

static void
serve(struct client *c)
{
	while (!stopping()) {
		client_read(c);
		imports_step();
		queue_step();
		pool_step();
		record_step();
		output_step(c);
		if (stopping() ||
		    (c->ended && TAILQ_EMPTY(&c->jobs) && !is_owed(c)))
			break;
		progress_step(c);
		spawner_watch();
		imports_watch();
		client_watch(c);
		wait_for_events();
	}
	loop_forget();
}

/* Give up the work, and see out the verdicts. */
static void
wind_down(struct client *c)
{
	struct countdown parting;

	/* Every problem may be wrong, but it is likelier that -C is. */
	if (c->imports_failed && !c->imports_loaded && !c->config->framed)
		stop_once(EXIT_MACHINE, "no import set would load; %s",
		    blame_project_hint(c->config));
	stop_quietly(0);
	pool_stop();
	imports_stop();
	client_abandon(c, signals_take() != 0);
	countdown_start(&parting, PARTING_MS);
	for (;;) {
		record_step();
		output_step(c);
		if (!is_owed(c))
			return;
		if (signals_take() != 0 && loop_expired(&parting))
			break;
		wait_for_events();
	}
	say("the last verdicts are lost: nothing took them in time");
}

static void
judge_all(
    const struct config *config, const struct greeting *g, bool fewer_threads)
{
	static struct client c;

	c.config = config;
	c.setting = setting(config, g, fewer_threads);
	client_open(&c, STDIN_FILENO, STDOUT_FILENO);
	progress_init();
	strikes_init(config->tries);
	pincheck_init(g->pin);
	imports_init(config, g->native, pool_detach);
	pool_init(config);
	if (confine(ROLE_BROKER, NULL) == -1) {
		stop_quietly(EXIT_MACHINE);
		return;
	}
	say_verbose("%lld workers, jail %s", config->workers, config->jail);
	if (config->ledger != NULL)
		record_open(config, g, job_answered);
	serve(&c);
	wind_down(&c);
	record_close();
	progress_summary(&c);
	if (c.verdicts[VERDICT_ERROR] > 0)
		stop_quietly(EXIT_JOB_ERROR);
}

int
main(int argc, char *argv[])
{
	struct config config = config_default;
	const struct greeting *g;
	long long threads;
	int status;

	configure(&config, argc, argv);
	clean_slate(&config);
	threads = config.limits.threads;
	if (config.print_settings)
		host_fit(&config);
	if (!config.print_pin && (status = claim_host(&config)) != 0)
		return status;
	if (config.exam)
		return exam(&config);
	/* All that we start inherit this: a wake-up then preempts nobody. */
	if (sched_getscheduler(0) == SCHED_OTHER)
		sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
	if (spawner_start(&config) == -1)
		return EXIT_MACHINE;
	signals = signals_hold(SIGNALS_STOP);
	if ((g = find_toolchain(&config)) != NULL && config.print_pin)
		print_pin(&config, g);
	else if (g != NULL)
		judge_all(&config, g, config.limits.threads < threads);
	spawner_end();
	signals_obey();
	return stop_status();
}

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
 * Under --listen, server.h stands on top of these.
 *
 * Each has a step, which does what can be done now and tells the loop what it
 * waits for.  Descriptors are opened, and sets and clients freed, only in
 * steps: never while the loop is calling handlers.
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
#include "host.h"
#include "server.h"

/* Inherit nothing that would change how we or our children behave. */
static void
clean_slate(const struct config *c)
{
	bool reads = !c->print_pin && !c->exam && !c->prepare && !c->status &&
	    c->listen == NULL;

	if (fcntl(STDOUT_FILENO, F_GETFD) == -1)
		err(EXIT_MACHINE, "standard output");
	if (reads && fcntl(STDIN_FILENO, F_GETFD) == -1)
		err(EXIT_MACHINE, "standard input");
	if (fill_standard_fds(O_RDWR) == -1)
		err(EXIT_MACHINE, "/dev/null");
	closefrom(STDERR_FILENO + 1);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	if (c->connect == NULL)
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
	return stopping() ? EXIT_MACHINE : spawner_hand_over(c);
}

static void
check_pin(const struct config *c, const struct json *pin)
{
	if (c->pin != NULL && !pin_is(pin, c->pin))
		stop(EXIT_MACHINE,
		    "--pin %s: Lean, the libraries or the verifier differ; "
		    "the pin here is %.*s",
		    c->pin, (int)pin->len, pin->raw);
}

/* NULL if the run is to stop. */
static const struct greeting *
find_toolchain(const struct config *c)
{
	const struct greeting *g;

	while ((g = spawner_greeting()) == NULL && !stopping()) {
		spawner_watch();
		events_wait();
	}
	if (g != NULL && g->status != 0)
		stop_quietly(g->status);
	else if (g != NULL)
		check_pin(c, parse_for_good(g->pin, strlen(g->pin)));
	return stopping() ? NULL : g;
}

static void
judge_input(const struct config *c)
{
	struct buf setting = { 0 };

	buf_putc(&setting, '{');
	judging_put_setting(&setting, c);
	buf_putc(&setting, '}');
	session_run(c, parse_for_good(setting.data, setting.len));
}

/* Have a pool of our own, for standard input or for the socket's clients. */
static void
run_pool(const struct config *c, int listener)
{
	const struct greeting *g;

	/* All that we start inherit this: a wake-up then preempts nobody. */
	if (sched_getscheduler(0) == SCHED_OTHER)
		sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
	if (spawner_start(c, listener) == -1) {
		server_withdraw(c);
		stop_quietly(EXIT_MACHINE);
		return;
	}
	events_init();
	if ((g = find_toolchain(c)) != NULL && c->print_pin)
		print_pin(c, g);
	else if (g != NULL && judging_start(c, g, job_answered) == 0) {
		if (c->listen != NULL)
			server_run(c);
		else
			judge_input(c);
	}
	server_close();
	record_close();
	spawner_end();
}

/* Use a server's pool. */
static void
run_client(const struct config *c)
{
	const struct json *answer, *pin;

	events_init();
	if ((answer = remote_open(c, job_relayed)) == NULL)
		return;
	check_pin(c, pin = json_get(answer, "pin"));
	if (stopping())
		return;
	if (c->status)
		print(format("%.*s\n", (int)answer->len, answer->raw));
	else if (c->print_pin)
		print(format("%.*s\n", (int)pin->len, pin->raw));
	else
		session_run(c, answer);
}

int
main(int argc, char *argv[])
{
	struct config config = config_default;
	int listener = -1, status;

	configure(&config, argc, argv);
	clean_slate(&config);
	if (config.connect != NULL) {
		run_client(&config);
		events_end();
		return stop_status();
	}
	if (config.listen != NULL && (listener = server_listen(&config)) == -1)
		return stop_status();
	if (config.print_settings)
		host_fit(&config);
	if (!config.print_pin && (status = claim_host(&config)) != 0) {
		server_withdraw(&config);
		return status;
	}
	if (config.exam)
		return exam(&config);
	if (config.prepare)
		return spawner_hand_over(&config);
	run_pool(&config, listener);
	events_end();
	return stop_status();
}

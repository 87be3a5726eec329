/*
 * Running other programs.  What they print is kept from our own output, which
 * is broker's to read.  Asked to stop meanwhile, we stop them and fail, so
 * that the caller tidies up.
 */

#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "proc/signals.h"
#include "proc/spawn.h"
#include "toolchain.h"

#define LAST_WORDS 1500

/* What commands get as their standard streams. */
struct streams {
	int in, out, log;
};

static pid_t
start(const struct command *c, const struct streams *s)
{
	return spawn(&(struct spawn){ .argv = c->argv,
	    .env = c->env != NULL ? c->env->v : NULL,
	    .cwd = c->cwd,
	    .wire = { { WIRE_GIVE, s->in }, { WIRE_GIVE, s->out },
		{ WIRE_GIVE, s->log } },
	    .own_group = true,
	    .cpu_seconds = c->cpu_seconds,
	    .wall_seconds = c->wall_seconds });
}

/* Wait for one of "pids" to end, and return its index. */
static size_t
await(pid_t *pids, size_t count, int *status)
{
	bool stopped;
	size_t i;

	for (stopped = run_stopped();; stopped = signals_wait(-1) != 0)
		for (i = 0; i < count; i++) {
			if (pids[i] <= 0)
				continue;
			if (stopped)
				kill(-pids[i], SIGKILL);
			if (waitpid(pids[i], status, stopped ? 0 : WNOHANG) ==
			    pids[i]) {
				pids[i] = 0;
				return i;
			}
		}
}

/* The status of the first to fail, as a shell would give it. */
static int
schedule(const struct batch *b, const struct streams *s)
{
	pid_t *pids = need(calloc(b->count, sizeof(*pids)));
	size_t i, next = 0, running = 0;
	int failure = run_stopped() ? EXIT_SIGNAL(SIGTERM) : 0, status = 0;

	while (running > 0 || (failure == 0 && next < b->count)) {
		if (failure == 0 && next < b->count && running < b->at_once) {
			if ((pids[next] = start(&b->commands[next], s)) == -1) {
				warn("fork");
				failure = EXIT_CANNOT_RUN;
			} else
				running++;
			next++;
			continue;
		}
		i = await(pids, next, &status);
		running--;
		status =
		    run_stopped() ? EXIT_SIGNAL(SIGTERM) : shell_status(status);
		if (status == 0 && b->done != NULL && b->done(b->arg, i) == -1)
			status = EXIT_MACHINE;
		if (failure == 0)
			failure = status;
	}
	free(pids);
	return failure;
}

static void
take_file(int fd, struct buf *text)
{
	buf_reset(text);
	if (!run_stopped())
		read_file(format("/proc/self/fd/%d", fd), 64 * MIB, text);
	close(fd);
}

/*
 * Run commands until one fails, and return its status.  "output" gets all that
 * they printed.  The first command's input and answer serve them all.
 */
int
run_all(const struct batch *batch, struct buf *output)
{
	const struct command *commands = batch->commands;
	struct streams s;
	int failure;

	buf_reset(output);
	if (batch->count == 0)
		return 0;
	s.in = memory_file(commands->input != NULL ? commands->input : "");
	s.log = memory_file("");
	s.out = commands->answer != NULL ? memory_file("") : s.log;
	signals_hold(SIGNALS_STOP | SIGNALS_CHILD | SIGNALS_UNLESS_IGNORED);
	failure = schedule(batch, &s);
	signals_release();

	close(s.in);
	if (commands->answer != NULL)
		take_file(s.out, commands->answer);
	take_file(s.log, output);
	if (failure > 128)
		buf_puts(output, strsignal(failure - 128));
	return failure;
}

int
run(const struct command *command, struct buf *output)
{
	struct batch one = { .commands = command, .count = 1, .at_once = 1 };

	return run_all(&one, output);
}

/* Has somebody asked us to stop? */
bool
run_stopped(void)
{
	return signals_take() != 0;
}

/* The last lines of what a program printed, to quote in a message. */
const char *
last_words(const struct buf *output)
{
	const char *end, *newline, *text = buf_str(output);

	for (end = text + output->len; end > text && end[-1] == '\n'; end--)
		continue;
	if (end - text > LAST_WORDS) {
		text = end - LAST_WORDS;
		if ((newline = memchr(text, '\n', LAST_WORDS)) != NULL)
			text = newline + 1;
	}
	return end == text ? "(it printed nothing)" :
			     format("%.*s", (int)(end - text), text);
}

/* Replace "output" with what errno says of "path".  Returns -1. */
int
blame_file(struct buf *output, const char *path)
{
	buf_reset(output);
	buf_printf(output, "%s: %s", path, strerror(errno));
	return -1;
}

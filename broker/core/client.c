/* Reading a client's lines, for as long as there is room for them. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/diag.h"
#include "proc/loop.h"
#include "clients.h"

#define STRETCH 16 /* how much further we look for an idle worker's sake */

/* The caller has set "config" and "setting", and zeroed the rest. */
void
client_open(struct client *c, int in, int out)
{
	c->in = in;
	c->out = out;
	c->lines.max = c->config->framed ? ADMITTED_MAX : PLAN_MAX;
	c->starved = true;
	c->open_ended = c->config->framed;
	c->owed_until = UINT64_MAX;
	TAILQ_INIT(&c->jobs);
	if (c->config->framed && c->config->listen == NULL) {
		json_put_raw(&c->outbox.buf, c->setting);
		buf_putc(&c->outbox.buf, '\n');
	}
}

/* Enough is read ahead to group the work by problem and by engine. */
static bool
has_room(const struct client *c)
{
	size_t window = (size_t)(1024 + 16 * c->config->workers);

	if (output_stalled(c) || c->bytes >= (size_t)c->config->window * MIB)
		return false;
	if (c->config->connect != NULL)
		return remote_has_room();
	return c->unfinished < window ||
	    (c->unfinished < STRETCH * window && pool_hungry() &&
		!record_busy());
}

static void
cancel(struct client *c, uint64_t number)
{
	struct job *job;

	TAILQ_FOREACH(job, &c->jobs, link)
		if (job->number == number)
			break;
	if (job != NULL)
		job_cancel(job);
}

static void
admit(struct client *c, const char *text, size_t len)
{
	struct buf line = { 0 };
	const char *complaint;

	complaint = plan_admit(&line, text, len, c->lines_read,
	    (c->config->code ? SHOW_CODE : 0) |
		(c->config->file ? SHOW_FILE : 0));
	if (complaint != NULL && !c->told_of_bad_line) {
		say("%s", complaint);
		c->told_of_bad_line = true;
	}
	job_start(c, line);
}

static void
next_line(struct client *c)
{
	const char *text;
	enum line got;
	size_t len;

	got = lines_next(&c->lines, &text, &len);
	c->ended = c->whole = got == LINE_END ||
	    (got == LINE_READY && c->config->listen != NULL &&
		len == strlen(INPUT_END) && has_prefix(text, INPUT_END));
	c->starved = c->ended || got == LINE_AGAIN;
	if (c->starved) {
		lines_trim(&c->lines);
		return;
	}
	c->lines_read++;
	if (got == LINE_TOO_LONG)
		admit(c, NULL, 0);
	else if (c->config->framed && has_prefix(text, CANCEL))
		cancel(c, strtoull(text + strlen(CANCEL), NULL, 10));
	else if (!line_is_blank(text, len))
		admit(c, text, len);
}

/* Once all of a whole input has its verdicts, the run is finished. */
void
client_conclude(struct client *c)
{
	if (!c->whole || c->run != RUN_GOING)
		return;
	if (c->config->connect != NULL) {
		remote_finish();
		c->run = RUN_FINISHING;
	} else if (TAILQ_EMPTY(&c->jobs))
		record_finish(c);
}

/* Make jobs of the lines in hand. */
void
client_read(struct client *c)
{
	while (!c->starved && !stopping() && has_room(c))
		next_line(c);
}

static void
on_readable(void *client)
{
	struct client *c = client;
	ssize_t n;

	if ((n = lines_fill(&c->lines, c->in)) == -1 &&
	    (errno == EAGAIN || errno == EINTR))
		return;
	/* A guest that wants its verdicts keeps the connection open. */
	if (n <= 0 && c->config->listen != NULL)
		c->left = true;
	else if (n != -1)
		c->starved = false;
	else
		stop(EXIT_MACHINE, "standard input: %s", strerror(errno));
}

/* Not reading is what holds lexgate back. */
void
client_watch(struct client *c)
{
	if (c->ended || !has_room(c))
		return;
	if (c->starved)
		loop_watch(&c->in, POLLIN, on_readable, c);
	else
		loop_wake(0);
}

/* The next job that is still wanted.  Cancelling another never frees it. */
static struct job *
next_wanted(struct job *job)
{
	while (job != NULL && job->request.cancelled)
		job = TAILQ_NEXT(job, link);
	return job;
}

/* It has left.  Some of its jobs may take another step or two to go. */
void
client_cancel_all(struct client *c)
{
	struct job *job, *next;

	c->owed_until = 0;
	for (job = next_wanted(TAILQ_FIRST(&c->jobs)); job != NULL;
	     job = next) {
		next = next_wanted(TAILQ_NEXT(job, link));
		job_cancel(job);
	}
}

/* Under -k a verdict is known by its place, so the gaps before one are owed. */
static uint64_t
last_owed(const struct client *c)
{
	const struct job *job;
	uint64_t last = 0;

	TAILQ_FOREACH(job, &c->jobs, link)
		if (c->config->keep_order && job->state >= JOB_RECORDING)
			last = job->number;
	return last;
}

/*
 * The first waiting job from here on.  Finishing an earlier one never frees it.
 */
static struct job *
next_waiting(struct job *job)
{
	while (job != NULL && job->state != JOB_WAITING)
		job = TAILQ_NEXT(job, link);
	return job;
}

/*
 * The run is stopping, and the pool has stopped.  After a fault every line that
 * was read gets a verdict; after a signal, only those that had one coming.
 */
void
client_abandon(struct client *c, bool interrupted)
{
	struct job *job, *next;

	if (interrupted)
		c->owed_until = last_owed(c);
	for (job = next_waiting(TAILQ_FIRST(&c->jobs)); job != NULL;
	     job = next) {
		next = next_waiting(TAILQ_NEXT(job, link));
		job_abandon(job);
	}
	while (!interrupted && !c->starved)
		next_line(c);
}

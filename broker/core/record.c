/*
 * Talking to libexec/ledger.  Requests are sent without waiting, and are
 * answered in order.  A verdict is printed only after the ledger has stored it.
 */

#include <errno.h>
#include <string.h>

#include "cli/diag.h"
#include "proc/loop.h"
#include "clients.h"

static const char *path;
static record_fn *answered;
static struct child ledger = CHILD_NONE;
static STAILQ_HEAD(, job) asked = STAILQ_HEAD_INITIALIZER(asked);
static struct outbox requests;
static struct lines replies = { .max = JUDGED_MAX };
static bool opening;
static const struct greeting *greeting;
static struct buf terms; /* of the last job that it was asked about */

/* All that a verdict depends on, apart from its job. */
void
record_put_settings(
    struct buf *b, const struct config *config, const struct greeting *g)
{
	buf_printf(b,
	    "{\"op\":\"open\",\"pin\":%s,\"jail\":\"%s\",\"project\":%s",
	    g->pin, config->jail, g->project);
	limits_put_terms(b, &config->limits);
	buf_puts(b, "}\n");
}

static void
lost(const char *what)
{
	child_end(&ledger);
	stop(EXIT_MACHINE, "%s: the ledger's helper %s", path, what);
}

/* "fn" gets each job that was asked about, with any result that was found. */
void
record_open(
    const struct config *config, const struct greeting *g, record_fn *fn)
{
	path = config->ledger;
	answered = fn;
	greeting = g;
	if (child_start(&ledger, CHILD_LEDGER) == -1 ||
	    set_nonblock(ledger.fd[CHILD_STDIN]) == -1)
		lost(format("will not start: %s", strerror(errno)));
	record_put_settings(&requests.buf, config, g);
	opening = true;
}

/* A server's clients each have limits of their own. */
static void
state_terms(struct job *job)
{
	const struct client *c = job->client;

	if (strcmp(buf_str(&terms), buf_str(&c->account.terms)) == 0)
		return;
	buf_reset(&terms);
	buf_puts(&terms, buf_str(&c->account.terms));
	record_put_settings(&requests.buf, c->config, greeting);
	job->reopens = true;
}

/* Have the job's verdict stored, if it has one; else have it looked up. */
void
record_ask(struct job *job)
{
	struct buf *b = &requests.buf;

	if (ledger.lifeline == -1)
		return;
	state_terms(job);
	buf_printf(b, "{\"op\":\"%s\",\"plan\":",
	    job->state == JOB_RECORDING ? "record" : "lookup");
	buf_add(b, job->request.line.data, job->request.line.len - 1);
	if (job->state == JOB_RECORDING) {
		json_put_key(b, "verdict");
		buf_add(b, job->verdict.data, job->verdict.len);
	}
	buf_puts(b, "}\n");
	STAILQ_INSERT_TAIL(&asked, job, asked);
}

static void
refused(const struct json *reply)
{
	const struct json *error = json_get_as(reply, "error", JSON_STRING);
	const struct json *status = json_get(reply, "status");

	if (error == NULL) {
		lost("gave a reply that makes no sense");
		return;
	}
	child_end(&ledger);
	stop((int)json_number(status, EXIT_USAGE, EXIT_USAGE, EXIT_MACHINE),
	    "%s", string_of(error));
}

static void
take(const char *line, size_t len)
{
	static struct json_doc doc;
	const struct json *reply = json_parse(&doc, line, len, JSON_WRAPPED);
	struct job *job = STAILQ_FIRST(&asked);

	if (!json_true(json_get(reply, "ok")) || (!opening && job == NULL))
		refused(reply);
	else if (opening)
		opening = false;
	else if (job->reopens)
		job->reopens = false;
	else {
		STAILQ_REMOVE_HEAD(&asked, asked);
		answered(job, json_get(reply, "result"));
	}
}

static void
on_reply(void *unused)
{
	enum line got = LINE_ERROR;
	const char *line;
	size_t len;

	(void)unused;
	if (lines_fill(&replies, ledger.fd[CHILD_STDOUT]) != -1)
		while (ledger.lifeline != -1 &&
		    (got = lines_next(&replies, &line, &len)) == LINE_READY)
			take(line, len);
	if (ledger.lifeline != -1 && got != LINE_AGAIN)
		lost(child_describe(child_status(&ledger)));
}

/* If it has stopped reading, its last reply will say why. */
void
record_step(void)
{
	int *fd = &ledger.fd[CHILD_STDIN];

	if (*fd != -1 && outbox_write(&requests, *fd) == -1)
		child_close(&ledger, CHILD_STDIN);
	if (outbox_pending(&requests) > 0)
		loop_watch(fd, POLLOUT, NULL, NULL);
	loop_watch(&ledger.fd[CHILD_STDOUT], POLLIN, on_reply, NULL);
}

bool
record_busy(void)
{
	return ledger.lifeline != -1 && (opening || !STAILQ_EMPTY(&asked));
}

void
record_close(void)
{
	child_end(&ledger);
}

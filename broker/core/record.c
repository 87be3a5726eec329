/*
 * Talking to libexec/ledger.  Requests are sent without waiting, and are
 * answered in order.  A verdict is printed only after the ledger has stored it.
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/diag.h"
#include "proc/loop.h"
#include "clients.h"

/* A request that is on its way, and who waits for its reply, if anyone. */
struct question {
	STAILQ_ENTRY(question) link;
	struct job *job;
	struct client *client;
};

static const char *path;
static record_fn *answered;
static struct child ledger = CHILD_NONE;
static STAILQ_HEAD(, question) asked = STAILQ_HEAD_INITIALIZER(asked);
static struct outbox requests;
static struct lines replies = { .max = JUDGED_MAX };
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
	json_add_flag(b, "native", g->native);
	limits_put_terms(b, &config->limits);
	buf_puts(b, "}\n");
}

static void
lost(const char *what)
{
	child_end(&ledger);
	stop(EXIT_MACHINE, "%s: the ledger's helper %s", path, what);
}

static void
expect(struct job *job, struct client *client)
{
	struct question *q = need(malloc(sizeof(*q)));

	*q = (struct question){ .job = job, .client = client };
	STAILQ_INSERT_TAIL(&asked, q, link);
}

/* Begin a request on a client's behalf.  The caller ends its line. */
static struct buf *
request(const char *op, const struct client *c)
{
	buf_printf(&requests.buf, "{\"op\":\"%s\"", op);
	json_add_number(&requests.buf, "client", (long long)c->account.serial);
	return &requests.buf;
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
	expect(NULL, NULL);
}

void
record_begin(const struct client *c)
{
	if (ledger.lifeline == -1)
		return;
	buf_puts(request("begin", c), "}\n");
	expect(NULL, NULL);
}

/* A server's clients each have limits of their own. */
static void
state_terms(const struct client *c)
{
	if (strcmp(buf_str(&terms), buf_str(&c->account.terms)) == 0)
		return;
	buf_reset(&terms);
	buf_puts(&terms, buf_str(&c->account.terms));
	record_put_settings(&requests.buf, c->config, greeting);
	expect(NULL, NULL);
}

/* Have the job's verdict stored, if it has one; else have it looked up. */
void
record_ask(struct job *job)
{
	const struct client *c = job->client;
	struct buf *b;

	if (ledger.lifeline == -1)
		return;
	state_terms(c);
	b = request(job->state == JOB_RECORDING ? "record" : "lookup", c);
	json_add_flag(b, "idle", c->open_ended && c->concluded == c->taken);
	json_put_key(b, "plan");
	buf_add(b, job->request.line.data, job->request.line.len - 1);
	if (job->state == JOB_RECORDING) {
		json_put_key(b, "verdict");
		buf_add(b, job->verdict.data, job->verdict.len);
	}
	buf_puts(b, "}\n");
	expect(job, NULL);
}

/* Every job of the client's whole input has been recorded. */
void
record_finish(struct client *c)
{
	if (ledger.lifeline == -1) {
		c->run = RUN_FINISHED;
		return;
	}
	buf_puts(request("end", c), ",\"finished\":true}\n");
	expect(NULL, c);
	c->run = RUN_FINISHING;
	loop_wake(0);
}

/* A guest has gone.  Its run stays as it is. */
void
record_leave(const struct client *c)
{
	if (ledger.lifeline == -1 || c->run != RUN_GOING)
		return;
	buf_puts(request("end", c), "}\n");
	expect(NULL, NULL);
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
	struct question *q = STAILQ_FIRST(&asked);

	if (!json_true(json_get(reply, "ok")) || q == NULL) {
		refused(reply);
		return;
	}
	STAILQ_REMOVE_HEAD(&asked, link);
	if (q->job != NULL)
		answered(q->job, json_get(reply, "result"));
	else if (q->client != NULL)
		q->client->run = RUN_FINISHED;
	free(q);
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
	return ledger.lifeline != -1 && !STAILQ_EMPTY(&asked);
}

void
record_close(void)
{
	child_end(&ledger);
}

/*
 * Talking to a server, for --connect; server.h has the conversation.  Each job
 * stays here until its verdict comes, so none is lost with the server.
 */

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/diag.h"
#include "confine/confine.h"
#include "format/pin.h"
#include "proc/loop.h"
#include "proc/socket.h"
#include "clients.h"

#define UNSENT_MAX (64 * KIB) /* before we stop reading plans */

static const char *path;
static remote_fn *answered;
static int server = -1;
static STAILQ_HEAD(, job) asked = STAILQ_HEAD_INITIALIZER(asked);
static struct outbox requests;
static struct lines replies = { .max = JUDGED_MAX };
static uint64_t lines_sent;
static const struct json *welcome;

void
remote_close(void)
{
	if (server != -1)
		close(server);
	server = -1;
}

static void
take_verdict(const char *line, size_t len)
{
	static struct json_doc doc;
	struct verdict v = { .kind = VERDICT_INVALID };
	struct job *job;
	char *rest;
	uint64_t number = strtoull(line, &rest, 10);

	STAILQ_FOREACH(job, &asked, asked)
		if (job->sent_as == number)
			break;
	if (job != NULL && line + len - rest > 3)
		verdict_read(&v,
		    json_parse(&doc, rest + 3, (size_t)(line + len - rest - 3),
			JSON_WRAPPED));
	if (v.kind == VERDICT_INVALID) {
		stop(EXIT_MACHINE, "%s: the server sent what is no verdict",
		    path);
		return;
	}
	STAILQ_REMOVE(&asked, job, job, asked);
	answered(job, &v, (enum mark)rest[1]);
}

static void
take_welcome(const char *line, size_t len)
{
	welcome = parse_for_good(format("%.*s", (int)len, line), len);
	if (welcome == NULL)
		stop(EXIT_MACHINE, "%s: it is not broker that listens there",
		    path);
}

/* A last line that the server's death cut short is not a verdict. */
static void
on_reply(void *unused)
{
	const char *line;
	size_t len;
	ssize_t n;

	(void)unused;
	if ((n = lines_fill(&replies, server)) <= 0) {
		if (n == 0 || errno != EAGAIN)
			remote_close();
		return;
	}
	while (!stopping() && lines_next(&replies, &line, &len) != LINE_AGAIN)
		if (welcome == NULL)
			take_welcome(line, len);
		else
			take_verdict(line, len);
	lines_trim(&replies);
}

/* A server that has stopped reading may still have verdicts on their way. */
static void
exchange(bool reading)
{
	if (outbox_write(&requests, server) == -1)
		outbox_free(&requests);
	if (outbox_pending(&requests) > 0)
		loop_watch(&server, POLLOUT, NULL, NULL);
	if (reading)
		loop_watch(&server, POLLIN, on_reply, NULL);
}

static int
dial(void)
{
	const char *remedy = "";

	if ((server = socket_connect(path)) != -1 && set_nonblock(server) == 0)
		return 0;
	if (errno == ENOENT || errno == ECONNREFUSED)
		remedy = "; nobody listens there, start broker --listen";
	else if (errno == EACCES)
		remedy = "; see broker --socket-mode";
	stop(EXIT_MACHINE, "%s: %s%s", path, strerror(errno), remedy);
	return -1;
}

/* Say hello, and wait for the answer.  Returns the hello. */
static const struct json *
greet(const struct config *c)
{
	struct buf hello = { 0 };

	buf_printf(&hello, "{\"schema\":%d", SCHEMA);
	json_add_flag(&hello, "status", c->status || c->print_pin);
	json_add_flag(&hello, "open_ended", c->framed);
	limits_put_terms(&hello, &c->limits);
	buf_puts(&hello, "}\n");
	buf_add(&requests.buf, hello.data, hello.len);
	while (welcome == NULL && server != -1 && !stopping()) {
		exchange(true);
		events_wait();
	}
	return parse_for_good(hello.data, hello.len);
}

/*
 * Connect, and give up every other right.  Returns the server's status if that
 * is what is wanted, and else the setting of our verdicts; or NULL, to stop.
 * "fn" gets each job that was asked about, with its verdict.
 */
const struct json *
remote_open(const struct config *c, remote_fn *fn)
{
	const struct json *answer, *error, *granted, *hello;

	path = c->connect;
	answered = fn;
	if (dial() == -1 || confine(ROLE_CLIENT, NULL) == -1) {
		stop_quietly(EXIT_MACHINE);
		return NULL;
	}
	hello = greet(c);
	answer = json_get(welcome, "answer");
	granted = json_get(welcome, "limits");
	if ((error = json_get_as(welcome, "error", JSON_STRING)) != NULL)
		stop(EXIT_MACHINE, "%s: %s", path, string_of(error));
	else if (pin_hash(json_get(answer, "pin")) == NULL)
		stop_once(EXIT_MACHINE, "%s: the server is leaving", path);
	else if (granted != NULL &&
	    !limits_none_grown(granted, json_get(hello, "limits")))
		say("%s: the server's limits are lower than ours; using %.*s",
		    path, (int)granted->len, granted->raw);
	return stopping() ? NULL : answer;
}

void
remote_ask(struct job *job)
{
	buf_add(&requests.buf, job->request.line.data, job->request.line.len);
	job->sent_as = ++lines_sent;
	STAILQ_INSERT_TAIL(&asked, job, asked);
}

void
remote_cancel(const struct job *job)
{
	buf_printf(&requests.buf, CANCEL "%" PRIu64 "\n", job->sent_as);
	lines_sent++;
}

/* The server hangs up when it has answered all, and has told its ledger. */
void
remote_finish(void)
{
	buf_puts(&requests.buf, INPUT_END "\n");
}

bool
remote_is_open(void)
{
	return server != -1;
}

/* The server reads only as far ahead as it wants to. */
bool
remote_has_room(void)
{
	return outbox_pending(&requests) < UNSENT_MAX;
}

/* Not reading is what tells the server that our own reader has stalled. */
void
remote_step(const struct client *c)
{
	if (server != -1)
		exchange(!output_stalled(c));
	else if (!c->ended || !STAILQ_EMPTY(&asked))
		stop_once(EXIT_MACHINE,
		    "%s: the server has gone; its standard error says why",
		    path);
}

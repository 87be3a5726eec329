/*
 * Talking to libexec/ledger.  Requests are sent without waiting, and are
 * answered in order.  A verdict is printed only once the ledger has it.
 */

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "broker.h"
#include "io.h"
#include "proofgate.h"

static struct child ledger = { -1, { -1, -1, -1 } };
static struct job_queue asked = STAILQ_HEAD_INITIALIZER(asked);
static struct outbox box;
static struct lines replies = { .max = 1024 * MIB };
static bool opening;

/* All that a verdict depends on, apart from its job. */
void
record_put_settings(struct buf *b)
{
	buf_printf(b,
	    "{\"op\":\"open\",\"pin\":%s,\"jail\":\"%s\",\"project\":%s,"
	    "\"all_errors\":%s,\"limits\":{\"cpu\":%lld,\"wall\":%lld,"
	    "\"memory\":%lld,\"messages\":%lld,\"certificate\":%lld,"
	    "\"threads\":%lld}}",
	    run.toolchain.pin, config.jail, run.toolchain.project,
	    config.all_errors ? "true" : "false", config.time, config.wall,
	    config.memory, config.messages, config.certificate, config.threads);
}

/* What it has not acknowledged is never printed, not even as an error. */
static void
give_up(int status, const char *why)
{
	child_end(&ledger);
	stop(status, "%s", why);
}

static void
lost(const char *what)
{
	struct buf text = { 0 };

	buf_printf(&text, "%s: the ledger's helper %s", config.ledger, what);
	give_up(EXIT_MACHINE, buf_str(&text));
	buf_free(&text);
}

void
record_open(void)
{
	if (child_start(&ledger, SPAWN_LEDGER) == -1 ||
	    set_nonblock(ledger.fd[CHILD_STDIN]) == -1) {
		child_end(&ledger);
		stop(EXIT_MACHINE, "start libexec/ledger: %s", strerror(errno));
		return;
	}
	record_put_settings(&box.buf);
	buf_putc(&box.buf, '\n');
	opening = true;
}

static void
ask(struct job *job, const char *op)
{
	if (ledger.lifeline == -1)
		return;
	buf_printf(&box.buf, "{\"op\":\"%s\",\"plan\":", op);
	buf_add(&box.buf, job->line, job->len - 1);
	if (job->state == JOB_RECORDING) {
		json_put_key(&box.buf, "verdict");
		buf_add(&box.buf, job->text.data, job->text.len);
	}
	buf_puts(&box.buf, "}\n");
	STAILQ_INSERT_TAIL(&asked, job, queue);
}

void
record_lookup(struct job *job)
{
	job->state = JOB_LOOKUP;
	ask(job, "lookup");
}

void
record_verdict(struct job *job)
{
	ask(job, "record");
}

/* Whatever the ledger says, an error is never reused. */
static void
looked_up(struct job *job, const struct json *result)
{
	struct outcome o = { .cached = true, .imports = IMPORTS_LOADED };

	if (run.stopping || outcome_read(&o, result) == -1 ||
	    o.verdict == VERDICT_ERROR)
		task_submit(job);
	else {
		run.cached++;
		job_finish(job, &o, now_ms());
	}
	outcome_free(&o);
}

static void
refused(const struct json *reply)
{
	struct buf text = { 0 };
	long long status;

	if (json_string(json_get(reply, "error"), &text) == -1)
		lost("gave a reply that makes no sense");
	else if (json_integer(json_get(reply, "status"), EXIT_USAGE, EXIT_USAGE,
		     &status) == 0)
		give_up(EXIT_USAGE, text.data);
	else
		give_up(EXIT_MACHINE, text.data);
	buf_free(&text);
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
	else {
		STAILQ_REMOVE_HEAD(&asked, queue);
		if (job->state == JOB_LOOKUP)
			looked_up(job, json_get(reply, "result"));
		else
			job_release(job);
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
	ssize_t n;

	if (ledger.lifeline != -1 && box.buf.failed)
		give_up(EXIT_MACHINE, "out of memory");
	if (*fd != -1 && outbox_pending(&box) > 0) {
		n = write(*fd, box.buf.data + box.sent, outbox_pending(&box));
		if (n != -1)
			outbox_sent(&box, (size_t)n);
		else if (errno != EAGAIN)
			child_close(&ledger, CHILD_STDIN);
	}
	if (outbox_pending(&box) > 0)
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

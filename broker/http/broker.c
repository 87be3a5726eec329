/*
 * Talking to broker --framed, which labels each verdict with the number of the
 * line that it answers.  relay submit has no such labels, so there the number
 * travels as the job's id; nor can it cancel a job.
 */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/config.h"
#include "format/framed.h"
#include "verifier.h"

#define UNWRITTEN_MAX MIB
#define RELAY_WORKERS 256 /* what we take a queue to have */

static TAILQ_HEAD(, job) running = TAILQ_HEAD_INITIALIZER(running);
static struct child child;
static struct json_doc doc;
static bool relayed;
static bool doubted;   /* a verdict has said that an engine keeps failing */
static size_t count;   /* of running jobs */
static size_t workers; /* 0 until broker has greeted us */
static int64_t lines_sent;

int
broker_start(bool through_relay)
{
	relayed = through_relay;
	workers = relayed ? RELAY_WORKERS : 0;
	lines_sent = 0;
	doubted = false;
	return child_start(&child, PROGRAM_BROKER);
}

void
broker_watch(void)
{
	child_watch(&child);
}

/* Stay within what broker reads ahead, so that it sees a cancel at once. */
bool
broker_has_room(void)
{
	return workers > 0 && count < 1000 + 8 * workers &&
	    outbox_pending(&child.input) < UNWRITTEN_MAX;
}

/* So many jobs of one batch keep every worker busy, and others wait little. */
size_t
broker_share(void)
{
	return 32 + 4 * workers;
}

size_t
broker_running(void)
{
	return count;
}

/* Append a line, with other text in place of one of its values. */
static void
put_replacing(struct buf *b, const char *line, size_t len,
    const struct json *old, const struct buf *new)
{
	const char *rest = old->raw + old->len;

	buf_add(b, line, (size_t)(old->raw - line));
	buf_add(b, new->data, new->len);
	buf_add(b, rest, (size_t)(line + len - rest));
}

/* Append the members of a plan, keeping its id here. */
static void
put_numbered(struct buf *b, struct job *job, const char *plan, size_t len)
{
	const struct json *id = json_get(json_parse(&doc, plan, len, 0), "id");
	struct buf number = { 0 };

	json_put_raw(&job->id, id);
	buf_puts(b, "\"renumbered\":true,");
	buf_printf(&number, "%" PRId64, job->number);
	if (id != NULL)
		put_replacing(b, plan + 1, len - 1, id, &number);
	else
		buf_printf(b, "\"id\":%s}", number.data); /* a bad_job */
	buf_free(&number);
}

/* "plan" is a line from lexgate, and so begins with a brace. */
void
broker_send(struct job *job, const char *plan, size_t len, int show)
{
	struct buf *b = &child.input.buf;

	job->number = ++lines_sent;
	job->account->running++;
	count++;
	TAILQ_INSERT_TAIL(&running, job, running);
	buf_printf(b, "{%s%s", show & SHOW_CODE ? "\"show_code\":true," : "",
	    show & SHOW_FILE ? "\"show_file\":true," : "");
	if (relayed)
		put_numbered(b, job, plan, len);
	else if (len > 0) {
		buf_printf(
		    b, "\"submission\":%" PRId64 ",", job->account->serial);
		buf_add(b, plan + 1, len - 1);
	}
	buf_putc(b, '\n');
}

static void
forget(struct job *job)
{
	TAILQ_REMOVE(&running, job, running);
	count--;
	job->account->running--;
	job->number = 0;
	buf_free(&job->id);
}

/* Its verdict will still come, and will find no job. */
void
broker_cancel(struct job *job)
{
	if (job->number == 0)
		return;
	if (!relayed) {
		buf_printf(
		    &child.input.buf, CANCEL "%" PRId64 "\n", job->number);
		lines_sent++;
	}
	forget(job);
}

static struct job *
find(int64_t number)
{
	struct job *job;

	TAILQ_FOREACH(job, &running, running)
		if (job->number == number)
			break;
	return job;
}

/* -1 if it is no verdict, or says that broker is giving up. */
static int
take_verdict(const char *line, size_t len)
{
	const char *text = memchr(line, '{', len);
	struct verdict v;
	struct job *job;

	if (text == NULL)
		return -1;
	len -= (size_t)(text - line);
	verdict_read(&v, json_parse(&doc, text, len, JSON_WRAPPED));
	if (v.kind == VERDICT_INVALID || json_streq(v.fault, FAULT_ABANDONED))
		return -1;
	doubted |= json_streq(v.fault, FAULT_FAILING);
	job = find(relayed ? json_number(v.id, 1, INT64_MAX, 0) :
			     strtoll(line, NULL, 10));
	if (job == NULL)
		return 0;
	if (relayed)
		put_replacing(&job->verdict, text, len, v.id, &job->id);
	else
		buf_add(&job->verdict, text, len);
	job->kind = v.kind;
	job->account->bytes += job->verdict.cap;
	forget(job);
	return 0;
}

static int
take_greeting(const char *line, size_t len)
{
	workers = (size_t)json_number(
	    json_get(json_parse(&doc, line, len, 0), "workers"), 1, WORKERS_MAX,
	    0);
	return workers > 0 ? 0 : -1;
}

/* Give each verdict that has come to its job.  -1 if broker has failed. */
int
broker_read(void)
{
	const char *line;
	enum line got;
	size_t len;

	while ((got = child_line(&child, &line, &len)) == LINE_READY)
		if ((workers == 0 ? take_greeting : take_verdict)(line, len) ==
		    -1)
			return -1;
	return got == LINE_AGAIN ? 0 : -1;
}

/* Has it given up on some imports since this was last asked? */
bool
broker_take_doubt(void)
{
	bool was = doubted;

	doubted = false;
	return was;
}

/* Its status.  No job may be running. */
int
broker_end(void)
{
	workers = 0;
	return child_end(&child, NULL);
}

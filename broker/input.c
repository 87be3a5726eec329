/* Reading plans, for as long as there is room for them. */

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "broker.h"
#include "io.h"
#include "proofgate.h"

static const int input = STDIN_FILENO;
static struct lines lines = { .max = PLAN_MAX };
static struct json_doc doc;
static bool starved = true; /* no whole line is in hand */
static bool ended;

static void
settle(struct job *job, const struct json *refusal)
{
	struct outcome o = { 0 };

	if (outcome_read(&o, refusal) == -1)
		stop(EXIT_MACHINE, "out of memory");
	else
		job_finish(job, &o, job->read_at);
	outcome_free(&o);
}

/* Put the refusal that lexgate might have written in place of a bad line. */
static void
put_bad_job(struct buf *b, const struct json *line, const char *complaint)
{
	static bool said;
	struct plan plan;
	char text[256];

	snprintf(text, sizeof(text), "line %" PRIu64 " is not a plan: %s",
	    run.lines, complaint);
	if (!said)
		say("%s", text);
	said = true;
	plan_identify(&plan, line);
	buf_printf(b, "{\"schema\":%d,\"id\":", SCHEMA);
	if (plan.id.raw != NULL)
		json_put_raw(b, &plan.id);
	else
		buf_printf(b, "%" PRIu64, run.lines);
	json_put_member(b, line, "problem_id");
	json_put_member(b, line, "meta");
	verdict_put_reason(b, "bad_job");
	buf_puts(b, ",\"messages\":[");
	verdict_put_message(b, "gate", text);
	buf_puts(b, "]}");
}

/* Point a value at the same place in a copy of its text. */
static void
rebase(struct json *v, const char *from, const char *to)
{
	if (v->raw != NULL)
		v->raw = to + (v->raw - from);
}

static void
admit(const char *text, size_t len, const struct json *line, struct plan *p)
{
	struct json *const values[] = { &p->id, &p->problem_id, &p->meta,
		&p->code, &p->problem, &p->policy, &p->imports, &p->work };
	struct job *job;
	size_t i;

	if ((job = job_new(text, len)) == NULL)
		return;
	for (i = 0; i < nitems(values); i++)
		rebase(values[i], text, job->line);
	job->plan = *p;
	if (p->work.raw == NULL)
		settle(job, line);
	else if (config.ledger != NULL && !config.no_reuse)
		record_lookup(job);
	else
		task_submit(job);
}

static void
refuse(const struct json *line, const char *complaint)
{
	struct buf text = { 0 };
	struct plan plan;

	put_bad_job(&text, line, complaint);
	if (text.failed ||
	    (line = json_parse(&doc, text.data, text.len, 0)) == NULL)
		stop(EXIT_MACHINE, "out of memory");
	else {
		plan_identify(&plan, line);
		admit(text.data, text.len, line, &plan);
	}
	buf_free(&text);
}

static void
take(const char *text, size_t len)
{
	const struct json *line;
	const char *complaint;
	struct plan plan;

	if (strspn(text, " \t\r") >= len)
		return;
	if ((line = json_parse(&doc, text, len, 0)) == NULL && doc.no_memory)
		stop(EXIT_MACHINE, "out of memory");
	else if (line == NULL)
		refuse(NULL, doc.error);
	else if ((complaint = plan_read(&plan, line)) != NULL)
		refuse(line, complaint);
	else
		admit(text, len, line, &plan);
}

static void
next_line(void)
{
	const char *text;
	enum line got;
	size_t len;

	got = lines_next(&lines, &text, &len);
	ended = got == LINE_END;
	starved = ended || got == LINE_AGAIN;
	if (starved)
		return;
	run.lines++;
	if (got == LINE_TOO_LONG)
		refuse(NULL, "it is longer than any that lexgate writes");
	else if (config.framed && strncmp(text, CANCEL, strlen(CANCEL)) == 0)
		task_cancel(strtoull(text + strlen(CANCEL), NULL, 10));
	else
		take(text, len);
}

void
input_step(void)
{
	while (!starved && !run.stopping && jobs_room())
		next_line();
}

/* The lines that were read and not yet looked at are in hand too. */
void
input_rest(void)
{
	while (!starved)
		next_line();
}

static void
on_readable(void *unused)
{
	(void)unused;
	/* One huge line must not hold its memory for the rest of the run. */
	if (lines.in.cap > MIB && lines.start == lines.in.len &&
	    !lines.skipping)
		lines_free(&lines);
	if (lines_fill(&lines, input) != -1)
		starved = false;
	else if (errno != EAGAIN && errno != EINTR)
		stop(EXIT_MACHINE, "standard input: %s", strerror(errno));
}

/* Not reading is what holds lexgate back. */
void
input_watch(void)
{
	if (ended || !jobs_room())
		return;
	if (starved)
		loop_watch(&input, POLLIN, on_readable, NULL);
	else
		loop_wake(0);
}

bool
input_ended(void)
{
	return ended;
}

/*
 * Write a line for each job.  Lines are buffered until there are enough for a
 * write(2), or until lexgate is about to wait for input.  Only the fields named
 * below are copied from a record, so a job cannot bring a verdict or a plan of
 * its own.
 */

#include <err.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "base/utf8.h"
#include "../input/bounds.h"
#include "output.h"

#define BATCH (64 * KIB)
#define PART_BYTES (STRING_MAX / 8) /* escapes make it 6 times as long */
#define HINT_AFTER 1000		    /* refusals; a stream may never end */
#define TOO_LONG "the plan is longer than 64 MiB"

static struct buf pending;
static size_t errors, refusals, relaxed_would_allow;

/* Most texts can go out as they came in, and need not be quoted afresh. */
static void
put_text(const char *key, const struct buf *text, const struct json *verbatim)
{
	json_put_key(&pending, key);
	if (verbatim != NULL)
		json_put_raw(&pending, verbatim);
	else
		json_put_string(&pending, text->data, text->len);
}

/* Escapes can make a text longer than any string we read: cut it in parts. */
static void
put_candidate_text(const struct input_job *j, const struct json *verbatim)
{
	const char *key = layout_part_name(j->form), *p = buf_str(&j->text);
	size_t left = j->text.len, n, start = pending.len;

	put_text(key, &j->text, verbatim);
	if (verbatim != NULL || pending.len - start <= STRING_MAX)
		return;
	pending.len = start;
	json_put_key(&pending, key);
	buf_puts(&pending, "{\"content\":[");
	for (; left > 0; p += n, left -= n) {
		n = left < PART_BYTES ? left : PART_BYTES;
		while (n < left && n < PART_BYTES + 3 && (p[n] & 0xc0) == 0x80)
			n++;
		json_put_string(&pending, p, n);
		buf_puts(&pending, n < left ? "," : "]}");
	}
}

/* Write the job, in a form that can be gated again, and its code. */
static void
put_candidate(const struct input_job *j)
{
	const struct json *raw = j->verbatim;
	bool all_code = j->has_code && j->code.len == j->text.len &&
	    memcmp(j->code.data, j->text.data, j->code.len) == 0;

	/*
	 * Quote invalid text afresh: jq(1) stops at some escaped lone
	 * surrogates.
	 */
	if (!all_code &&
	    utf8_span(buf_str(&j->text), j->text.len) < j->text.len)
		raw = NULL;
	json_open(&pending, "job", '{');
	if (!j->self_stated)
		put_text("statement", &j->ref.statement, j->ref.verbatim);
	else if (j->ref.header.len > 0)
		put_text("header", &j->ref.header, NULL);
	put_candidate_text(j, raw);
	if (j->ref.answer.len > 0)
		put_text("answer", &j->ref.answer, NULL);
	task_put(&pending, "proofgate", &j->task);
	buf_putc(&pending, '}');
	if (j->has_code)
		put_text("code", &j->code, all_code ? raw : NULL);
}

static void
put_labels(const struct input_job *j)
{
	const struct options *o = j->options;

	buf_printf(&pending, "{\"schema\":%d", SCHEMA);
	json_splice(&pending, &j->labels);
	json_add_string(&pending, "policy", o->policy->name);
	json_add_string(&pending, "policy_hash", o->policy->hash);
	if (o->policy->path[0] != '\0')
		json_add_string(&pending, "policy_path", o->policy->path);
	if (j->result.problem[0] != '\0')
		json_add_string(&pending, "problem", j->result.problem);
	json_add_flag(&pending, "self_stated",
	    j->self_stated && j->result.problem[0] != '\0');
	json_add_flag(&pending, "show_code", o->show_code);
}

/* Write the line, or "too_large" if escapes made it too long for a plan. */
static enum verdict_kind
put_line(const struct input_job *j)
{
	size_t labelled, start = pending.len;

	put_labels(j);
	labelled = pending.len;
	if (j->has_text)
		put_candidate(j);
	json_splice(&pending, &j->result.members);
	if (pending.len - start + 2 <= PLAN_MAX)
		return j->result.verdict;
	pending.len = labelled;
	verdict_put_refusal(&pending, "too_large",
	    &(struct message){
		"gate", .text = TOO_LONG, .len = strlen(TOO_LONG) });
	return VERDICT_REJECT;
}

/* Say once that a candidate got a key, if the user never chose that. */
static void
hint_at_holes(const struct input_job *j)
{
	static bool given;

	if (given || !j->result.supplied || j->task.value[TASK_HOLES] != NULL ||
	    task_goal(&j->task) == GOAL_STATEMENT)
		return;
	given = true;
	warnx("a candidate left a hole open, and was given its answer; choose "
	      "with -o holes=given or -o holes=find");
}

void
output_job(const struct input_job *j)
{
	enum verdict_kind verdict = put_line(j);

	buf_puts(&pending, "}\n");
	errors += verdict == VERDICT_ERROR;
	hint_at_holes(j);
	if (verdict == VERDICT_REJECT) {
		relaxed_would_allow += j->result.relaxed_would_allow;
		if (++refusals % HINT_AFTER == 0)
			output_hint();
	}
	if (pending.len >= BATCH)
		output_flush();
}

void
output_description(const struct description *d, const char *problem)
{
	buf_putc(&pending, '{');
	json_add_array(&pending, "names", &d->names);
	json_add_string(&pending, "problem", *problem != '\0' ? problem : NULL);
	buf_printf(&pending, ",\"fields\":%s}\n", buf_str(&d->fields));
	output_flush();
}

void
output_flush(void)
{
	if (write_all(STDOUT_FILENO, pending.data, pending.len) == -1)
		err(EXIT_MACHINE, "standard output");
	buf_reset(&pending);
}

bool
output_any_error(void)
{
	return errors > 0;
}

/* Suggest the relaxed policy, once, if it would allow most of the refusals. */
void
output_hint(void)
{
	static bool given;

	if (given || relaxed_would_allow <= refusals / 2)
		return;
	given = true;
	warnx("the relaxed policy would allow %zu of the %zu refused so far; "
	      "to apply it, use --policy relaxed",
	    relaxed_would_allow, refusals);
}

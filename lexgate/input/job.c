/* Take a candidate's text through the gate to a line of output. */

#include <err.h>

#include "../plan/output.h"
#include "bounds.h"
#include "fence.h"
#include "job.h"
#include "text.h"

void
job_reset(struct input_job *j)
{
	buf_reset(&j->labels);
	buf_reset(&j->ref.header);
	buf_reset(&j->ref.statement);
	buf_reset(&j->ref.answer);
	j->verbatim = j->ref.verbatim = NULL;
	j->task = j->options->task;
	j->self_stated = false;
}

static struct gate_input
input_of(const struct input_job *j)
{
	return (struct gate_input){ .task = j->task,
		.statement = buf_str(&j->ref.statement),
		.statement_len = j->ref.statement.len,
		.code = j->has_code ? j->code.data : NULL,
		.code_len = j->has_code ? j->code.len : 0,
		.answer = j->ref.answer.len > 0 ? j->ref.answer.data : NULL,
		.answer_len = j->ref.answer.len,
		.self_stated = j->self_stated,
		.continued = j->form == PART_CONTINUATION };
}

/* A name on the command line that the problem lacks is a mistake of usage. */
static void
ask_gate(struct input_job *j)
{
	struct gate_input input = input_of(j);
	enum task_key key;

	gate(j->options->policy, &input, &j->result);
	if ((key = j->result.misnamed) == TASK_KEYS ||
	    j->task.value[key] != j->options->task.value[key])
		return;
	output_flush();
	errx(EXIT_USAGE,
	    "-o %s: a problem does not declare all of %.*s; give full names, "
	    "with their namespaces",
	    task_key_name(key), (int)j->task.value[key]->len,
	    j->task.value[key]->raw);
}

/* Set the result's "problem", and its verdict if the problem is at fault. */
void
job_hash(struct input_job *j)
{
	j->has_code = false;
	j->result.problem[0] = '\0';
	j->result.verdict = VERDICT_INVALID;
	if (j->ref.statement.len > 0 || j->self_stated)
		ask_gate(j);
}

/* Write a line for a problem of --problems, with the hash that its jobs get. */
void
job_describe(struct input_job *j, const struct description *d)
{
	job_reset(j);
	buf_puts(&j->ref.statement, d->listing->statement);
	buf_puts(&j->ref.answer, d->listing->answer);
	task_merge(&j->task, d->listing->task);
	job_hash(j);
	output_description(d, j->result.problem);
}

/*
 * Refuse a candidate.  If the problem is at fault, report that instead, so that
 * all its samples get the same error.
 */
static void
refuse(struct input_job *j, const char *reason, const char *text, size_t offset)
{
	job_hash(j);
	if (j->result.verdict != VERDICT_ERROR)
		gate_refuse(&j->result, reason, text, j->code.data, offset);
	output_job(j);
}

/* For a candidate that was too large to keep. */
void
job_too_large(struct input_job *j, const char *text)
{
	j->has_text = false;
	refuse(j, "too_large", text, 0);
}

void
job_bad(struct input_job *j, const char *text)
{
	j->has_text = false;
	j->result.problem[0] = '\0';
	gate_refuse(&j->result, "bad_job", text, "", 0);
	output_job(j);
}

static const char *
continue_statement(struct input_job *j)
{
	struct gate_input input = input_of(j);
	size_t len = fence_first(j->text.data, j->text.len);

	if (text_leading_blanks(j->text.data, len) == len)
		return "the continuation is empty up to its first fence";
	if (gate_join(&input, j->text.data, len, &j->code) == -1)
		return "there is no statement to continue";
	return NULL;
}

/* Set "code".  Returns NULL, or why there is none. */
static const char *
extract(struct input_job *j)
{
	const char *none = NULL, *text = buf_str(&j->text);
	size_t bom = text_bom_len(text, j->text.len), len = j->text.len - bom;

	buf_reset(&j->code);
	if (text_leading_blanks(text + bom, len) == len)
		return "the candidate is null or empty";
	if (j->form == PART_COMPLETION)
		none = fence_extract(text + bom, len, &j->code);
	else if (j->form == PART_CONTINUATION)
		none = continue_statement(j);
	else
		buf_add(&j->code, text + bom, len);
	if (none == NULL && text_trimmed_len(j->code.data, j->code.len) == 0)
		return "the last Lean fence is empty";
	text_fix_line_ends(&j->code);
	return none;
}

/* Self-stated code has no problem to take the header, so it takes it itself. */
static void
put_header_first(struct input_job *j)
{
	struct buf bare = j->code;

	j->code = j->scratch;
	j->scratch = bare;
	buf_reset(&j->code);
	reference_add_header(&j->ref.header, &bare, &j->code);
}

void
job_gate(struct input_job *j)
{
	const char *none;
	size_t valid;

	j->has_text = true;
	if ((none = extract(j)) != NULL)
		refuse(j, "no_code", none, 0);
	else if (j->code.len > CODE_MAX)
		job_too_large(j, "the code is longer than 1 MiB");
	else if ((valid = text_valid_len(&j->code)) < j->code.len)
		refuse(j, "parse_error",
		    j->code.data[valid] == '\0' ?
			"the code holds a NUL" :
			"the code holds invalid UTF-8 or a lone surrogate",
		    valid);
	else {
		if (j->self_stated && j->ref.header.len > 0)
			put_header_first(j);
		j->has_code = true;
		ask_gate(j);
		output_job(j);
	}
}

/* For goal=statement, the problem is its own candidate. */
void
job_state(struct input_job *j)
{
	struct gate_input input;

	j->form = PART_PROOF;
	j->verbatim = NULL;
	j->has_text = true;
	buf_reset(&j->text);
	buf_reset(&j->code);
	j->has_code = false;
	input = input_of(j);
	j->has_code = gate_state(&input, &j->code) == 0;
	ask_gate(j);
	output_job(j);
}

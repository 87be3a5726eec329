/*
 * Take a candidate's text through the gate to a line of output.  The job_
 * functions return -1 only when memory has run out or the output has failed.
 */

#include <errno.h>
#include <string.h>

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
	j->self_stated = false;
}

/* Write the job's line, unless a failed allocation has cut some text short. */
static int
emit(const struct input_job *j)
{
	if (j->labels.failed || j->text.failed || j->code.failed ||
	    j->scratch.failed || j->outcome.members.failed ||
	    reference_failed(&j->ref)) {
		errno = ENOMEM;
		return -1;
	}
	return output_job(j);
}

static int
ask_gate(struct input_job *j)
{
	const struct gate_input s = { .statement = buf_str(&j->ref.statement),
		.statement_len = j->ref.statement.len,
		.code = j->has_code ? j->code.data : NULL,
		.code_len = j->has_code ? j->code.len : 0,
		.answer = j->ref.answer.len > 0 ? j->ref.answer.data : NULL,
		.answer_len = j->ref.answer.len,
		.self_stated = j->self_stated,
		.continued = j->form == PART_CONTINUATION };

	return gate(j->options->policy, &s, &j->outcome);
}

/* Set the outcome's "problem", and its verdict if the problem is at fault. */
int
job_hash(struct input_job *j)
{
	j->has_code = false;
	if (j->ref.statement.len > 0 || j->self_stated)
		return ask_gate(j);
	j->outcome.problem[0] = '\0';
	j->outcome.verdict = VERDICT_INVALID;
	return 0;
}

static int
emit_verdict(
    struct input_job *j, const char *reason, const char *text, size_t offset)
{
	gate_refuse(&j->outcome, reason, text, j->code.data, offset);
	return emit(j);
}

/*
 * Refuse a candidate.  If the problem is at fault, report that instead, so that
 * all its samples get the same error.
 */
static int
refuse(struct input_job *j, const char *reason, const char *text, size_t offset)
{
	if (job_hash(j) == -1)
		return -1;
	if (j->outcome.verdict == VERDICT_ERROR)
		return emit(j);
	return emit_verdict(j, reason, text, offset);
}

/* For a candidate that was too large to keep. */
int
job_too_large(struct input_job *j, const char *text)
{
	j->has_text = false;
	return refuse(j, "too_large", text, 0);
}

int
job_bad(struct input_job *j, const char *text)
{
	j->has_text = false;
	j->outcome.problem[0] = '\0';
	return emit_verdict(j, "bad_job", text, 0);
}

static const char *
continue_statement(struct input_job *j)
{
	const struct buf *statement = &j->ref.statement;
	size_t len = fence_first(j->text.data, j->text.len);

	if (text_leading_blanks(j->text.data, len) == len)
		return "the continuation is empty up to its first fence";
	if (gate_join(statement->data, statement->len, j->text.data, len,
		&j->code) == -1)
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

int
job_gate(struct input_job *j)
{
	const char *none;
	size_t valid;

	j->has_text = true;
	if ((none = extract(j)) != NULL)
		return refuse(j, "no_code", none, 0);
	if (j->code.len > CODE_MAX)
		return job_too_large(j, "the code is longer than 1 MiB");
	if ((valid = text_valid_len(&j->code)) < j->code.len)
		return refuse(j, "parse_error",
		    j->code.data[valid] == '\0' ?
			"the code holds a NUL" :
			"the code holds invalid UTF-8 or a lone surrogate",
		    valid);
	if (j->self_stated && j->ref.header.len > 0)
		put_header_first(j);
	j->has_code = true;
	return ask_gate(j) == -1 ? -1 : emit(j);
}

void
job_free(struct input_job *j)
{
	buf_free(&j->labels);
	reference_free(&j->ref);
	buf_free(&j->text);
	buf_free(&j->code);
	buf_free(&j->scratch);
	buf_free(&j->outcome.members);
}

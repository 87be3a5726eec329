/*
 * From a candidate's text to a line of output.  What is public here returns
 * -1 only when memory has run out or the output has failed.
 */

#include <errno.h>
#include <string.h>

#include "bounds.h"
#include "fence.h"
#include "job.h"
#include "output.h"
#include "tidy.h"

void
job_reset(struct job *j)
{
	buf_reset(&j->labels);
	buf_reset(&j->ref.header);
	buf_reset(&j->ref.statement);
	buf_reset(&j->ref.answer);
	j->verbatim = j->ref.verbatim = NULL;
	j->self_stated = false;
}

/* A text that an allocation cut short must not be judged as if it were whole.
 */
static int
emit(const struct job *j)
{
	if (j->labels.failed || j->text.failed || j->code.failed ||
	    j->scratch.failed || j->ruling.members.failed ||
	    reference_failed(&j->ref)) {
		errno = ENOMEM;
		return -1;
	}
	return output_job(j);
}

static int
ask_gate(struct job *j)
{
	const struct submission s = { .statement = buf_str(&j->ref.statement),
		.statement_len = j->ref.statement.len,
		.code = j->has_code ? j->code.data : NULL,
		.code_len = j->has_code ? j->code.len : 0,
		.answer = j->ref.answer.len > 0 ? j->ref.answer.data : NULL,
		.answer_len = j->ref.answer.len,
		.self_stated = j->self_stated,
		.continued = j->form == PART_CONTINUATION };

	return gate(j->options->policy, &s, &j->ruling);
}

/* Set the ruling's "problem", and its verdict if the problem is at fault. */
int
job_hash(struct job *j)
{
	j->has_code = false;
	if (j->ref.statement.len > 0 || j->self_stated)
		return ask_gate(j);
	j->ruling.problem[0] = '\0';
	j->ruling.verdict = VERDICT_INVALID;
	return 0;
}

/* As Lean counts: lines from 1, and characters from 0. */
static void
put_position(struct buf *b, const char *code, size_t offset)
{
	size_t column = 0, i, line = 1;

	for (i = 0; i < offset; i++) {
		line += code[i] == '\n';
		column =
		    code[i] == '\n' ? 0 : column + ((code[i] & 0xc0) != 0x80);
	}
	buf_printf(b, "{\"line\":%zu,\"column\":%zu}", line, column);
}

static int
settle(struct job *j, const char *reason, const char *text, size_t offset)
{
	struct buf *b = &j->ruling.members;

	j->ruling.verdict = verdict_of_reason(reason);
	j->ruling.relaxed_would_allow = false;
	buf_reset(b);
	verdict_put_reason(b, reason);
	buf_puts(b,
	    ",\"messages\":[{\"source\":\"gate\",\"severity\":\"error\","
	    "\"pos\":");
	put_position(b, j->code.data, offset);
	buf_puts(b, ",\"endPos\":null,\"data\":");
	json_put_cstring(b, text);
	buf_puts(b, "}]");
	return emit(j);
}

/* A fault in the problem comes first, so that it is the same for every sample.
 */
static int
refuse(struct job *j, const char *reason, const char *text, size_t offset)
{
	if (job_hash(j) == -1)
		return -1;
	if (j->ruling.verdict == VERDICT_ERROR)
		return emit(j);
	return settle(j, reason, text, offset);
}

/* For a candidate that was too large to keep. */
int
job_too_large(struct job *j, const char *text)
{
	j->has_text = false;
	return refuse(j, "too_large", text, 0);
}

int
job_bad(struct job *j, const char *text)
{
	j->has_text = false;
	j->ruling.problem[0] = '\0';
	return settle(j, "bad_job", text, 0);
}

static const char *
continue_statement(struct job *j)
{
	const struct buf *statement = &j->ref.statement;
	size_t len = fence_first(j->text.data, j->text.len);

	if (tidy_blanks(j->text.data, len) == len)
		return "the continuation is empty up to its first fence";
	if (gate_join(statement->data, statement->len, j->text.data, len,
		&j->code) == -1)
		return "there is no statement to continue";
	return NULL;
}

/* Set "code".  Returns NULL, or why there is none. */
static const char *
extract(struct job *j)
{
	const char *none = NULL, *text = buf_str(&j->text);
	size_t bom = tidy_bom(text, j->text.len), len = j->text.len - bom;

	buf_reset(&j->code);
	if (tidy_blanks(text + bom, len) == len)
		return "the candidate is null or empty";
	if (j->form == PART_COMPLETION)
		none = fence_extract(text + bom, len, &j->code);
	else if (j->form == PART_CONTINUATION)
		none = continue_statement(j);
	else
		buf_add(&j->code, text + bom, len);
	if (none == NULL && tidy_trimmed(j->code.data, j->code.len) == 0)
		return "the last Lean fence is empty";
	tidy_line_ends(&j->code);
	return none;
}

/* With no problem to go before, a header goes before the candidate. */
static void
put_header_first(struct job *j)
{
	struct buf bare = j->code;

	j->code = j->scratch;
	j->scratch = bare;
	buf_reset(&j->code);
	reference_complete(&j->ref.header, &bare, &j->code);
}

int
job_gate(struct job *j)
{
	const char *none;
	size_t valid;

	j->has_text = true;
	if ((none = extract(j)) != NULL)
		return refuse(j, "no_code", none, 0);
	if (j->code.len > CODE_MAX)
		return job_too_large(j, "the code is longer than 1 MiB");
	if ((valid = tidy_span(&j->code)) < j->code.len)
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
job_free(struct job *j)
{
	buf_free(&j->labels);
	reference_free(&j->ref);
	buf_free(&j->text);
	buf_free(&j->code);
	buf_free(&j->scratch);
	buf_free(&j->ruling.members);
}

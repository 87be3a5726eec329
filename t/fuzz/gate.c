/*
 * Any problem, candidate and options, under every policy.  The input is a
 * statement, code, an answer and options, with a form feed between them;
 * without one it is self-stated code.  The options are a JSON object.
 */

#include <sanitizer/lsan_interface.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "../../lexgate/plan/gate.h"
#include "fuzz.h"

#define SECRET "s3cr3t"

static const char *const names[] = { "strict", "relaxed", "open" };
static struct policy *policies[nitems(names)];

static void
check_steps(const struct json *plan, const struct gate_input *job)
{
	long long done = 0, from, to, len = (long long)job->code_len;
	const struct json *step, *text;

	assert(task_holes(&job->task) == HOLES_GIVEN ||
	    !json_true(json_get(plan, "secret")));
	JSON_FOREACH(step, json_get(plan, "steps")) {
		if ((text = json_get(step, "text")) != NULL) {
			assert(json_true(json_get(plan, "secret")) ||
			    memmem(text->raw, text->len, SECRET, 6) == NULL);
			continue;
		}
		from = json_number(json_get(step, "from"), done, len, -1);
		to = json_number(json_get(step, "to"), from + 1, len, -1);
		assert(from != -1 && to != -1);
		assert(utf8_span(job->code + from, (size_t)(to - from)) ==
		    (size_t)(to - from));
		done = to;
	}
}

static void
check_outcome(const struct gate_result *r, const struct gate_input *job)
{
	static struct json_doc doc;
	struct buf text = { 0 };
	const struct json *root;
	struct verdict v;

	buf_putc(&text, '{');
	buf_add(&text, r->members.data, r->members.len);
	buf_putc(&text, '}');
	assert((root = json_parse(&doc, text.data, text.len, 0)) != NULL);
	assert(strlen(r->problem) == HASH_SIZE - 1);
	if (r->verdict == VERDICT_INVALID) {
		assert(json_is(json_get(root, "plan"), JSON_OBJECT));
		check_steps(json_get(root, "plan"), job);
	} else {
		assert(r->verdict != VERDICT_ACCEPT);
		verdict_read(&v, root);
		assert(v.kind == r->verdict);
		assert(strstr(text.data, SECRET) == NULL);
	}
	buf_free(&text);
}

/* Does the plan go to Lean for a verdict, and not only for a report? */
static bool
is_admitted(const struct gate_result *r)
{
	return r->verdict == VERDICT_INVALID &&
	    strstr(r->members.data, ",\"refusal\":{") == NULL;
}

static void
check_job(const struct gate_input *job)
{
	static struct gate_result bare, outcomes[nitems(names)];
	struct gate_input problem = *job;
	struct gate_result *r;
	size_t i;

	problem.code = NULL;
	gate(policies[0], &problem, &bare);
	for (i = 0; i < nitems(names); i++) {
		gate(policies[i], job, r = &outcomes[i]);
		check_outcome(r, job);
		/* No text of the candidate's brings about an error. */
		assert((r->verdict == VERDICT_ERROR) ==
		    (bare.verdict == VERDICT_ERROR));
		assert(
		    job->self_stated || strcmp(r->problem, bare.problem) == 0);
		assert(i == 0 || !is_admitted(r - 1) || is_admitted(r));
	}
	assert(!outcomes[0].relaxed_would_allow || is_admitted(&outcomes[1]));
	assert(job->self_stated || outcomes[2].verdict != VERDICT_REJECT);
	assert(!is_admitted(&outcomes[0]) ||
	    strcmp(outcomes[0].members.data, outcomes[1].members.data) == 0);

	/* Nothing that the gate keeps between jobs changes the outcome. */
	problem.statement_len = 0;
	gate(policies[0], &problem, &bare);
	gate(policies[2], job, &bare);
	assert(same_bytes(
	    &bare.members, outcomes[2].members.data, outcomes[2].members.len));
}

/* Check a job with the code that the gate made for it, and free that. */
static void
check_made(struct gate_input job, struct buf *code, bool continued)
{
	assert(utf8_span(code->data, code->len) == code->len);
	job.code = code->data;
	job.code_len = code->len;
	job.continued = continued;
	check_job(&job);
	buf_free(code);
}

/* The next field, in memory of its own so that overruns are seen. */
static char *
field(const char **p, const char *end, size_t *len)
{
	const char *stop = memchr(*p, '\f', (size_t)(end - *p));
	char *copy;

	*len = (size_t)((stop != NULL ? stop : end) - *p);
	assert((copy = malloc(*len > 0 ? *len : 1)) != NULL);
	memcpy(copy, *p, *len);
	*p = stop != NULL ? stop + 1 : end;
	return copy;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct json_doc options;
	const char *p = (const char *)data, *end = p + utf8_span(p, size);
	struct gate_input job = { 0 };
	struct buf answer = { 0 }, made = { 0 };
	char *code, *statement = NULL, *term;
	size_t i, len;

	__lsan_disable(); /* what a policy allocates is never freed */
	for (i = 0; i < nitems(names) && policies[i] == NULL; i++)
		assert((policies[i] = policy_load(names[i])) != NULL);
	__lsan_enable();
	if (memchr(data, '\0', size) != NULL ||
	    memmem(data, size, SECRET, 6) != NULL)
		return -1;
	if (!(job.self_stated = memchr(p, '\f', (size_t)(end - p)) == NULL))
		job.statement = statement = field(&p, end, &job.statement_len);
	job.code = code = field(&p, end, &job.code_len);
	term = field(&p, end, &len);
	if (len > 0) {
		buf_puts(&answer, SECRET " ");
		buf_add(&answer, term, len);
		job.answer = answer.data;
		job.answer_len = answer.len;
	}
	/* The options before any mistake count. */
	task_merge(&job.task, json_parse(&options, p, (size_t)(end - p), 0));
	if (task_goal(&job.task) == GOAL_STATEMENT) {
		if (gate_state(&job, &made) == 0)
			check_made(job, &made, false);
	} else {
		check_job(&job);
		if (!job.self_stated &&
		    gate_join(&job, code, job.code_len, &made) == 0)
			check_made(job, &made, true);
	}
	free(statement);
	free(code);
	free(term);
	buf_free(&answer);
	return 0;
}

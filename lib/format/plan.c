#include <stdio.h>

#include "format/plan.h"

/* The members of "plan", all of which it must have. */
static const struct {
	const char *name;
	enum json_type type;
	bool of_candidate; /* and not of the problem alone */
} members[] = {
	{ "imports", JSON_STRING, false },
	{ "module", JSON_BOOL, false },
	{ "header", JSON_STRING, false },
	{ "statement", JSON_ARRAY, false },
	{ "secret", JSON_BOOL, false },
	{ "steps", JSON_ARRAY, true },
	{ "runs_code", JSON_BOOL, true },
	{ "meta_scan", JSON_BOOL, true },
};

/* Take whatever is there.  "line" may be any value, or NULL. */
void
plan_read(struct plan *p, const struct json *line)
{
	const struct json *work = json_get(line, "plan");
	const struct json *sample = json_get(line, "sample");

	*p = (struct plan){ .line = line,
		.id = json_get(line, "id"),
		.problem_id = json_get(line, "problem_id"),
		.meta = json_get(line, "meta"),
		.problem = json_get_as(line, "problem", JSON_STRING),
		.code = json_get_as(line, "code", JSON_STRING),
		.policy = json_get_as(line, "policy", JSON_STRING),
		.policy_hash = json_get(line, "policy_hash"),
		.policy_path = json_get(line, "policy_path"),
		.job = json_get_as(line, "job", JSON_OBJECT),
		.origin = json_get(line, "origin"),
		.self_stated = json_true(json_get(line, "self_stated")),
		.show_code = json_true(json_get(line, "show_code")),
		.show_file = json_true(json_get(line, "show_file")),
		.run = json_get_as(sample, "run", JSON_STRING),
		.numbered = json_true(json_get(sample, "numbered")) ||
		    json_true(json_get(line, "renumbered")),
		.fresh = json_true(json_get(sample, "fresh")),
		.trial = json_true(json_get(sample, "trial")),
		.submission = json_get_as(line, "submission", JSON_NUMBER),
		.work = work,
		.resume = json_get_as(work, "resume", JSON_ARRAY),
		.holes = json_get_as(work, "holes", JSON_STRING),
		.refusal = json_get(work, "refusal"),
		.imports = json_get(work, "imports"),
		.header = json_get(work, "header"),
		.statement = json_get(work, "statement"),
		.steps = json_get(work, "steps"),
		.module = json_true(json_get(work, "module")),
		.receipt = json_true(json_get(work, "receipt")),
		.secret = json_true(json_get(work, "secret")),
		.runs_code = json_true(json_get(work, "runs_code")),
		.meta_scan = json_true(json_get(work, "meta_scan")) };
	if (!json_is(p->id, JSON_STRING) && !json_is(p->id, JSON_NUMBER))
		p->id = NULL;
	task_merge(&p->task, json_get(work, "task"));
}

static bool
has_role(const struct plan *p, const char *role)
{
	const struct json *piece;

	JSON_FOREACH(piece, p->statement)
		if (json_streq(json_get(piece, "role"), role))
			return true;
	return false;
}

/* Is the judge given the answer to some hole? */
bool
plan_has_key(const struct plan *p)
{
	const struct json *piece;
	bool answers = false;

	JSON_FOREACH(piece, p->statement)
		answers |= json_true(json_get(piece, "answers"));
	return (answers || has_role(p, "hole")) &&
	    task_holes(&p->task) != HOLES_FREE;
}

/* Given no statement, the judge takes any theorem; that must be meant. */
static bool
has_statement(const struct plan *p)
{
	const struct json *piece;

	JSON_FOREACH(piece, p->statement)
		if (json_get_as(piece, "text", JSON_STRING) == NULL)
			return false;
	return p->self_stated ? p->statement->count == 0 :
				has_role(p, "target");
}

static bool
is_step(const struct json *step, long long end)
{
	long long from = json_number(json_get(step, "from"), 0, end, -1);

	return json_get_as(step, "text", JSON_STRING) != NULL ||
	    (from != -1 &&
		json_number(json_get(step, "to"), from, end, -1) != -1);
}

/* NULL, or why it cannot be judged; good until the next call. */
const char *
plan_check_work(const struct plan *p)
{
	static char complaint[64];
	const struct json *step;
	size_t i;

	if (!json_unique(p->work) || p->code == NULL)
		return "a plan needs code and plan";
	for (i = 0; i < nitems(members); i++)
		if (json_get_as(p->work, members[i].name, members[i].type) ==
		    NULL) {
			snprintf(complaint, sizeof(complaint),
			    "plan.%s is missing or of the wrong type",
			    members[i].name);
			return complaint;
		}
	if (!has_statement(p))
		return "the statement is malformed, or has no target";
	if (task_merge(
		&(struct task_options){ 0 }, json_get(p->work, "task")) != NULL)
		return "plan.task holds something that is no option";
	JSON_FOREACH(step, p->steps)
		if (!is_step(step, p->code->len))
			return "a step is neither text nor a range of the code";
	return NULL;
}

/* This is the same for all the samples of a problem. */
void
plan_hash_problem(const struct plan *p, char key[HASH_SIZE])
{
	struct hash h;
	size_t i;

	hash_init(&h);
	for (i = 0; i < nitems(members); i++)
		if (!members[i].of_candidate)
			hash_json(&h, json_get(p->work, members[i].name));
	hash_json(&h, json_get(p->work, "task"));
	hash_end(&h, key);
}

/* Add all that a worker acts on. */
void
plan_hash_work(struct hash *h, const struct plan *p)
{
	hash_string(h, p->self_stated ? "true" : "");
	hash_json(h, json_get(p->job, "statement"));
	hash_json(h, json_get(p->job, "answer"));
	hash_json(h, p->code);
	hash_json(h, p->work);
}

/* The Lean file that a prover elaborates, as a JSON string; null for none. */
void
plan_put_file(struct buf *b, const struct plan *p)
{
	struct buf code = { 0 }, file = { 0 };
	const struct json *step;
	long long from, to;

	json_string(p->code, &code);
	json_string(p->header, &file);
	JSON_FOREACH(step, p->steps) {
		from = json_number(
		    json_get(step, "from"), 0, (long long)code.len, 0);
		to = json_number(
		    json_get(step, "to"), from, (long long)code.len, from);
		if (file.len > 0 && file.data[file.len - 1] != '\n' &&
		    (from == to || code.data[from] != '\n'))
			buf_putc(&file, '\n');
		json_string(json_get(step, "text"), &file);
		buf_add(&file, buf_str(&code) + from, (size_t)(to - from));
	}
	if (p->work != NULL)
		json_put_string(b, file.data, file.len);
	else
		buf_puts(b, "null");
	buf_free(&code);
	buf_free(&file);
}

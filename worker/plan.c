/* The part of a plan that a worker acts on; see proofgate-plan(5). */

#include <string.h>

#include "worker.h"

#define CANARY "theorem worker_canary"
#define CANARY_PROOF CANARY " : True := True.intro\\n"

static bool
read_flag(const struct json *plan, const char *name, bool *flag)
{
	const struct json *v = json_get(plan, name);

	*flag = json_true(v);
	return json_is(v, JSON_BOOL);
}

/* Given no statement, the judge takes any theorem; that must be meant. */
static bool
read_statement(struct plan *p, bool self_stated)
{
	const struct json *piece;
	bool has_target = false;

	JSON_FOREACH(piece, p->statement) {
		if (!json_is(json_get(piece, "text"), JSON_STRING))
			return false;
		has_target |= json_streq(json_get(piece, "role"), "target");
		p->has_hole |= json_streq(json_get(piece, "role"), "hole");
	}
	return self_stated ? p->statement->count == 0 : has_target;
}

static bool
is_step(const struct json *step, long long end)
{
	long long from, to;

	return json_is(json_get(step, "text"), JSON_STRING) ||
	    (json_integer(json_get(step, "from"), 0, end, &from) == 0 &&
		json_integer(json_get(step, "to"), from, end, &to) == 0);
}

/* Returns NULL, or what is wrong with the line. */
const char *
plan_read(struct plan *p, struct json_doc *doc, const char *line, size_t len)
{
	const struct json *plan, *root, *step;

	if ((root = json_parse(doc, line, len, 0)) == NULL)
		return doc->error;
	plan = json_get(root, "plan");
	*p = (struct plan){ .code = json_get(root, "code"),
		.imports = json_get(plan, "imports"),
		.header = json_get(plan, "header"),
		.statement = json_get(plan, "statement"),
		.steps = json_get(plan, "steps") };
	if (!json_is(p->code, JSON_STRING) ||
	    !json_is(p->imports, JSON_STRING) ||
	    !json_is(p->header, JSON_STRING) ||
	    !json_is(p->statement, JSON_ARRAY) ||
	    !json_is(p->steps, JSON_ARRAY) ||
	    !read_flag(plan, "secret", &p->secret) ||
	    !read_flag(plan, "runs_code", &p->runs_code) ||
	    !read_flag(plan, "meta_scan", &p->meta_scan))
		return "a field is missing or has the wrong type";
	if (!read_statement(p, json_true(json_get(root, "self_stated"))))
		return "the statement is malformed, or has no target";
	JSON_FOREACH(step, p->steps)
		if (!is_step(step, p->code->len))
			return "a step is neither text nor a range of the code";
	return NULL;
}

/* A plan, kept in "line", that offers a proof of True for "claim". */
int
plan_canary(struct plan *p, struct json_doc *doc, struct buf *line,
    const struct json *imports, const char *claim)
{
	buf_reset(line);
	buf_printf(line,
	    "{\"code\":\"" CANARY_PROOF "\",\"plan\":{"
	    "\"imports\":%.*s,\"header\":%.*s,"
	    "\"statement\":[{\"role\":\"target\","
	    "\"text\":\"" CANARY " : %s := sorry\\n\"}],"
	    "\"steps\":[{\"from\":0,\"to\":%zu}],"
	    "\"secret\":false,\"runs_code\":false,\"meta_scan\":true}}",
	    (int)imports->len, imports->raw, (int)imports->len, imports->raw,
	    claim, strlen(CANARY_PROOF) - 1);
	if (plan_read(p, doc, buf_str(line), line->len) != NULL)
		return -1;
	p->canary = true;
	return 0;
}

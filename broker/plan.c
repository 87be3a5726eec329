/* Checking what lexgate hands over; see proofgate-plan(5). */

#include <stdio.h>
#include <string.h>

#include "broker.h"
#include "proofgate.h"

static const struct {
	const char *key;
	enum json_type type;
} plan_members[] = {
	{ "imports", JSON_STRING },
	{ "module", JSON_BOOL },
	{ "header", JSON_STRING },
	{ "statement", JSON_ARRAY },
	{ "steps", JSON_ARRAY },
	{ "secret", JSON_BOOL },
	{ "runs_code", JSON_BOOL },
	{ "meta_scan", JSON_BOOL },
};

static struct json
member(const struct json *object, const char *key)
{
	const struct json *v = json_get(object, key);

	return v != NULL ? *v : (struct json){ 0 };
}

static struct json
string_member(const struct json *object, const char *key)
{
	struct json v = member(object, key);

	return v.type == JSON_STRING ? v : (struct json){ 0 };
}

static bool
is_id(const struct json *v)
{
	return v->type == JSON_STRING || v->type == JSON_NUMBER;
}

/* What goes into the verdict whatever else is wrong with the line. */
void
plan_identify(struct plan *p, const struct json *line)
{
	*p = (struct plan){ .id = member(line, "id"),
		.problem_id = member(line, "problem_id"),
		.meta = member(line, "meta"),
		.code = string_member(line, "code"),
		.problem = string_member(line, "problem"),
		.policy = string_member(line, "policy"),
		.self_stated = json_true(json_get(line, "self_stated")),
		.show_code = json_true(json_get(line, "show_code")) };
	if (!is_id(&p->id))
		p->id = (struct json){ 0 };
}

/* The gate can refuse a job, or find fault with it, and nothing else. */
static const char *
check_refusal(const struct json *line)
{
	const struct json *reward = json_get(line, "reward");
	enum verdict v = verdict_check(line);
	long long zero;

	if (json_streq(json_get(line, "verdict"), "accept"))
		return "it claims an accept, which only the judge can give";
	if (v != VERDICT_REJECT && v != VERDICT_ERROR)
		return "its verdict and reasons are not those of a refusal";
	if (json_get(line, "plan") != NULL)
		return "it has both a verdict and a plan";
	if (reward != NULL &&
	    (v == VERDICT_ERROR ? !json_is(reward, JSON_NULL) :
				  json_integer(reward, 0, 0, &zero) == -1))
		return "its reward does not go with its verdict";
	return NULL;
}

/* The worker checks the steps, which only it reads. */
static const char *
check_plan(struct plan *p, const struct json *line)
{
	static char complaint[64];
	const struct json *work = json_get(line, "plan");
	size_t i;

	if (work == NULL)
		return "it has neither a plan nor a verdict; jobs go through "
		       "lexgate first: lexgate jobs.jsonl | broker";
	if (!json_unique(work) || p->code.raw == NULL ||
	    p->problem.raw == NULL || p->policy.raw == NULL ||
	    json_get(line, "schema") == NULL)
		return "a plan needs schema, policy, problem, code and plan";
	for (i = 0; i < nitems(plan_members); i++)
		if (!json_is(json_get(work, plan_members[i].key),
			plan_members[i].type)) {
			snprintf(complaint, sizeof(complaint),
			    "plan.%s is missing or of the wrong type",
			    plan_members[i].key);
			return complaint;
		}
	p->work = *work;
	p->imports = member(work, "imports");
	p->module = json_true(json_get(work, "module"));
	return NULL;
}

/* NULL, or what is wrong with the line.  A refusal has no "work". */
const char *
plan_read(struct plan *p, const struct json *line)
{
	const struct json *schema = json_get(line, "schema");
	long long n;

	plan_identify(p, line);
	if (!json_is(line, JSON_OBJECT))
		return "it is not a JSON object";
	if (schema != NULL && json_integer(schema, SCHEMA, SCHEMA, &n) == -1)
		return "it has another schema; use the lexgate that came with "
		       "this broker";
	if (json_get(line, "verdict") != NULL)
		return check_refusal(line);
	return check_plan(p, line);
}

/* Checking a line where it comes in, so that the rest can rely on it. */

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "format/verdict.h"

/* The gate can refuse a job, or find fault with it, and nothing else. */
static const char *
check_refusal(const struct plan *p)
{
	struct verdict v;

	verdict_read(&v, p->line);
	if (v.claimed == VERDICT_ACCEPT)
		return "it claims an accept, which only the judge can give";
	if (v.kind != VERDICT_REJECT && v.kind != VERDICT_ERROR)
		return "its verdict and reasons are not those of a refusal";
	if (p->work != NULL)
		return "it has both a verdict and a plan";
	if (v.reward != NULL &&
	    (v.kind == VERDICT_ERROR ? v.reward->type != JSON_NULL :
				       json_number(v.reward, 0, 0, -1) != 0))
		return "its reward does not go with its verdict";
	return NULL;
}

/* NULL, or what is wrong with the line. */
static const char *
check(const struct plan *p)
{
	const struct json *schema = json_get(p->line, "schema");
	struct verdict refusal;

	if (!json_is(p->line, JSON_OBJECT))
		return "it is not a JSON object";
	if (schema != NULL && json_number(schema, SCHEMA, SCHEMA, -1) == -1)
		return "it has another schema; use the lexgate that came with "
		       "this broker";
	if (json_get(p->line, "verdict") != NULL)
		return check_refusal(p);
	if (p->work == NULL)
		return "it has neither a plan nor a verdict; jobs go through "
		       "lexgate first: lexgate jobs.jsonl | broker";
	if (schema == NULL || p->problem == NULL || p->policy == NULL)
		return "a plan needs schema, policy, problem, code and plan";
	verdict_read(&refusal, p->refusal);
	if (p->refusal != NULL && refusal.kind != VERDICT_REJECT)
		return "plan.refusal is no refusal";
	return plan_check_work(p);
}

/* The other members of a sound line, as they are written. */
static void
put_rest(struct buf *b, const struct json *line)
{
	const struct json *key;

	JSON_FOREACH_MEMBER(key, line)
		if (!json_streq(key, "id") && !json_streq(key, "show_code") &&
		    !json_streq(key, "show_file")) {
			json_put_comma(b);
			buf_add(b, key->raw,
			    (size_t)(key[1].raw + key[1].len - key->raw));
		}
	buf_putc(b, '}');
}

/* The members of the refusal that lexgate might have written in its place. */
static void
put_bad_job(struct buf *b, const struct plan *p, const char *why)
{
	json_add_value(b, "problem_id", p->problem_id);
	json_add_value(b, "meta", p->meta);
	verdict_put_refusal(b, "bad_job",
	    &(struct message){ "gate", .text = why, .len = strlen(why) });
	json_add_string(b, "fault", FAULT_LINE);
	buf_putc(b, '}');
}

/*
 * Put line "number" of some input in an empty buffer, as a sound plan or
 * refusal with an id.  "text" is NULL for a line that was too long.  Returns
 * NULL, or why the line was replaced; that is good until the next call.
 */
const char *
plan_admit(
    struct buf *out, const char *text, size_t len, uint64_t number, int show)
{
	static struct json_doc doc;
	static char why[256];
	const char *complaint = "it is longer than any that lexgate writes";
	struct plan p = { 0 };

	if (text != NULL) {
		plan_read(&p, json_parse(&doc, text, len, 0));
		complaint = p.line == NULL ? doc.error : check(&p);
	}
	buf_putc(out, '{');
	if (p.id == NULL)
		json_add_number(out, "id", (long long)number);
	json_add_value(out, "id", p.id);
	json_add_flag(out, "show_code", show & SHOW_CODE || p.show_code);
	json_add_flag(out, "show_file", show & SHOW_FILE || p.show_file);
	if (complaint == NULL) {
		put_rest(out, p.line);
		return NULL;
	}
	snprintf(why, sizeof(why), "line %" PRIu64 " is not a plan: %s", number,
	    complaint);
	put_bad_job(out, &p, why);
	return why;
}

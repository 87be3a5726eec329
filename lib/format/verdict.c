/*
 * The members of a verdict.  To add one, describe it in proofgate-verdict(5).
 * If it is copied from the plan, add it to verdict_put().  If the judge, a
 * worker or broker finds it out, list it in "details" below, and put it in the
 * judge's reply or in an outcome's "details".
 */

#include <math.h>
#include <string.h>

#include "format/limits.h"
#include "format/verdict.h"

#define SELF_STATED \
	"self-stated: the statement was not checked against anything"

static const struct {
	const char *name;
	const char *reward;
} kinds[] = {
	[VERDICT_ACCEPT] = { "accept", "1" },
	[VERDICT_REJECT] = { "reject", "0" },
	[VERDICT_UNDECIDED] = { "undecided", "0" },
	[VERDICT_ERROR] = { "error", "null" },
	[VERDICT_INVALID] = { "invalid", "null" },
};

/* Worker, broker, the ledger and relay carry these along with no more code. */
static const struct {
	const char *name;
	enum json_type type;
} details[] = {
	{ "fault", JSON_STRING },
	{ "tactics", JSON_STRING },
	{ "holes", JSON_STRING },
	{ "assumed", JSON_ARRAY },
	{ "proved", JSON_STRING },
	{ "sorries", JSON_ARRAY },
	{ "declarations", JSON_ARRAY },
	{ "auto_bound", JSON_ARRAY },
	{ "receipt", JSON_OBJECT },
};

const char *
verdict_name(enum verdict_kind kind)
{
	return kinds[kind].name;
}

enum verdict_kind
verdict_named(const struct json *name)
{
	enum verdict_kind kind = VERDICT_ACCEPT;

	while (kind < VERDICT_INVALID && !json_streq(name, kinds[kind].name))
		kind++;
	return kind;
}

static bool
reasons_agree(const struct json *list, enum verdict_kind kind)
{
	const struct json *reason;
	struct buf text = { 0 };
	bool agree = true;

	if (!json_is(list, JSON_ARRAY) ||
	    (list->count == 0) != (kind == VERDICT_ACCEPT))
		return false;
	JSON_FOREACH(reason, list) {
		buf_reset(&text);
		agree &= json_string(reason, &text) == 0 &&
		    verdict_of_reason(text.data) == kind;
	}
	buf_free(&text);
	return agree;
}

/* "line" may be any value, or NULL. */
void
verdict_read(struct verdict *v, const struct json *line)
{
	*v = (struct verdict){ .line = line,
		.claimed = verdict_named(json_get(line, "verdict")),
		.id = json_get(line, "id"),
		.problem_id = json_get(line, "problem_id"),
		.meta = json_get(line, "meta"),
		.reward = json_get(line, "reward"),
		.reasons = json_get(line, "reasons"),
		.messages = json_get_as(line, "messages", JSON_ARRAY),
		.axioms = json_get_as(line, "axioms", JSON_ARRAY),
		.fault = json_get(line, "fault"),
		.tactics = json_get(line, "tactics"),
		.problem = json_get(line, "problem"),
		.policy = json_get(line, "policy"),
		.jail = json_get(line, "jail"),
		.pin = json_get(line, "pin"),
		.limits = json_get(line, "limits"),
		.ms = json_get(line, "ms"),
		.self_stated = json_true(json_get(line, "self_stated")),
		.cached = json_true(json_get(line, "cached")),
		.superseded = json_true(json_get(line, "superseded")) };
	v->kind = reasons_agree(v->reasons, v->claimed) ? v->claimed :
							  VERDICT_INVALID;
}

bool
verdict_has_reason(const struct verdict *v, const char *code)
{
	const struct json *reason;

	JSON_FOREACH(reason, v->reasons)
		if (json_streq(reason, code))
			return true;
	return false;
}

struct times
verdict_times(const struct verdict *v)
{
	return (struct times){ json_real(json_get(v->ms, "queue"), NAN),
		json_real(json_get(v->ms, "prove"), NAN),
		json_real(json_get(v->ms, "judge"), NAN),
		json_real(json_get(v->ms, "cpu"), NAN) };
}

/* The members "verdict" and "reward". */
void
verdict_put_kind(struct buf *b, enum verdict_kind kind)
{
	json_add_string(b, "verdict", kinds[kind].name);
	json_put_key(b, "reward");
	buf_puts(b, kinds[kind].reward);
}

/* The member "verdicts" of a status: how many there were of each kind. */
void
verdict_put_counts(struct buf *b, const uint64_t counts[VERDICT_INVALID])
{
	enum verdict_kind kind;

	json_open(b, "verdicts", '{');
	for (kind = VERDICT_ACCEPT; kind < VERDICT_INVALID; kind++)
		json_add_number(b, kinds[kind].name, (long long)counts[kind]);
	buf_putc(b, '}');
}

/* The members of a refusal that has one reason and one message. */
void
verdict_put_refusal(struct buf *b, const char *reason, const struct message *m)
{
	verdict_put_kind(b, verdict_of_reason(reason));
	json_open(b, "reasons", '[');
	json_put_cstring(b, reason);
	buf_puts(b, "],\"messages\":[");
	message_put(b, m);
	buf_putc(b, ']');
}

/* Copy those of the "details" that it has. */
void
verdict_put_details(struct buf *b, const struct verdict *v)
{
	size_t i;

	for (i = 0; i < nitems(details); i++)
		json_add_value(b, details[i].name,
		    json_get_as(v->line, details[i].name, details[i].type));
}

static void
put_outcome(struct buf *b, const struct outcome *o, const struct plan *p)
{
	verdict_put_kind(b, o->verdict);
	json_add_array(b, "reasons", &o->reasons);
	json_open(b, "messages", '[');
	json_splice(b, &o->messages);
	if (p->self_stated && !o->cached)
		message_put(b,
		    &(struct message){ "gate", "warning", .text = SELF_STATED,
			.len = strlen(SELF_STATED) });
	buf_putc(b, ']');
	if (p->show_code)
		json_add_value_or_null(b, "code", p->code);
	if (p->show_file) {
		json_put_key(b, "file");
		plan_put_file(b, p);
	}
	json_add_array(b, "axioms", &o->axioms);
	json_splice(b, &o->details);
}

static void
put_times(struct buf *b, const struct outcome *o)
{
	json_add_number(b, "prove", o->prove_ms);
	json_add_number(b, "judge", o->judge_ms);
	json_add_number(b, "cpu", o->cpu_ms);
	buf_putc(b, '}');
}

/* A worker's result, with no newline. */
void
verdict_put_result(struct buf *b, const struct outcome *o)
{
	buf_putc(b, '{');
	put_outcome(b, o, &(struct plan){ 0 });
	json_add_flag(b, "lasting", o->lasting);
	json_open(b, "ms", '{');
	put_times(b, o);
	buf_putc(b, '}');
}

/*
 * A whole verdict, with no newline.  "setting" is any object that has a
 * broker's jail, pin and limits.
 */
void
verdict_put(struct buf *b, const struct plan *p, const struct outcome *o,
    const struct json *setting, int64_t queue_ms)
{
	buf_printf(b, "{\"schema\":%d", SCHEMA);
	json_add_value(b, "id", p->id);
	json_add_value(b, "problem_id", p->problem_id);
	json_add_value(b, "meta", p->meta);
	json_add_value(b, "run", p->run);
	put_outcome(b, o, p);
	json_add_value_or_null(b, "problem", p->problem);
	json_add_value_or_null(b, "policy", p->policy);
	json_add_value(b, "policy_hash", p->policy_hash);
	json_put_member(b, setting, "jail");
	json_put_member(b, setting, "pin");
	limits_put_job(b, json_get(setting, "limits"), &p->task);
	json_open(b, "ms", '{');
	json_add_number(b, "queue", queue_ms);
	put_times(b, o);
	json_add_flag(b, "self_stated", p->self_stated);
	json_add_flag(b, "cached", o->cached);
	buf_putc(b, '}');
}

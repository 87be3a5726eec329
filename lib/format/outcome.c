/*
 * Building outcomes.  Of what another process wrote, only known members of the
 * right type are passed on.
 */

#include <string.h>

#include "format/verdict.h"

/* More would make a line that our own JSON reader refuses. */
#define MESSAGES_MAX 10000

/* Forget what was decided, but not the time that it took. */
void
outcome_clear(struct outcome *o)
{
	o->verdict = VERDICT_INVALID;
	o->lasting = false;
	buf_reset(&o->reasons);
	buf_reset(&o->messages);
	buf_reset(&o->axioms);
	buf_reset(&o->details);
}

/* Give it this one reason, and the verdict that goes with that. */
void
outcome_decide(struct outcome *o, const char *reason)
{
	o->verdict = verdict_of_reason(reason);
	buf_reset(&o->reasons);
	json_put_cstring(&o->reasons, reason);
}

void
outcome_fault(struct outcome *o, const char *fault)
{
	json_add_string(&o->details, "fault", fault);
}

/* Replace all with a reason, a fault or NULL, and one message. */
void
outcome_fail(struct outcome *o, const char *reason, const char *fault,
    const char *source, const char *text)
{
	outcome_clear(o);
	outcome_decide(o, reason);
	outcome_fault(o, fault);
	message_say(&o->messages, source, text);
}

static void
copy_strings(struct buf *b, const struct json *list)
{
	const struct json *item;

	JSON_FOREACH(item, list)
		if (item->type == JSON_STRING) {
			json_put_comma(b);
			json_put_raw(b, item);
		}
}

/* Take all but the messages and the times from a verdict that is valid. */
void
outcome_take(struct outcome *o, const struct verdict *v)
{
	o->verdict = v->kind;
	copy_strings(&o->reasons, v->reasons);
	copy_strings(&o->axioms, v->axioms);
	verdict_put_details(&o->details, v);
}

/* Messages never shape a verdict, so an odd one is mended, not refused. */
static void
copy_messages(struct buf *b, const struct json *list)
{
	const struct json *item;
	struct buf text = { 0 };
	struct message m;
	size_t count = 0;

	JSON_FOREACH(item, list) {
		if (++count > MESSAGES_MAX) {
			message_say(
			    b, "limit", "further messages are left out");
			break;
		}
		if (message_read(&m, item, &text) || m.len > 0)
			message_put(b, &m);
	}
	buf_free(&text);
}

static int64_t
whole(double ms)
{
	return ms > 0 && ms < 0x1p62 ? (int64_t)ms : 0;
}

/* Fill an empty outcome from a refusal, or a worker's or a ledger's result. */
int
outcome_read(struct outcome *o, const struct verdict *v)
{
	struct times ms = verdict_times(v);

	if (v->kind == VERDICT_INVALID)
		return -1;
	outcome_take(o, v);
	copy_messages(&o->messages, v->messages);
	o->prove_ms = whole(ms.prove);
	o->judge_ms = whole(ms.judge);
	o->cpu_ms = whole(ms.cpu);
	o->lasting =
	    v->kind == VERDICT_ERROR && json_true(json_get(v->line, "lasting"));
	return 0;
}

/*
 * Make it the gate's refusal, with what was reported of the code.  Only a fault
 * of the machine stands, since the report is then missing for no reason.
 */
void
outcome_overrule(struct outcome *o, const struct json *refusal)
{
	struct buf messages = { 0 };
	struct verdict v;

	if (strcmp(buf_str(&o->reasons), "\"infrastructure\"") == 0)
		return;
	verdict_read(&v, refusal);
	if (o->verdict != VERDICT_REJECT)
		buf_reset(&o->details);
	buf_reset(&o->reasons);
	buf_reset(&o->axioms);
	outcome_take(o, &v);
	copy_messages(&messages, v.messages);
	json_splice(&messages, &o->messages);
	buf_free(&o->messages);
	o->messages = messages;
}

/* Fill an empty outcome from another. */
void
outcome_copy(struct outcome *o, const struct outcome *from)
{
	*o = *from;
	o->reasons = o->messages = o->axioms = o->details = (struct buf){ 0 };
	json_splice(&o->reasons, &from->reasons);
	json_splice(&o->messages, &from->messages);
	json_splice(&o->axioms, &from->axioms);
	json_splice(&o->details, &from->details);
}

size_t
outcome_size(const struct outcome *o)
{
	return o->reasons.cap + o->messages.cap + o->axioms.cap +
	    o->details.cap;
}

void
outcome_free(struct outcome *o)
{
	buf_free(&o->reasons);
	buf_free(&o->messages);
	buf_free(&o->axioms);
	buf_free(&o->details);
	*o = (struct outcome){ .verdict = VERDICT_INVALID };
}

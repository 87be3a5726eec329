/*
 * Outcomes, and the verdicts made of them; see proofgate-verdict(5).  Nothing
 * is passed on as it came: every field is checked and written anew.
 */

#include <inttypes.h>
#include <stdio.h>

#include "broker.h"
#include "host.h"
#include "proofgate.h"

/* More would make a line that our own JSON reader refuses. */
#define MESSAGES_MAX 10000

#define SELF_STATED                                                      \
	"{\"source\":\"gate\",\"severity\":\"warning\","                 \
	"\"pos\":{\"line\":1,\"column\":0},\"endPos\":null,"             \
	"\"data\":\"self-stated: the statement was not checked against " \
	"anything\"}"

static void
separate(struct buf *list)
{
	if (list->len > 0)
		buf_putc(list, ',');
}

static void
put_strings(struct buf *b, const struct json *list)
{
	const struct json *item;

	if (!json_is(list, JSON_ARRAY))
		return;
	JSON_FOREACH(item, list)
		if (item->type == JSON_STRING) {
			separate(b);
			json_put_raw(b, item);
		}
}

/* One of some words, or failing that the first. */
static const char *
one_of(const struct json *v, const char *const words[])
{
	size_t i;

	for (i = 1; words[i] != NULL; i++)
		if (json_streq(v, words[i]))
			return words[i];
	return words[0];
}

static void
put_position(struct buf *b, const struct json *v, const char *otherwise)
{
	long long column, line;

	if (json_integer(json_get(v, "line"), 0, INT_MAX, &line) == 0 &&
	    json_integer(json_get(v, "column"), 0, INT_MAX, &column) == 0)
		buf_printf(b, "{\"line\":%lld,\"column\":%lld}", line, column);
	else
		buf_puts(b, otherwise);
}

/* Diagnostics never shape a verdict, so an odd one is mended, not refused. */
static void
put_message(struct buf *b, const struct json *m)
{
	static const char *const sources[] = { "gate", "lean", "judge", "limit",
		NULL };
	static const char *const severities[] = { "error", "warning", "info",
		NULL };

	separate(b);
	buf_printf(b, "{\"source\":\"%s\",\"severity\":\"%s\",\"pos\":",
	    one_of(json_get(m, "source"), sources),
	    one_of(json_get(m, "severity"), severities));
	put_position(b, json_get(m, "pos"), "{\"line\":1,\"column\":0}");
	json_put_key(b, "endPos");
	put_position(b, json_get(m, "endPos"), "null");
	json_put_member(b, m, "data");
	buf_putc(b, '}');
}

static void
put_messages(struct buf *b, const struct json *list)
{
	const struct json *m;
	size_t count = 0;

	if (!json_is(list, JSON_ARRAY))
		return;
	JSON_FOREACH(m, list) {
		if (++count > MESSAGES_MAX) {
			separate(b);
			verdict_put_message(
			    b, "limit", "further messages are left out");
			return;
		}
		if (json_is(json_get(m, "data"), JSON_STRING))
			put_message(b, m);
	}
}

static long long
milliseconds(const struct json *result, const char *key)
{
	const struct json *v = json_get(json_get(result, "ms"), key);
	long long n;

	return json_integer(v, 0, LLONG_MAX, &n) == 0 ? n : 0;
}

static bool
failed(const struct outcome *o)
{
	return o->reasons.failed || o->messages.failed || o->axioms.failed;
}

/* Fill an empty outcome from a refusal, or a worker's or a ledger's result. */
int
outcome_read(struct outcome *o, const struct json *result)
{
	if ((o->verdict = verdict_check(result)) == VERDICT_INVALID)
		return -1;
	put_strings(&o->reasons, json_get(result, "reasons"));
	put_messages(&o->messages, json_get(result, "messages"));
	put_strings(&o->axioms, json_get(result, "axioms"));
	o->prove_ms = milliseconds(result, "prove");
	o->judge_ms = milliseconds(result, "judge");
	o->cpu_ms = milliseconds(result, "cpu");
	o->lasting = o->verdict == VERDICT_ERROR &&
	    json_true(json_get(result, "lasting"));
	return failed(o) ? -1 : 0;
}

/* Fill an empty outcome with a reason of our own. */
void
outcome_make(
    struct outcome *o, const char *reason, const char *source, const char *text)
{
	o->verdict = verdict_of_reason(reason);
	json_put_cstring(&o->reasons, reason);
	verdict_put_message(&o->messages, source, text);
}

/* Fill an empty outcome from another. */
int
outcome_copy(struct outcome *o, const struct outcome *from)
{
	*o = *from;
	o->reasons = o->messages = o->axioms = (struct buf){ 0 };
	buf_puts(&o->reasons, buf_str(&from->reasons));
	buf_puts(&o->messages, buf_str(&from->messages));
	buf_puts(&o->axioms, buf_str(&from->axioms));
	return failed(o) ? -1 : 0;
}

size_t
outcome_size(const struct outcome *o)
{
	return o->reasons.cap + o->messages.cap + o->axioms.cap;
}

void
outcome_free(struct outcome *o)
{
	buf_free(&o->reasons);
	buf_free(&o->messages);
	buf_free(&o->axioms);
	*o = (struct outcome){ .verdict = VERDICT_INVALID };
}

/* A member that is null, or left out, when the plan had none. */
static void
put_copy(struct buf *b, const char *key, const struct json *v, bool always)
{
	if (v->raw == NULL && !always)
		return;
	json_put_key(b, key);
	json_put_raw(b, v->raw != NULL ? v : NULL);
}

static void
put_list(
    struct buf *b, const char *key, const struct buf *list, const char *more)
{
	json_put_key(b, key);
	buf_putc(b, '[');
	buf_add(b, list->data, list->len);
	if (list->len > 0 && *more != '\0')
		buf_putc(b, ',');
	buf_puts(b, more);
	buf_putc(b, ']');
}

/* The members that are the same in every verdict of a run. */
void
outcome_put_setting(struct buf *b)
{
	buf_printf(b,
	    ",\"jail\":\"%s\",\"pin\":%s,"
	    "\"limits\":{\"cpu\":%lld,\"memory\":%lld",
	    config.jail, run.toolchain.pin, config.time, config.memory);
	if (rlimits_cut_threads())
		buf_printf(b, ",\"threads\":%lld", config.threads);
	buf_putc(b, '}');
}

/* The verdict, with no newline. */
void
outcome_put_verdict(struct buf *b, const struct job *job,
    const struct outcome *o, int64_t queue_ms)
{
	const struct plan *p = &job->plan;

	buf_reserve(b, 640 + o->messages.len + p->meta.len);
	buf_printf(b, "{\"schema\":%d", SCHEMA);
	if (p->id.raw != NULL)
		put_copy(b, "id", &p->id, true);
	else
		buf_printf(b, ",\"id\":%" PRIu64, job->number);
	put_copy(b, "problem_id", &p->problem_id, false);
	put_copy(b, "meta", &p->meta, false);
	verdict_put(b, o->verdict);
	put_list(b, "reasons", &o->reasons, "");
	put_list(b, "messages", &o->messages,
	    p->self_stated && !o->cached ? SELF_STATED : "");
	if (config.code || p->show_code)
		put_copy(b, "code", &p->code, true);
	put_list(b, "axioms", &o->axioms, "");
	put_copy(b, "problem", &p->problem, true);
	put_copy(b, "policy", &p->policy, true);
	outcome_put_setting(b);
	buf_printf(b,
	    ",\"ms\":{\"queue\":%" PRId64
	    ",\"prove\":%lld,\"judge\":%lld,\"cpu\":%lld}%s%s}",
	    queue_ms, o->prove_ms, o->judge_ms, o->cpu_ms,
	    p->self_stated ? ",\"self_stated\":true" : "",
	    o->cached ? ",\"cached\":true" : "");
	b->failed |= failed(o);
}

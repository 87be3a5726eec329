/* When a stored verdict may stand in for a new one. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ledger.h"
#include "proofgate.h"
#include "verdict.h"
#include "watch.h"

static void
hash_value(struct hash *h, const struct json *v)
{
	hash_field(h, v != NULL ? v->raw : "", v != NULL ? v->len : 0);
}

/* All that decides a verdict but the limits, which are weighed one by one. */
void
cache_key(struct ledger *l, const struct json *line, uint8_t key[DIGEST_SIZE])
{
	const struct json *setting = l->setting.json;
	const struct json *job = json_get(line, "job");
	struct hash h;

	hash_init(&h);
	hash_value(&h, json_get(json_get(setting, "pin"), "hash"));
	hash_value(&h, json_get(setting, "jail"));
	hash_value(&h, json_get(setting, "all_errors"));
	hash_value(&h, json_get(line, "policy_hash"));
	hash_value(&h, json_get(line, "self_stated"));
	hash_value(&h, json_get(job, "statement"));
	hash_value(&h, json_get(job, "answer"));
	hash_value(&h, json_get(line, "code"));
	hash_value(&h, json_get(line, "plan"));
	SHA256Final(key, &h.sha);
}

/* A figure that is missing is NaN, and so fails every comparison. */
static double
figure(const struct json *v)
{
	return json_is(v, JSON_NUMBER) ? strtod(v->raw, NULL) : NAN;
}

/* How much of a limit the work took.  Only time is measured. */
static double
taken(const struct json *limit, const struct json *ms)
{
	if (json_streq(limit, "cpu"))
		return figure(json_get(ms, "cpu")) / 1000;
	if (json_streq(limit, "wall"))
		return (figure(json_get(ms, "prove")) +
			   figure(json_get(ms, "judge"))) /
		    1000;
	return NAN;
}

/*
 * Would today's limits give the same result?  What was undecided would be so
 * again if none has grown; what was decided, if none that has shrunk is below
 * what the work took.
 */
static bool
holds(const struct json *result, const struct json *then,
    const struct json *today)
{
	const struct json *limit;
	struct buf name = { 0 };
	bool fits = true, undecided;
	double before, now;

	undecided = json_streq(json_get(result, "verdict"), "undecided");
	JSON_FOREACH_MEMBER(limit, today) {
		buf_reset(&name);
		json_string(limit, &name);
		before = figure(json_get(then, buf_str(&name)));
		now = figure(limit + 1);
		if (undecided)
			fits &= now <= before;
		else
			fits &= now >= before ||
			    now >= taken(limit, json_get(result, "ms"));
	}
	buf_free(&name);
	return fits;
}

/*
 * Would a rerun end the same way?  A process that died, babbled or slept may
 * have met a bad moment of the machine's.  One that used up its CPU time,
 * memory or output did that by itself.
 */
static bool
repeats(const struct json *result)
{
	const struct json *data, *message;
	const struct json *reason = json_first(json_get(result, "reasons"));

	if (json_streq(reason, "crash") || json_streq(reason, "protocol"))
		return false;
	if (json_streq(reason, "timeout"))
		JSON_FOREACH(message, json_get(result, "messages"))
			if ((data = json_get(message, "data")) != NULL &&
			    memmem(data->raw, data->len, WALL_CLOCK,
				strlen(WALL_CLOCK)) != NULL)
				return false;
	return true;
}

static void
put_result(struct buf *b, sqlite3_stmt *q)
{
	buf_reset(b);
	buf_printf(b, "{\"verdict\":\"%s\",\"reward\":%d", sql_text(q, 0),
	    strcmp(sql_text(q, 0), "accept") == 0);
	put_column(b, "reasons", q, 1);
	put_column(b, "messages", q, 2);
	put_column(b, "axioms", q, 3);
	put_column(b, "ms", q, 4);
	buf_putc(b, '}');
}

/* {"plan":LINE}: the latest result of the same work that holds today. */
void
op_lookup(struct ledger *l, const struct json *request, struct buf *reply)
{
	static struct json_doc result_doc, limits_doc;
	static struct buf text;
	const struct json *limits, *result;
	sqlite3_stmt *q;
	uint8_t key[DIGEST_SIZE];

	cache_key(l, json_get(request, "plan"), key);
	/* clang-format off */
	q = sql_query(l,
	    "SELECT verdict, reasons, " TEXT("v.messages") ", "
	    TEXT("v.axioms") ", ms, limits "
	    "FROM verdict v JOIN setting s ON s.id = v.setting "
	    "WHERE work = ? ORDER BY v.id DESC", "d", key);
	/* clang-format on */
	json_put_key(reply, "result");
	while (sql_row(l, q)) {
		put_result(&text, q);
		result =
		    json_parse(&result_doc, text.data, text.len, JSON_WRAPPED);
		limits = json_parse(
		    &limits_doc, sql_text(q, 5), strlen(sql_text(q, 5)), 0);
		if (text.failed || result_doc.no_memory || limits_doc.no_memory)
			fail_memory(l);
		else if (verdict_check(result) == VERDICT_INVALID)
			fail_damaged(l, "a verdict makes no sense");
		else if (repeats(result) &&
		    holds(
			result, limits, json_get(l->setting.json, "limits"))) {
			json_put_raw(reply, result);
			return;
		}
	}
	buf_puts(reply, "null");
}

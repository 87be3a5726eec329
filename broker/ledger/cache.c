/* When a stored verdict may stand in for a new one. */

#include <string.h>

#include "format/limits.h"
#include "ledger.h"

/* All that decides a verdict but the limits, which are weighed one by one. */
void
cache_key(struct ledger *l, const struct plan *plan, uint8_t key[DIGEST_SIZE])
{
	const struct json *setting = l->setting.json;
	const struct json *cap;
	struct hash h;

	hash_init(&h);
	hash_json(&h, pin_hash(json_get(setting, "pin")));
	hash_json(&h, json_get(setting, "jail"));
	hash_json(&h, json_get(setting, "all_errors"));
	hash_json(&h, plan->policy_hash);
	/* Reaching this limit is a reject, so it cannot be weighed. */
	if ((cap = json_get(json_get(setting, "limits"), "heartbeats")) != NULL)
		hash_json(&h, cap);
	plan_hash_work(&h, plan);
	SHA256Final(key, &h.sha);
}

/* Would today's limits give the same result? */
static bool
holds(
    const struct verdict *v, const struct json *then, const struct json *today)
{
	struct times ms = verdict_times(v);

	if (v->kind == VERDICT_UNDECIDED)
		return limits_none_grown(then, today);
	return limits_suffice(
	    then, today, ms.cpu / 1000, (ms.prove + ms.judge) / 1000);
}

/*
 * Would a rerun end the same way?  A process that died, babbled or slept may
 * have met a bad moment of the machine's.  One that used up its CPU time,
 * memory or output did that by itself.
 */
static bool
is_reproducible(const struct verdict *v)
{
	return !verdict_has_reason(v, "crash") &&
	    !verdict_has_reason(v, "protocol") &&
	    !json_streq(v->fault, FAULT_CLOCK);
}

/*
 * Compiled tactics spend less of every limit, so a refusal holds only for the
 * kind that it had.  A module's are always interpreted.
 */
static bool
suits_tactics(
    const struct ledger *l, const struct plan *plan, const struct verdict *v)
{
	bool native = json_true(json_get(l->setting.json, "native"));

	return v->kind == VERDICT_ACCEPT ||
	    json_streq(v->tactics, TACTICS_COMPILED) ==
	    (native && !plan->module);
}

static void
put_result(struct buf *b, sqlite3_stmt *q)
{
	buf_reset(b);
	buf_putc(b, '{');
	verdict_put_kind(b, sql_kind(q, 0));
	put_column(b, "reasons", q, 1);
	put_column(b, "messages", q, 2);
	put_column(b, "axioms", q, 3);
	put_column(b, "ms", q, 4);
	put_members(b, q, 6);
	buf_putc(b, '}');
}

/* {"plan":LINE}: the latest result of the same work that holds today. */
void
op_lookup(struct ledger *l, const struct json *request, struct buf *reply)
{
	static struct json_doc result_doc, limits_doc;
	static struct buf text;
	const struct json *limits;
	struct verdict v;
	struct plan plan;
	sqlite3_stmt *q;
	uint8_t key[DIGEST_SIZE];

	plan_read(&plan, json_get(request, "plan"));
	cache_key(l, &plan, key);
	/* clang-format off */
	q = sql_query(l,
	    "SELECT verdict, reasons, " TEXT("v.messages") ", "
	    TEXT("v.axioms") ", ms, limits, details "
	    "FROM verdict v JOIN setting s ON s.id = v.setting "
	    "WHERE work = ? ORDER BY v.id DESC", "d", key);
	/* clang-format on */
	json_put_key(reply, "result");
	while (sql_row(l, q)) {
		put_result(&text, q);
		verdict_read(&v,
		    json_parse(&result_doc, text.data, text.len, JSON_WRAPPED));
		limits = json_parse(
		    &limits_doc, sql_text(q, 5), strlen(sql_text(q, 5)), 0);
		if (v.kind == VERDICT_INVALID)
			fail_damaged(l, "a verdict makes no sense");
		else if (is_reproducible(&v) && suits_tactics(l, &plan, &v) &&
		    holds(&v, limits, json_get(l->setting.json, "limits"))) {
			json_put_raw(reply, v.line);
			return;
		}
	}
	buf_puts(reply, "null");
}

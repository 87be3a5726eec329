/*
 * Adding rows.  Verdicts are appended; texts, policies and settings are stored
 * once each.
 */

#include "ledger.h"

/* Its row, or 0.  Sets "hash". */
int64_t
find_text(struct ledger *l, const struct json *v, uint8_t hash[DIGEST_SIZE])
{
	digest(v->raw, v->len, hash);
	return sql_number(l, "SELECT id FROM text WHERE hash = ?", "d", hash);
}

int64_t
store_text(struct ledger *l, const struct json *v)
{
	uint8_t hash[DIGEST_SIZE];
	int64_t id;

	if (v == NULL)
		return 0;
	if ((id = find_text(l, v, hash)) != 0)
		return id;
	return sql_number(
	    l, "INSERT INTO text (hash, body) VALUES (?, ?)", "dj", hash, v);
}

/* Broker's own verdict on a line that is no plan names no policy. */
static int64_t
store_policy(struct ledger *l, const struct plan *p)
{
	static const char *const find_or_add[] = {
		"SELECT id FROM policy WHERE name = coalesce(?, '') "
		"AND hash = coalesce(?, '') AND path IS ?",
		"INSERT INTO policy (name, hash, path) "
		"VALUES (coalesce(?, ''), coalesce(?, ''), ?)",
	};
	int64_t id = 0;
	size_t i;

	for (i = 0; id == 0 && i < nitems(find_or_add); i++)
		id = sql_number(l, find_or_add[i], "ttt", p->policy,
		    p->policy_hash, p->policy_path);
	return id;
}

/* Stored with the first verdict, so that a run that fails leaves no trace. */
static int64_t
store_setting(struct ledger *l)
{
	static const char *const find_or_add[] = {
		"SELECT id FROM setting WHERE pin_hash = ? AND pin = ? "
		"AND jail = ? AND project IS ? AND all_errors = ? "
		"AND limits = ?",
		"INSERT INTO setting (pin_hash, pin, jail, project, "
		"all_errors, limits) VALUES (?, ?, ?, ?, ?, ?)",
	};
	const struct json *s = l->setting.json, *pin = json_get(s, "pin");
	size_t i;

	for (i = 0; l->setting.id == 0 && i < nitems(find_or_add); i++)
		l->setting.id =
		    sql_number(l, find_or_add[i], "tjttbj", pin_hash(pin), pin,
			json_get(s, "jail"), json_get(s, "project"),
			json_true(json_get(s, "all_errors")),
			json_get(s, "limits"));
	return l->setting.id;
}

int64_t
samples_of(struct ledger *l, int64_t job)
{
	return sql_number(
	    l, "SELECT max(nth) FROM verdict WHERE job = ?", "i", job);
}

/* Is it the last thing that a broker said of this sample? */
static bool
said_already(struct ledger *l, const struct sample *s, int64_t policy,
    const struct verdict *v)
{
	return sql_number(l,
		   "SELECT NOT recheck AND policy = ? AND setting = ? "
		   "AND reasons = ? FROM verdict WHERE job = ? AND nth = ? "
		   "ORDER BY id DESC",
		   "iijii", policy, store_setting(l), v->reasons, s->job,
		   s->nth) != 0;
}

#define INSERT(table)                                                                     \
	"INSERT INTO " table " (job, nth, time, source, recheck, policy, "                \
	"setting, verdict, reasons, ms, problem, axioms, messages, work, details, line) " \
	"VALUES (?, ?, strftime('%s'), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "                 \
	"'{' || ? || '}', ?)"

/*
 * Add the "verdict" of a request, or "hold" it for op_release().  Repeating a
 * run adds nothing but what Lean judged anew: the result says if it did.
 */
bool
store_verdict(struct ledger *l, const struct sample *s,
    const struct json *request, bool hold)
{
	static struct buf details;
	int64_t axioms, messages, policy, problem;
	uint8_t key[DIGEST_SIZE], *work = NULL;
	const char *source;
	struct verdict v;
	struct plan plan;
	bool judged;

	plan_read(&plan, json_get(request, "plan"));
	verdict_read(&v, json_get(request, "verdict"));
	if (v.kind == VERDICT_INVALID)
		fail(l, EXIT_MACHINE, "asked to record what is no verdict");
	judged = plan.work != NULL && !v.cached;
	source = judged ? "lean" : v.cached ? "cache" : "gate";
	policy = store_policy(l, &plan);
	if (!judged && !s->recheck && said_already(l, s, policy, &v))
		return false;
	if (judged && v.kind != VERDICT_ERROR)
		cache_key(l, &plan, work = key);
	problem = store_text(l, v.problem);
	axioms = store_text(l, v.axioms);
	messages = store_text(l, v.messages);
	buf_reset(&details);
	verdict_put_details(&details, &v);
	if (task_has_limits(&plan.task))
		json_add_value(&details, "limits", v.limits);
	sql_number(l, hold ? INSERT("held") : INSERT("verdict"),
	    "iisbiisjjrrrdsj", s->job, s->nth, source, s->recheck, policy,
	    store_setting(l), verdict_name(v.kind), v.reasons, v.ms, problem,
	    axioms, messages, work, details.len > 0 ? details.data : NULL,
	    plan.numbered && !s->recheck ? plan.id : NULL);
	return true;
}

/* {"pin","jail","project","all_errors","limits"}: for the verdicts to come. */
void
op_open(struct ledger *l, const struct json *request, struct buf *reply)
{
	struct setting *s = &l->setting;

	(void)reply;
	if (pin_hash(json_get(request, "pin")) == NULL ||
	    !json_is(json_get(request, "jail"), JSON_STRING) ||
	    !json_is(json_get(request, "limits"), JSON_OBJECT))
		fail(l, EXIT_MACHINE, "opened with no pin, jail or limits");
	if (s->json == NULL)
		schema_add_scratch(l);
	s->id = 0;
	buf_reset(&s->text);
	json_put_raw(&s->text, request);
	s->json = json_parse(&s->doc, s->text.data, s->text.len, 0);
}

/* Adding rows.  All but a verdict is stored once, and found again after. */

#include <string.h>

#include "ledger.h"
#include "proofgate.h"
#include "verdict.h"

#define JOBS_MAX INT32_MAX

static int64_t
store_text(struct ledger *l, const struct json *v)
{
	uint8_t hash[DIGEST_SIZE];
	int64_t id;

	if (v == NULL)
		return 0;
	digest(v->raw, v->len, hash);
	id = sql_number(l, "SELECT id FROM text WHERE hash = ?", "d", hash);
	if (id != 0)
		return id;
	return sql_number(
	    l, "INSERT INTO text (hash, body) VALUES (?, ?)", "dj", hash, v);
}

/* A job less its statement, which a problem's samples share. */
static int64_t
store_candidate(struct ledger *l, const struct json *job)
{
	static struct buf text;
	const struct json *key;

	if (!json_is(job, JSON_OBJECT))
		return 0;
	buf_reset(&text);
	buf_putc(&text, '{');
	JSON_FOREACH_MEMBER(key, job) {
		if (json_streq(key, "statement"))
			continue;
		if (text.len > 1)
			buf_putc(&text, ',');
		json_put_raw(&text, key);
		buf_putc(&text, ':');
		json_put_raw(&text, key + 1);
	}
	buf_putc(&text, '}');
	if (text.failed)
		fail_memory(l);
	return store_text(l,
	    &(struct json){ .raw = buf_str(&text), .len = (unsigned)text.len });
}

static int64_t
store_job(struct ledger *l, const struct json *line)
{
	static const char *const find_or_add[] = {
		"SELECT id FROM job WHERE candidate IS ? AND statement IS ? "
		"AND meta IS ? AND name = ? AND problem_id IS ? "
		"AND self_stated = ?",
		"INSERT INTO job (candidate, statement, meta, name, "
		"problem_id, self_stated) VALUES (?, ?, ?, ?, ?, ?)",
	};
	const struct json *job = json_get(line, "job");
	int64_t candidate, id = 0, meta, statement;
	size_t i;

	statement = store_text(l, json_get(job, "statement"));
	candidate = store_candidate(l, job);
	meta = store_text(l, json_get(line, "meta"));
	for (i = 0; id == 0 && i < nitems(find_or_add); i++)
		id = sql_number(l, find_or_add[i], "rrrjjb", candidate,
		    statement, meta, json_get(line, "id"),
		    json_get(line, "problem_id"),
		    json_true(json_get(line, "self_stated")));
	return id;
}

/* Broker's own verdict on a line that is no plan names no policy. */
static int64_t
store_policy(struct ledger *l, const struct json *line)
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
		id = sql_number(l, find_or_add[i], "ttt",
		    json_get(line, "policy"), json_get(line, "policy_hash"),
		    json_get(line, "policy_path"));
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
		l->setting.id = sql_number(l, find_or_add[i], "tjttbj",
		    json_get(pin, "hash"), pin, json_get(s, "jail"),
		    json_get(s, "project"),
		    json_true(json_get(s, "all_errors")),
		    json_get(s, "limits"));
	return l->setting.id;
}

/*
 * Samples that are alike in everything, their ids too, are numbered as they
 * come.  Each then counts, and the same input gets the same numbers again.
 */
static int64_t
next_sample(struct ledger *l, int64_t job)
{
	size_t need = (size_t)(job + 1) * sizeof(uint32_t);
	char *room;

	if (job < 0 || job > JOBS_MAX) {
		fail_damaged(l, "a job's number is out of range");
		return 0;
	}
	if (need > l->seen.len) {
		if ((room = buf_reserve(&l->seen, need - l->seen.len)) ==
		    NULL) {
			fail_memory(l);
			return 0;
		}
		memset(room, 0, need - l->seen.len);
		buf_commit(&l->seen, need - l->seen.len);
	}
	return ++((uint32_t *)l->seen.data)[job];
}

/* Is it the last thing that a broker said of this sample? */
static bool
said_already(struct ledger *l, const struct sample *s, int64_t policy,
    const struct json *v)
{
	return sql_number(l,
		   "SELECT NOT recheck AND policy = ? AND setting = ? "
		   "AND reasons = ? FROM verdict WHERE job = ? AND nth = ? "
		   "ORDER BY id DESC",
		   "iijii", policy, store_setting(l), json_get(v, "reasons"),
		   s->job, s->nth) != 0;
}

#define INSERT(table)                                                      \
	"INSERT INTO " table " (job, nth, time, source, recheck, policy, " \
	"setting, verdict, reasons, ms, problem, axioms, messages, work) " \
	"VALUES (?, ?, strftime('%s'), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"

/*
 * Add the "verdict" of a request, or "hold" it for op_release().  Repeating a
 * run adds nothing but what Lean judged anew.
 */
void
store_verdict(struct ledger *l, const struct sample *s,
    const struct json *request, bool hold)
{
	const struct json *line = json_get(request, "plan");
	const struct json *v = json_get(request, "verdict");
	const char *source = json_get(line, "plan") != NULL ? "lean" : "gate";
	enum verdict verdict = verdict_check(v);
	int64_t axioms, messages, policy, problem;
	uint8_t key[DIGEST_SIZE], *work = NULL;
	bool judged;

	if (verdict == VERDICT_INVALID)
		fail(l, EXIT_MACHINE, "asked to record what is no verdict");
	if (json_true(json_get(v, "cached")))
		source = "cache";
	judged = strcmp(source, "lean") == 0;
	policy = store_policy(l, line);
	if (!judged && !s->recheck && said_already(l, s, policy, v))
		return;
	if (judged && verdict != VERDICT_ERROR)
		cache_key(l, line, work = key);
	problem = store_text(l, json_get(v, "problem"));
	axioms = store_text(l, json_get(v, "axioms"));
	messages = store_text(l, json_get(v, "messages"));
	sql_number(l, hold ? INSERT("held") : INSERT("verdict"),
	    "iisbiisjjrrrd", s->job, s->nth, source, s->recheck, policy,
	    store_setting(l), verdict_name(verdict), json_get(v, "reasons"),
	    json_get(v, "ms"), problem, axioms, messages, work);
}

/* {"pin","jail","project","all_errors","limits"}: for the verdicts to come. */
void
op_open(struct ledger *l, const struct json *request, struct buf *reply)
{
	struct setting *s = &l->setting;

	(void)reply;
	if (!json_is(json_get(json_get(request, "pin"), "hash"), JSON_STRING) ||
	    !json_is(json_get(request, "jail"), JSON_STRING) ||
	    !json_is(json_get(request, "limits"), JSON_OBJECT))
		fail(l, EXIT_MACHINE, "opened with no pin, jail or limits");
	s->id = 0;
	buf_reset(&s->text);
	json_put_raw(&s->text, request);
	if ((s->json = json_parse(&s->doc, s->text.data, s->text.len, 0)) ==
	    NULL)
		fail_memory(l);
}

/* {"plan":LINE,"verdict":VERDICT} */
void
op_record(struct ledger *l, const struct json *request, struct buf *reply)
{
	const struct json *line = json_get(request, "plan");
	struct sample s = { 0 };

	(void)reply;
	if (json_get(line, "id") == NULL)
		line = json_get(request, "verdict");
	if (json_get(line, "id") == NULL)
		fail(l, EXIT_MACHINE, "asked to record a job with no id");
	s.job = store_job(l, line);
	s.nth = next_sample(l, s.job);
	store_verdict(l, &s, request, false);
}

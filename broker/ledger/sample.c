/*
 * Which sample a verdict is of.  A sample is a job, and its number among those
 * that are alike in everything.  Each run counts those for itself, so a run
 * that is repeated, in any order, comes to the same samples again.
 */

#include "ledger.h"

#define SUBMITTED_MAX 1000000 /* jobs of a service that are remembered */

/* clang-format off */
#define ALIKE \
	"candidate IS ?1 AND statement IS ?2 AND meta IS ?3 " \
	"AND problem_id IS ?4 AND self_stated = ?5 AND run IS ?6"

static const char find_named[] =
	"SELECT id FROM job WHERE " ALIKE " AND name = ?7 "
	"AND numbered IS NOT 1";

static const char find_numbered[] =
	"SELECT id FROM job WHERE " ALIKE " AND ?7 NOT NULL AND numbered = 1";

/*
 * Version 1 took a line's number for an id.  Any such job will do that still
 * has a sample which the run of client ?8 has not come to.
 */
static const char find_old[] =
	"SELECT id FROM job j WHERE " ALIKE " AND numbered IS NULL "
	"AND name NOT LIKE '\"%' "
	"AND (SELECT max(nth) FROM verdict WHERE job = j.id) > "
	"(SELECT total(samples) FROM seen "
	"WHERE client = ?8 AND submission = '' AND job = j.id) "
	"ORDER BY name != ?7, id";

static const char add_job[] =
	"INSERT INTO job (candidate, statement, meta, problem_id, self_stated, "
	"run, name, numbered) VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
/* clang-format on */

struct texts {
	int64_t candidate, statement, meta;
};

/* A value in the one spelling that is stored, whatever last saved its file. */
struct spelling {
	struct buf text;
	struct json value;
};

static const struct json *
respell(struct spelling *s, const struct json *v)
{
	if (v == NULL)
		return NULL;
	buf_reset(&s->text);
	json_respell(v, &s->text);
	if (s->text.len == v->len)
		return v;
	s->value =
	    (struct json){ .raw = s->text.data, .len = (unsigned)s->text.len };
	return &s->value;
}

/* Version 1 kept it as it came. */
static int64_t
store_part(struct ledger *l, const struct json *v)
{
	static struct spelling spelling;
	const struct json *plain = respell(&spelling, v);
	uint8_t hash[DIGEST_SIZE];
	int64_t id = plain != v ? find_text(l, v, hash) : 0;

	return id != 0 ? id : store_text(l, plain);
}

/* A job less its statement, which a problem's samples share. */
static int64_t
store_candidate(struct ledger *l, const struct json *job)
{
	static struct buf text;
	const struct json *key;

	if (job == NULL)
		return 0;
	buf_reset(&text);
	buf_putc(&text, '{');
	JSON_FOREACH_MEMBER(key, job) {
		if (json_streq(key, "statement"))
			continue;
		json_put_comma(&text);
		json_put_raw(&text, key);
		buf_putc(&text, ':');
		json_put_raw(&text, key + 1);
	}
	buf_putc(&text, '}');
	return store_part(l,
	    &(struct json){ .raw = buf_str(&text), .len = (unsigned)text.len });
}

/* "last" is for a query that has an eighth parameter, or else -1. */
static int64_t
ask(struct ledger *l, const char *sql, const struct texts *t,
    const struct plan *p, int64_t last)
{
	return sql_number(l, sql, last == -1 ? "rrrjbtj" : "rrrjbtji",
	    t->candidate, t->statement, t->meta, p->problem_id, p->self_stated,
	    p->run, p->id, last);
}

/*
 * Is it a new sample, whatever came before?  A service sees no run whole, so
 * there only an id can show that a job has been sent again.
 */
static bool
is_fresh(const struct plan *p)
{
	return p->fresh || (p->submission != NULL && p->numbered);
}

static int64_t
find_job(struct ledger *l, const struct texts *t, const struct plan *p,
    int64_t client)
{
	int64_t id = 0;

	if (!p->numbered)
		return ask(l, find_named, t, p, -1);
	if (!is_fresh(p))
		id = ask(l, find_old, t, p, client);
	return id != 0 ? id : ask(l, find_numbered, t, p, -1);
}

static int64_t
store_job(struct ledger *l, const struct plan *p, int64_t client)
{
	static struct spelling name, problem_id;
	struct plan plain = *p;
	struct texts t;
	int64_t id;

	t.statement = store_part(l, json_get(p->job, "statement"));
	t.candidate = store_candidate(l, p->job);
	t.meta = store_part(l, p->meta);
	plain.id = respell(&name, p->id);
	plain.problem_id = respell(&problem_id, p->problem_id);
	id = find_job(l, &t, p, client);
	if (id == 0 && (plain.id != p->id || plain.problem_id != p->problem_id))
		id = find_job(l, &t, &plain, client);
	return id != 0 ? id : ask(l, add_job, &t, &plain, p->numbered);
}

/* How often has this run, or this submission to it, given the job? */
static int64_t
count_again(struct ledger *l, const struct plan *p, int64_t client, int64_t job)
{
	int64_t row, samples;

	samples = 1 +
	    sql_number(l,
		"SELECT samples FROM seen WHERE client = ? "
		"AND submission = coalesce(?, '') AND job = ?",
		"iji", client, p->submission, job);
	row = sql_number(l,
	    "INSERT OR REPLACE INTO seen VALUES (?, coalesce(?, ''), ?, ?)",
	    "ijii", client, p->submission, job, samples);
	if (row > SUBMITTED_MAX)
		sql_number(l,
		    "DELETE FROM seen WHERE rowid = ? AND submission != ''",
		    "i", row - SUBMITTED_MAX);
	return samples;
}

/* A job that another submission had is marked, so that tally can warn. */
static int64_t
number_sample(
    struct ledger *l, const struct plan *p, int64_t client, int64_t job)
{
	int64_t given = p->fresh ? 0 : count_again(l, p, client, job);

	if (p->submission != NULL && given == 1 && samples_of(l, job) > 0)
		sql_number(l,
		    "UPDATE job SET resent = 1 WHERE id = ? AND resent IS NULL",
		    "i", job);
	return is_fresh(p) ? samples_of(l, job) + 1 : given;
}

/* {"client":N,"idle":BOOL,"plan":LINE,"verdict":VERDICT} */
void
op_record(struct ledger *l, const struct json *request, struct buf *reply)
{
	struct sample s = { 0 };
	struct plan plan;
	int64_t client = client_of(request);
	bool stored;

	(void)reply;
	plan_read(&plan, json_get(request, "plan"));
	if (plan.id == NULL)
		fail(l, EXIT_MACHINE, "asked to record a job with no id");
	s.job = store_job(l, &plan, client);
	s.nth = number_sample(l, &plan, client, s.job);
	stored = store_verdict(l, &s, request, false);
	if (!plan.fresh && plan.submission == NULL)
		run_advance(l, client, stored ? &s : NULL,
		    json_true(json_get(request, "idle")));
}

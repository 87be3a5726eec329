/*
 * Runs.  Each client of a broker is one, from "begin" to "end".
 *
 * While it goes on, a run is taken to repeat whatever equal samples the ledger
 * has.  Only at its end can it be compared with the others.  If it repeats none
 * of them, its samples are its own, and those that it lacks are added.
 *
 * The table "share" has a finished run's claim to so many samples of each job,
 * and for an unfinished run the samples that it stored and no later run has
 * given again.  A run that changes nothing leaves no row.
 */

#include "ledger.h"

struct run {
	int64_t client;
	int64_t id;    /* 0 until it has a row */
	int64_t since; /* the latest change to any run when it began */
};

/* The samples of two runs, over the problems that both have. */
struct overlap {
	int64_t run, both, theirs, ours;
};

/* clang-format off */
/* A whole run has given these, so unfinished ones no longer answer for them. */
static const char resume[] =
	"DELETE FROM share "
	"WHERE run IN (SELECT id FROM run WHERE state != 'finished') "
	"AND samples <= (SELECT samples FROM seen "
	"WHERE client = ? AND submission = '' AND job = share.job)";

/* A job with a run's name needs no comparing: the name says whose it is. */
static const char gather[] =
	"INSERT INTO ending SELECT job, " PROBLEM_SQL("j") ", samples "
	"FROM seen CROSS JOIN job j ON j.id = job "
	"WHERE client = ? AND submission = '' AND j.run IS NULL";

/* Only a run that had finished when this one began can be repeated by it. */
static const char compare[] =
	"SELECT run, sum(both), sum(theirs), sum(ours) FROM ("
	"SELECT run, sum(min(s.samples, coalesce(e.samples, 0))) AS both, "
	"sum(s.samples) AS theirs, p.samples AS ours "
	"FROM (SELECT problem, sum(samples) AS samples FROM ending "
	"WHERE problem >= 0 GROUP BY problem) p "
	"CROSS JOIN share s ON s.problem = p.problem "
	"LEFT JOIN ending e ON e.job = s.job GROUP BY run, s.problem) "
	"JOIN run r ON r.id = run WHERE state = 'finished' AND changed <= ? "
	"GROUP BY run HAVING sum(both) > 0";

/*
 * The largest claim to each job, and their sum.  A job with an id of the user's
 * is left out: that is one sample, in however many runs it comes.
 */
static const char claimed[] =
	"SELECT e.job, max(s.samples), sum(s.samples) FROM ending e "
	"CROSS JOIN job j ON j.id = e.job "
	"CROSS JOIN share s ON s.problem = e.problem AND s.job = e.job "
	"CROSS JOIN run r ON r.id = s.run "
	"WHERE j.numbered AND state = 'finished' GROUP BY e.job";

#define LATEST(nth) \
	"(SELECT max(id) FROM verdict WHERE job = ?1 AND nth = " nth ")"

/* Give sample ?2 of job ?1 the verdict of its first, unless it has that. */
static const char copy_verdict[] =
	"INSERT INTO verdict (job, nth, time, source, recheck, policy, setting, "
	"verdict, reasons, ms, problem, axioms, messages, details, line) "
	"SELECT job, ?2, strftime('%s'), replace(source, 'lean', 'cache'), "
	"recheck, policy, setting, verdict, reasons, ms, problem, axioms, "
	"messages, details, " LINE_SQL("v") " FROM verdict v "
	"WHERE id = " LATEST("1") " AND NOT EXISTS (SELECT 1 FROM verdict had "
	"WHERE id = " LATEST("?2") " AND policy = v.policy "
	"AND setting = v.setting AND reasons = v.reasons)";
/* clang-format on */

int64_t
client_of(const struct json *request)
{
	return json_number(json_get(request, "client"), 0, INT64_MAX, 0);
}

/* False if the client never began one. */
static bool
find_run(struct ledger *l, int64_t client, struct run *r)
{
	sqlite3_stmt *q = sql_query(
	    l, "SELECT run, since FROM client WHERE id = ?", "i", client);

	if (!sql_row(l, q))
		return false;
	*r = (struct run){ client, sqlite3_column_int64(q, 0),
		sqlite3_column_int64(q, 1) };
	sqlite3_reset(q);
	return true;
}

static void
enter(struct ledger *l, struct run *r)
{
	if (r->id != 0)
		return;
	r->id = sql_number(l,
	    "INSERT INTO run VALUES (NULL, strftime('%s'), 'working', 0)", "");
	sql_number(l, "UPDATE client SET run = ? WHERE id = ?", "ii", r->id,
	    r->client);
}

static void
set_state(struct ledger *l, const struct run *r, const char *state)
{
	if (r->id != 0)
		sql_number(l,
		    "UPDATE run SET state = ?, "
		    "changed = (SELECT max(changed) + 1 FROM run) WHERE id = ?",
		    "si", state, r->id);
}

/* {"client":N} */
void
op_begin(struct ledger *l, const struct json *request, struct buf *reply)
{
	(void)reply;
	sql_number(l,
	    "INSERT OR REPLACE INTO client "
	    "SELECT ?, NULL, max(changed) FROM run",
	    "i", client_of(request));
}

/* A client's job has its verdict.  "stored" is NULL if that added no row. */
void
run_advance(
    struct ledger *l, int64_t client, const struct sample *stored, bool idle)
{
	struct run r;

	if (!find_run(l, client, &r))
		return;
	if (stored != NULL) {
		enter(l, &r);
		/* clang-format off */
		sql_number(l, "INSERT OR REPLACE INTO share SELECT "
		    PROBLEM_SQL("job") ", id, ?, ? FROM job WHERE id = ?",
		    "iii", r.id, stored->nth, stored->job);
		/* clang-format on */
	}
	set_state(l, &r, idle ? "idle" : "working");
}

/*
 * Does the run that is ending take the place of an earlier one?  It does if it
 * has all of that one's samples, or the very same for every problem that both
 * have, as when a problem was mended or the shards were dealt anew.
 */
static bool
replaces(struct ledger *l, const struct overlap *o)
{
	return (o->both == o->theirs && o->both == o->ours) ||
	    o->both ==
	    sql_number(l,
		"SELECT sum(samples) FROM share WHERE run = ? AND problem >= 0",
		"i", o->run);
}

/* Has it anything that no one earlier run had?  Then it makes its claim. */
static void
claim(struct ledger *l, struct run *r)
{
	struct buf others = { 0 };
	struct overlap o;
	sqlite3_stmt *q;
	size_t i;
	int64_t all = sql_number(
	    l, "SELECT sum(samples) FROM ending WHERE problem >= 0", "");
	bool repeats = all == 0;

	for (q = sql_query(l, compare, "i", r->since); sql_row(l, q);) {
		o = (struct overlap){ sqlite3_column_int64(q, 0),
			sqlite3_column_int64(q, 1), sqlite3_column_int64(q, 2),
			sqlite3_column_int64(q, 3) };
		repeats |= o.both == all;
		buf_add(&others, &o, sizeof(o));
	}
	for (i = 0; !repeats && i < COUNT(others, struct overlap); i++)
		if (replaces(l, &ITEMS(others, struct overlap)[i]))
			sql_number(l,
			    "DELETE FROM share WHERE run = ? "
			    "AND job IN (SELECT job FROM ending)",
			    "i", ITEMS(others, struct overlap)[i].run);
	buf_free(&others);
	if (repeats)
		return;
	enter(l, r);
	sql_number(l,
	    "INSERT OR REPLACE INTO share "
	    "SELECT problem, job, ?, samples FROM ending",
	    "i", r->id);
}

/*
 * Give each job as many samples as the finished runs claim between them.  No
 * run comes to those past the largest claim, even if it is judged anew, so they
 * follow the first.
 */
static void
meet_claims(struct ledger *l)
{
	sqlite3_stmt *q = sql_query(l, claimed, "");
	int64_t job, nth;

	while (sql_row(l, q)) {
		job = sqlite3_column_int64(q, 0);
		for (nth = sqlite3_column_int64(q, 1) + 1;
		     nth <= sqlite3_column_int64(q, 2) && l->status == 0; nth++)
			sql_number(l, copy_verdict, "ii", job, nth);
	}
}

static void
finish(struct ledger *l, struct run *r)
{
	sql_number(l, resume, "i", r->client);
	sql_number(l, gather, "i", r->client);
	claim(l, r);
	set_state(l, r, "finished");
	meet_claims(l);
	sql_number(l, "DELETE FROM ending", "");
}

/* {"client":N,"finished":BOOL} */
void
op_end(struct ledger *l, const struct json *request, struct buf *reply)
{
	struct run r;
	int64_t client = client_of(request);

	(void)reply;
	if (json_true(json_get(request, "finished")) && find_run(l, client, &r))
		finish(l, &r);
	sql_number(l, "DELETE FROM seen WHERE client = ?", "i", client);
	sql_number(l, "DELETE FROM client WHERE id = ?", "i", client);
}

/*
 * What reverify asks.  A job is checked again once for each policy, project and
 * set of Lean's options that a broker judged it under; a request may replace
 * any of them.
 */

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "ledger.h"

#define SURVEY_JOBS 1000

#define OPTIONS PIN_OPTIONS_SQL("pin")

/* What is known of a job under one policy and project. */
struct past {
	int64_t last;	 /* the verdict to compare with */
	int64_t checked; /* the latest that did not come from the cache */
	bool accepted;	 /* when it was last decided */
	struct buf pin;
};

static int64_t
integer(struct ledger *l, const struct json *request, const char *name)
{
	long long n =
	    json_number(json_get(request, name), 0, INT64_MAX / 2, -1);

	if (n == -1)
		fail(l, EXIT_MACHINE, "a request lacks \"%s\"", name);
	return n;
}

/*
 * Under a policy or project that is new to the job, its nearest record
 * stands in.  A fault of the machine says nothing, unless nothing else does.
 */
static void
recall(struct ledger *l, int64_t job, const char *policy, const char *project,
    const char *options, struct past *p)
{
	sqlite3_stmt *q;
	bool decided = false;
	int nearest = 0;

	q = sql_query(l,
	    "SELECT 8 * (reasons != '[\"infrastructure\"]') + "
	    "4 * (coalesce(path, name) = ?) + "
	    "2 * (coalesce(project, '') = ?) + (" OPTIONS " = ?), "
	    "v.id, source != 'cache', verdict, pin_hash FROM verdict v "
	    "JOIN policy p ON p.id = v.policy "
	    "JOIN setting s ON s.id = v.setting "
	    "WHERE job = ? ORDER BY 1 DESC, 2 DESC",
	    "sssi", policy, project, options, job);
	p->last = p->checked = 0;
	p->accepted = false;
	buf_reset(&p->pin);
	while ((p->checked == 0 || !decided) && sql_row(l, q)) {
		if (p->last == 0) {
			nearest = sqlite3_column_int(q, 0);
			p->last = sqlite3_column_int64(q, 1);
			buf_puts(&p->pin, sql_text(q, 4));
		} else if (sqlite3_column_int(q, 0) != nearest)
			break;
		if (p->checked == 0 && sqlite3_column_int(q, 2))
			p->checked = sqlite3_column_int64(q, 1);
		if (!decided) {
			p->accepted = sql_kind(q, 3) == VERDICT_ACCEPT;
			decided =
			    p->accepted || sql_kind(q, 3) == VERDICT_REJECT;
		}
	}
	if (p->checked == 0)
		p->checked = p->last;
}

/*
 * {}: try to be the only reverify on this ledger, until we exit.  The lock is
 * on the first byte, far from those that SQLite uses.
 */
void
op_lock(struct ledger *l, const struct json *request, struct buf *reply)
{
	struct flock lock = { .l_type = F_WRLCK, .l_len = 1 };

	(void)request;
	l->locked = fcntl(l->fd, F_OFD_SETLK, &lock) == 0;
	if (!l->locked && errno != EAGAIN && errno != EACCES)
		fail(l, EXIT_MACHINE, "cannot lock it: %s", strerror(errno));
	json_add_bool(reply, "locked", l->locked);
	if (l->locked)
		sql_script(l,
		    "CREATE TEMP TABLE IF NOT EXISTS held AS "
		    "SELECT * FROM verdict LIMIT 0");
}

/*
 * {"after":JOB,"policy"?,"project"?,"options"?,"checkers"?}: the checks due for
 * the next stretch of jobs, and where to go on from, or 0.  No project is "".
 */
void
op_survey(struct ledger *l, const struct json *request, struct buf *reply)
{
	static struct past past;
	sqlite3_stmt *q;
	int64_t after = integer(l, request, "after"), job;
	int64_t end = after + SURVEY_JOBS;

	q = sql_query(l,
	    "SELECT DISTINCT job, coalesce(?, path, p.name), "
	    "coalesce(?, project, ''), self_stated, "
	    "coalesce(?, " OPTIONS ") FROM verdict v "
	    "JOIN job j ON j.id = v.job JOIN policy p ON p.id = v.policy "
	    "JOIN setting s ON s.id = v.setting WHERE job > ? AND job <= ? "
	    "AND NOT recheck AND candidate IS NOT NULL AND p.name != ''",
	    "tttii", json_get(request, "policy"), json_get(request, "project"),
	    json_get(request, "options"), after, end);
	buf_puts(reply, ",\"checks\":[");
	while (sql_row(l, q)) {
		job = sqlite3_column_int64(q, 0);
		recall(l, job, sql_text(q, 1), sql_text(q, 2), sql_text(q, 4),
		    &past);
		json_open(reply, NULL, '{');
		json_add_number(reply, "job", job);
		json_add_bool(reply, "self_stated", sqlite3_column_int(q, 3));
		json_add_number(reply, "last", past.last);
		json_add_number(reply, "checked", past.checked);
		json_add_bool(reply, "accepted", past.accepted);
		json_add_string(reply, "policy", sql_text(q, 1));
		json_add_string(reply, "project", sql_text(q, 2));
		json_add_string(reply, "options", sql_text(q, 4));
		json_add_string(reply, "pin", buf_str(&past.pin));
		if (json_true(json_get(request, "checkers")))
			put_checkers(l, reply, job);
		buf_putc(reply, '}');
	}
	if (sql_number(l, "SELECT 1 FROM job WHERE id > ?", "i", end) == 0)
		end = 0;
	buf_printf(reply, "],\"next\":%lld", (long long)end);
}

/* {"verdict":ID}: that verdict in brief, and the text of its job. */
void
op_fetch(struct ledger *l, const struct json *request, struct buf *reply)
{
	sqlite3_stmt *q;

	q = sql_query(l,
	    "SELECT job, j.name, problem_id, verdict, reasons, pin, p.name "
	    "FROM verdict v JOIN job j ON j.id = v.job "
	    "JOIN policy p ON p.id = v.policy "
	    "JOIN setting s ON s.id = v.setting WHERE v.id = ?",
	    "i", integer(l, request, "verdict"));
	if (!sql_row(l, q)) {
		fail_damaged(l, "rows are missing");
		return;
	}
	buf_puts(reply, ",\"was\":{");
	put_column(reply, "id", q, 1);
	put_column(reply, "problem_id", q, 2);
	json_add_string(reply, "verdict", sql_text(q, 3));
	put_column(reply, "reasons", q, 4);
	put_column(reply, "pin", q, 5);
	json_add_string(reply, "policy", sql_text(q, 6));
	buf_puts(reply, "},\"job\":{");
	put_job_text(l, reply, sqlite3_column_int64(q, 0));
	buf_putc(reply, '}');
}

/*
 * {"job":JOB,"hold":BOOL,"plan":LINE,"verdict":VERDICT}: a new verdict for
 * every sample of the job.
 */
void
op_recheck(struct ledger *l, const struct json *request, struct buf *reply)
{
	struct sample s = { .job = integer(l, request, "job"),
		.recheck = true };
	int64_t samples;

	(void)reply;
	if (!l->locked)
		fail(l, EXIT_MACHINE, "a recheck came without the lock");
	samples = samples_of(l, s.job);
	for (s.nth = 1; s.nth <= samples && l->status == 0; s.nth++)
		store_verdict(
		    l, &s, request, json_true(json_get(request, "hold")));
}

/* {}: add the verdicts that were held.  Without this they are forgotten. */
void
op_release(struct ledger *l, const struct json *request, struct buf *reply)
{
	(void)request;
	(void)reply;
	if (l->locked)
		sql_script(l,
		    "INSERT INTO verdict SELECT * FROM held; DELETE FROM held");
}

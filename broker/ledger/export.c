/* A ledger as JSON Lines. */

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "ledger.h"

/* So much is read under one lock, which is let go before any is written. */
#define STRETCH_ROWS 4096
#define STRETCH_BYTES (4 * MIB)

/* clang-format off */
/* ?4 is the policy and ?5 the start of the pin, or NULL for any. */
#define CHOSEN(v) \
	"(?4 IS NULL OR " v ".policy IN " \
	"(SELECT id FROM policy WHERE name = ?4)) AND " \
	"(?5 IS NULL OR " v ".setting IN " \
	"(SELECT id FROM setting WHERE instr(pin_hash, lower(?5)) = 1))"

/* The state of runs changes in place, so a reader keeps what it first saw. */
static const char note_unfinished[] =
	"CREATE TEMP TABLE unfinished (job INTEGER PRIMARY KEY, state, samples);"
	"INSERT INTO unfinished SELECT job, max(state), max(samples) FROM run r "
	"CROSS JOIN share s ON s.run = r.id WHERE state != 'finished' "
	"GROUP BY job";

/* Rows after ?1, up to ?2, as they stood at ?3; with all their bulk if ?6. */
static const char rows[] =
	"SELECT v.id, v.job, EXISTS (SELECT 1 FROM verdict n "
	"WHERE n.job = v.job AND n.nth = v.nth AND n.id > v.id "
	"AND n.id <= ?3 AND " CHOSEN("n") "), "
	"CASE WHEN numbered THEN coalesce(" LINE_SQL("v") ", j.name) "
	"ELSE j.name END, problem_id, " TEXT("j.meta") ", self_stated, "
	"verdict, reasons, CASE WHEN ?6 OR instr(reasons, 'compile_error') "
	"THEN " TEXT("v.messages") " END, "
	"CASE WHEN ?6 THEN " TEXT("v.axioms") " END, " TEXT("v.problem") ", "
	"p.name, jail, pin, ms, "
	"CASE WHEN json_type(details, '$.limits') IS NULL THEN limits END, "
	"source = 'cache', recheck, "
	"strftime('%Y-%m-%dT%H:%M:%SZ', time, 'unixepoch'), "
	"CASE WHEN ?6 THEN details ELSE "
	"json_remove(details, '$.sorries', '$.declarations') END, p.hash, "
	"j.run, numbered, CASE WHEN v.nth <= u.samples AND NOT EXISTS "
	"(SELECT 1 FROM verdict n WHERE n.job = v.job AND n.nth = v.nth "
	"AND n.id > v.id AND n.id <= ?3 AND NOT n.recheck) THEN u.state END, "
	"resent OR (SELECT count(*) > 1 FROM share h "
	"CROSS JOIN run r ON r.id = h.run WHERE h.problem = " PROBLEM_SQL("j")
	" AND h.job = j.id AND r.state = 'finished') "
	"FROM verdict v LEFT JOIN job j ON j.id = v.job "
	"LEFT JOIN policy p ON p.id = v.policy "
	"LEFT JOIN setting s ON s.id = v.setting "
	"LEFT JOIN unfinished u ON u.job = v.job "
	"WHERE v.id > ?1 AND v.id <= ?2 AND " CHOSEN("v") " ORDER BY v.id";

/* The last word of each checker on a job. */
static const char checks[] =
	"SELECT checker, confirmed, max(id) FROM confirmation WHERE job = ? "
	"GROUP BY checker";

static const char job_text[] =
	"SELECT " TEXT("job.statement") ", " TEXT("job.candidate") " "
	"FROM job WHERE id = ?";

enum column {
	ROW, JOB, SUPERSEDED, NAME, PROBLEM_ID, META, SELF_STATED, VERDICT,
	REASONS, MESSAGES, AXIOMS, PROBLEM, POLICY, JAIL, PIN, MS, LIMITS,
	CACHED, RECHECK, TIME, DETAILS, POLICY_HASH, RUN, NUMBERED, UNFINISHED,
	OVERLAP
};
/* clang-format on */

/* "figures" is the history less its bulk: all that tally counts. */
static const struct form {
	const char *name;
	bool jobs;
	bool accepts;
	bool messages;
	bool history;
} forms[] = {
	{ "jobs", .jobs = true },
	{ "accepts", .jobs = true, .accepts = true },
	{ "verdicts", .messages = true },
	{ "history", .messages = true, .history = true },
	{ "figures", .history = true },
};

/* A member from a column that holds JSON, unless it is NULL. */
void
put_column(struct buf *b, const char *key, sqlite3_stmt *q, int column)
{
	const char *text = sql_text(q, column);

	if (*text == '\0')
		return;
	json_put_key(b, key);
	buf_puts(b, text);
}

/* The same for one that holds plain text. */
static void
put_name(struct buf *b, const char *key, sqlite3_stmt *q, int column)
{
	if (*sql_text(q, column) != '\0')
		json_add_string(b, key, sql_text(q, column));
}

/* Every member of a column that holds an object. */
void
put_members(struct buf *b, sqlite3_stmt *q, int column)
{
	const char *object = sql_text(q, column);

	if (strlen(object) <= strlen("{}"))
		return;
	json_put_comma(b);
	buf_add(b, object + 1, strlen(object) - 2);
}

/* The members of a job that lexgate gates. */
void
put_job_text(struct ledger *l, struct buf *b, int64_t job)
{
	sqlite3_stmt *q = sql_query(l, job_text, "i", job);

	if (!sql_row(l, q))
		return;
	put_column(b, "statement", q, 0);
	put_members(b, q, 1);
}

/* What lexgate needs, to make the same sample of it again. */
static void
put_sample(struct buf *b, sqlite3_stmt *q)
{
	if (*sql_text(q, RUN) == '\0' && !sqlite3_column_int(q, NUMBERED))
		return;
	json_open(b, "sample", '{');
	put_name(b, "run", q, RUN);
	json_add_flag(b, "numbered", sqlite3_column_int(q, NUMBERED));
	buf_putc(b, '}');
}

static void
put_checks(struct ledger *l, struct buf *b, int64_t job)
{
	sqlite3_stmt *q = sql_query(l, checks, "i", job);

	if (!sql_row(l, q))
		return;
	json_open(b, "confirmations", '[');
	do {
		json_open(b, NULL, '{');
		json_add_string(b, "checker", sql_text(q, 0));
		json_add_bool(b, "confirmed", sqlite3_column_int(q, 1));
		buf_putc(b, '}');
	} while (sql_row(l, q));
	buf_putc(b, ']');
}

static void
put_verdict(struct ledger *l, struct buf *b, sqlite3_stmt *q)
{
	put_name(b, "run", q, RUN);
	verdict_put_kind(b, sql_kind(q, VERDICT));
	put_column(b, "reasons", q, REASONS);
	put_column(b, "messages", q, MESSAGES);
	put_column(b, "axioms", q, AXIOMS);
	put_members(b, q, DETAILS);
	put_column(b, "problem", q, PROBLEM);
	if (*sql_text(q, POLICY) != '\0') {
		json_add_string(b, "policy", sql_text(q, POLICY));
		json_add_string(b, "policy_hash", sql_text(q, POLICY_HASH));
	}
	json_add_string(b, "jail", sql_text(q, JAIL));
	put_column(b, "pin", q, PIN);
	put_column(b, "limits", q, LIMITS);
	put_column(b, "ms", q, MS);
	json_add_flag(b, "cached", sqlite3_column_int(q, CACHED));
	json_add_flag(b, "reverified", sqlite3_column_int(q, RECHECK));
	json_add_flag(b, "superseded", sqlite3_column_int(q, SUPERSEDED));
	put_name(b, "unfinished", q, UNFINISHED);
	if (sqlite3_column_int(q, OVERLAP))
		json_add_string(b, "overlap",
		    sqlite3_column_int(q, NUMBERED) ? "added" : "merged");
	if (sql_kind(q, VERDICT) == VERDICT_ACCEPT)
		put_checks(l, b, sqlite3_column_int64(q, JOB));
	json_add_string(b, "time", sql_text(q, TIME));
}

static void
put_row(struct ledger *l, struct buf *b, const struct form *f, sqlite3_stmt *q)
{
	if ((!f->history && sqlite3_column_int(q, SUPERSEDED)) ||
	    (f->accepts && sql_kind(q, VERDICT) != VERDICT_ACCEPT))
		return;
	if (*sql_text(q, NAME) == '\0' || *sql_text(q, PIN) == '\0')
		fail_damaged(l, "rows are missing");
	buf_putc(b, '{');
	if (!f->jobs)
		buf_printf(b, "\"schema\":%d", SCHEMA);
	put_column(b, "id", q, NAME);
	put_column(b, "problem_id", q, PROBLEM_ID);
	put_column(b, "meta", q, META);
	json_add_flag(b, "self_stated", sqlite3_column_int(q, SELF_STATED));
	if (f->jobs) {
		put_sample(b, q);
		put_job_text(l, b, sqlite3_column_int64(q, JOB));
	} else
		put_verdict(l, b, q);
	buf_puts(b, "}\n");
}

void
export_lines(struct ledger *l, const struct selection *s)
{
	const struct form *f = forms;
	struct buf out = { 0 };
	sqlite3_stmt *q;
	int64_t at = 0, end, last;

	while (strcmp(f->name, s->what) != 0)
		if (++f == forms + nitems(forms)) {
			fail(l, EXIT_USAGE, "it holds no %s", s->what);
			return;
		}
	sql_begin(l, false);
	last = sql_number(l, "SELECT max(id) FROM verdict", "");
	sql_script(l, note_unfinished);
	sql_end(l);
	for (; at < last && l->status == 0; at = end) {
		end = last - at > STRETCH_ROWS ? at + STRETCH_ROWS : last;
		buf_reset(&out);
		sql_begin(l, false);
		q = sql_query(l, rows, "iiissb", at, end, last, s->policy,
		    s->pin, f->messages);
		while (out.len < STRETCH_BYTES && sql_row(l, q))
			put_row(l, &out, f, q);
		if (out.len >= STRETCH_BYTES)
			end = sqlite3_column_int64(q, ROW);
		sql_end(l);
		if (l->status == 0 &&
		    write_all(STDOUT_FILENO, out.data, out.len) == -1)
			fail(l, EXIT_MACHINE, "export: %s", strerror(errno));
	}
	buf_free(&out);
}

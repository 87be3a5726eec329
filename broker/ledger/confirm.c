/* What other kernels have said of accepts; see reverify(1). */

#include "ledger.h"

/* The member "checkers": which have confirmed or refused the job, by pin. */
void
put_checkers(struct ledger *l, struct buf *reply, int64_t job)
{
	sqlite3_stmt *q;

	q = sql_query(l,
	    "SELECT DISTINCT checker_hash, pin_hash FROM confirmation c "
	    "JOIN verdict v ON v.id = c.verdict "
	    "JOIN setting s ON s.id = v.setting WHERE c.job = ?",
	    "i", job);
	json_open(reply, "checkers", '[');
	while (sql_row(l, q)) {
		json_open(reply, NULL, '{');
		json_add_string(reply, "hash", sql_text(q, 0));
		json_add_string(reply, "pin", sql_text(q, 1));
		buf_putc(reply, '}');
	}
	buf_putc(reply, ']');
}

/*
 * {"job":JOB,"pin":HASH,"checker":COMMAND,"hash":HASH,"confirmed":BOOL}: of the
 * job's latest accept under that pin.
 */
void
op_confirm(struct ledger *l, const struct json *request, struct buf *reply)
{
	int64_t job = json_number(json_get(request, "job"), 0, INT64_MAX, 0);
	int64_t accept;

	(void)reply;
	accept = sql_number(l,
	    "SELECT v.id FROM verdict v JOIN setting s ON s.id = v.setting "
	    "WHERE job = ? AND verdict = 'accept' AND pin_hash = ? "
	    "ORDER BY v.id DESC",
	    "it", job, json_get(request, "pin"));
	if (accept == 0)
		fail(l, EXIT_MACHINE, "asked to confirm what is no accept");
	sql_number(l,
	    "INSERT INTO confirmation (job, verdict, time, checker, "
	    "checker_hash, confirmed) VALUES (?, ?, strftime('%s'), ?, ?, ?)",
	    "iittb", job, accept, json_get(request, "checker"),
	    json_get(request, "hash"),
	    json_true(json_get(request, "confirmed")));
}

/*
 * Whether a machine may run a job that the queue has delivered before.
 * JetStream's own count of deliveries is no evidence against a job: it also
 * grows when a server restarts or a machine hands the job back.  Only deaths
 * of machines that had the job are.
 */

#include <inttypes.h>

#include "submit.h"
#include "verdict.h"

/*
 * A job that kills machines takes its neighbours with it.  So before the last
 * death it becomes a suspect, and no machine runs two of those at once.
 */
#define DEATHS_MAX 3
#define BREAKDOWNS_MAX 8

/* The one verdict that no broker writes. */
static void
convict(struct run *r, struct job *j, const struct json *broker)
{
	const struct json *plan;
	struct buf b = { 0 };

	plan = json_parse(&r->doc, j->text.data, j->text.len, 0);
	buf_printf(&b, "{\"schema\":%d,\"id\":", SCHEMA);
	json_put_raw(&b, json_get(plan, "id"));
	json_put_member(&b, plan, "problem_id");
	json_put_member(&b, plan, "meta");
	verdict_put_reason(&b, "crash");
	buf_puts(&b, ",\"messages\":[");
	verdict_put_message(
	    &b, "limit", "three machines in turn died while they had this job");
	buf_putc(&b, ']');
	if (json_true(json_get(plan, "show_code")))
		json_put_member(&b, plan, "code");
	buf_puts(&b, ",\"axioms\":[]");
	json_put_member(&b, plan, "problem");
	json_put_member(&b, plan, "policy");
	json_put_member(&b, broker, "jail");
	json_put_member(&b, broker, "pin");
	json_put_member(&b, broker, "limits");
	buf_puts(&b, ",\"ms\":{\"queue\":0,\"prove\":0,\"judge\":0,\"cpu\":0}");
	json_put_member(&b, plan, "self_stated");
	buf_putc(&b, '}');
	collect_verdict(r, j, &b, NULL);
	buf_free(&b);
}

/* Has its last holder let it go?  If so, enter the reason in its record. */
static bool
is_free(struct run *r, struct job *j, int64_t claimant)
{
	enum fate fate;

	if (j->holder == 0 || j->holder == claimant)
		return true;
	fate = roster_fate(r, j->holder);
	if (fate == PRESENT &&
	    (r->now - j->held < 2 * QUIET || r->now - r->bus.up_since < QUIET))
		return false;
	j->deaths += fate == DEAD && j->judgeable;
	j->breakdowns += fate == BROKEN || (fate == DEAD && !j->judgeable);
	j->holder = 0;
	return true;
}

/* NULL if the machine may have the job, else what it is to do instead. */
static const char *
refusal(struct run *r, struct job *j, const struct letter *l)
{
	int64_t claimant = letter_number(l, "machine");

	if (!is_free(r, j, claimant))
		return "later";
	if (j->breakdowns >= BREAKDOWNS_MAX) {
		halt(EXIT_MACHINE,
		    "line %" PRId64 ": one broker after another has broken "
		    "down; see what relay serve says",
		    j->number);
		return "drop";
	}
	if (j->deaths >= DEATHS_MAX) {
		convict(r, j, json_get(l->head, "broker"));
		return "drop";
	}
	if (j->deaths == DEATHS_MAX - 1 && json_true(json_get(l->head, "busy")))
		return "later";
	j->holder = claimant;
	return NULL;
}

void
claim_answer(struct run *r, const struct letter *l)
{
	struct job *j = window_find(r, letter_number(l, "job"));
	int64_t machine = letter_number(l, "machine");
	int64_t offset = letter_number(l, "offset");
	const char *no = NULL;

	if (machine < 1 || offset < 0)
		return;
	if (j == NULL || (size_t)offset >= j->text.len)
		no = "drop";
	else if (offset == 0)
		no = refusal(r, j, l);
	if (no != NULL)
		buf_printf(bus_compose(&r->bus), "{\"answer\":\"%s\"}", no);
	else {
		j->held = r->now;
		buf_printf(bus_compose(&r->bus),
		    "{\"answer\":\"%s\",\"offset\":%" PRId64 ",\"size\":%zu}",
		    j->deaths == DEATHS_MAX - 1 ? "suspect" : "run", offset,
		    j->text.len);
		bus_enclose(&r->bus, j->text.data + offset,
		    j->text.len - (size_t)offset);
	}
	bus_tell(&r->bus, machine, K_GRANT, l->number);
}

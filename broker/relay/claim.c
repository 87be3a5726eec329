/*
 * Whether a machine may run a job that the queue has delivered before.
 * JetStream's own count of deliveries is no evidence against a job: it also
 * grows when a server restarts or a machine hands the job back.  Only deaths
 * of machines that had the job are.
 */

#include <inttypes.h>

#include "submit.h"

/*
 * A job that kills machines takes its neighbours with it.  So before the last
 * death it becomes a suspect, and no machine runs two of those at once.
 */
#define DEATHS_MAX 3
#define BREAKDOWNS_MAX 8

/* Has its last holder let it go?  If so, enter the reason in its record. */
static bool
is_free(struct run *r, struct submission *j, int64_t claimant)
{
	enum presence presence;

	if (j->holder == 0 || j->holder == claimant)
		return true;
	presence = roster_presence(r, j->holder);
	if (presence == PRESENT &&
	    (r->now - j->held < 2 * QUIET || r->now - r->bus.up_since < QUIET))
		return false;
	j->deaths += presence == DEAD && j->judgeable;
	j->breakdowns +=
	    presence == BROKEN || (presence == DEAD && !j->judgeable);
	j->holder = 0;
	return true;
}

/* NULL if the machine may have the job, else what it is to do instead. */
static const char *
refusal(struct run *r, struct submission *j, const struct letter *l)
{
	int64_t claimant = letter_number(l, "machine");

	if (!is_free(r, j, claimant))
		return "later";
	if (j->breakdowns >= BREAKDOWNS_MAX) {
		stop_once(EXIT_MACHINE,
		    "line %" PRId64 ": one broker after another has broken "
		    "down; see what relay serve says",
		    j->number);
		return "drop";
	}
	if (j->deaths >= DEATHS_MAX) {
		collect_own(r, j, "crash", NULL,
		    "three machines in turn died while they had this job",
		    json_get(l->head, "broker"));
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
	struct submission *j = window_find(r, letter_number(l, "job"));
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

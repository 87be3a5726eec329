/* Leaving nothing of a run on the server.  What this misses expires. */

#include <poll.h>

#include "base/io.h"
#include "submit.h"

/* The sequence of the run's next stored verdict; 0 for none, or no answer. */
static int64_t
next_verdict(struct run *r, int64_t after)
{
	struct pollfd bell = { r->bus.bell, POLLIN, 0 };
	struct letter l;
	int64_t deadline = now_ms() + BEAT;

	feed_find_next(&r->verdicts, after);
	while ((r->now = now_ms()) < deadline)
		if (!bus_take(&r->bus, &l, r->now))
			poll(&bell, 1, (int)(deadline - r->now));
		else if (l.kind == K_LEFTOVER)
			return feed_found(&r->verdicts, &l);
	return 0;
}

/*
 * JetStream acts on acknowledgements in its own time, and forgets those of a
 * consumer that is deleted first.  And a stopped run has verdicts unread.
 */
static void
remove_verdicts(struct run *r)
{
	int64_t deadline = now_ms() + QUIET, sequence = 0;

	while (r->bus.up_since != 0 && now_ms() < deadline &&
	    (sequence = next_verdict(r, sequence)) != 0)
		feed_remove(&r->verdicts, sequence);
}

/* The machines are told first, and remove any verdict that they store later. */
void
withdraw(struct run *r)
{
	const struct submission *j;

	TAILQ_FOREACH(j, &r->window, link)
		if (!j->settled && j->sequence != 0)
			feed_remove(&r->jobs, j->sequence);
	roster_call(r, true);
	remove_verdicts(r);
	feed_delete(&r->verdicts);
	bus_close(&r->bus);
}

/* When each submitter was last heard, so that a dead one wastes little. */

#include "serve.h"

/* A run that is forgotten only has its jobs judged for a while longer. */
static struct submitter {
	int64_t address;
	int64_t heard;
	bool over; /* by its own account */
} runs[1024];

static struct submitter *
find(int64_t address, int64_t now)
{
	struct submitter *oldest = runs, *s;

	for (s = runs; s < runs + nitems(runs); s++) {
		if (s->address == address)
			return s;
		if (s->heard < oldest->heard)
			oldest = s;
	}
	*oldest = (struct submitter){ address, now, false };
	return oldest;
}

void
run_heard(int64_t address, bool over, int64_t now)
{
	struct submitter *s = find(address, now);

	s->heard = now;
	s->over |= over;
}

bool
run_over(int64_t address, int64_t now)
{
	return find(address, now)->over;
}

/* Silence does not count while our own connection was down. */
bool
run_abandoned(int64_t address, const struct machine *m)
{
	const struct submitter *s = find(address, m->now);

	return s->over ||
	    (m->now - s->heard > ABANDONED && m->bus.up_since != 0 &&
		m->now - m->bus.up_since > ABANDONED &&
		!bus_stalled(&m->bus, m->now));
}

/* When each submitter was last heard, so that a dead one wastes little. */

#include "serve.h"

/* A run that is forgotten only has its jobs judged for a while longer. */
static struct run {
	int64_t address;
	int64_t heard;
	bool over; /* by its own account */
} runs[1024];

static struct run *
find(int64_t address, int64_t now)
{
	struct run *oldest = runs, *r;

	for (r = runs; r < runs + nitems(runs); r++) {
		if (r->address == address)
			return r;
		if (r->heard < oldest->heard)
			oldest = r;
	}
	*oldest = (struct run){ address, now, false };
	return oldest;
}

void
run_heard(int64_t address, bool over, int64_t now)
{
	struct run *r = find(address, now);

	r->heard = now;
	r->over |= over;
}

bool
run_over(int64_t address, int64_t now)
{
	return find(address, now)->over;
}

/* Silence counts only while we could have heard. */
bool
run_abandoned(int64_t address, const struct machine *m)
{
	const struct run *r = find(address, m->now);

	return r->over ||
	    (m->now - r->heard > ABANDONED && m->bus.up_since != 0 &&
		m->now - m->bus.up_since > ABANDONED &&
		!bus_stalled(&m->bus, m->now));
}

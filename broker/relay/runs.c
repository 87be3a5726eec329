/* When each submitter was last heard, so that a dead one wastes little. */

#include "serve.h"

/* A run that is forgotten only has its jobs judged for a while longer. */
static struct run {
	int64_t address;
	int64_t heard;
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
	*oldest = (struct run){ address, now };
	return oldest;
}

void
run_heard(int64_t address, int64_t now)
{
	find(address, now)->heard = now;
}

/* Silence counts only while we could have heard. */
bool
run_abandoned(int64_t address, const struct machine *m)
{
	return m->now - find(address, m->now)->heard > ABANDONED &&
	    m->bus.up_since != 0 && m->now - m->bus.up_since > ABANDONED;
}

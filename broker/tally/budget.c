/* What a lower limit on CPU time would have saved, and what it would lose. */

#include <math.h>

#include "tally.h"

static const int limits[TIME_LIMITS] = { 1, 2, 5, 10, 20, 30, 60, 120, 300, 600,
	1200, 1800, 3600 };

/* Take an accept's milliseconds.  Its problem has counted it already. */
void
count_cpu(struct tally *t, struct entry *e, double ms)
{
	size_t i;

	if (isnan(ms))
		ms = 0;
	if (e->problem.accepts == 1 || ms < e->problem.fastest)
		e->problem.fastest = ms;
	for (i = 0; i < TIME_LIMITS && ms > 1000.0 * limits[i]; i++)
		t->slow_accepts[i]++;
}

/* Work out the i-th limit.  False if no job took longer than that. */
bool
saving(const struct tally *t, size_t i, struct saving *s)
{
	const struct buf *times = &t->ms[STAGE_CPU];
	double all = 0, limit, saved = 0;
	size_t n;

	if (i == TIME_LIMITS)
		return false;
	limit = 1000.0 * limits[i];
	for (n = 0; n < COUNT(*times, double); n++) {
		all += ITEMS(*times, double)[n];
		saved += fmax(0, ITEMS(*times, double)[n] - limit);
	}
	if (saved == 0)
		return false;
	*s = (struct saving){ limits[i], saved / 1000, saved / all,
		t->slow_accepts[i], 0 };
	for (n = 0; n < t->all.problems.count; n++)
		s->problems += t->all.problems.list[n]->problem.fastest > limit;
	return true;
}

/* The statistics. */

#include <math.h>

#include "tally.h"

#define Z95 1.959963984540054

const int percentiles[PERCENTILES] = { 50, 90, 99, 100 };

/* Wilson's 95% interval for the mean of "n" values from 0 to 1. */
static void
interval(double sum, double n, double *low, double *high)
{
	double centre = sum + Z95 * Z95 / 2;
	double spread = Z95 * sqrt(sum * (1 - sum / n) + Z95 * Z95 / 4);

	*low = sum == 0 ? 0 : (centre - spread) / (n + Z95 * Z95);
	*high = sum == n ? 1 : (centre + spread) / (n + Z95 * Z95);
}

struct rate
wilson(size_t hits, size_t trials)
{
	struct rate r = { hits, trials, NAN, NAN, NAN };

	if (trials == 0)
		return r;
	r.value = (double)hits / (double)trials;
	interval((double)hits, (double)trials, &r.low, &r.high);
	return r;
}

bool
is_invalid(const struct entry *e)
{
	return e->problem.invalid;
}

bool
is_missing(const struct entry *e)
{
	return e->count == 0;
}

bool
is_solved(const struct entry *e)
{
	return e->problem.accepts > 0;
}

/* Of a group's problem: by this group, and by none of its rivals. */
bool
is_solved_alone(const struct entry *e)
{
	const struct problem *whole = &e->problem.whole->problem;

	return is_solved(e) && whole->triers > 1 && whole->solvers == 1;
}

size_t
count_those(const struct group *g, problem_fn *is)
{
	size_t i, n = 0;

	for (i = 0; i < g->problems.count; i++)
		n += is(g->problems.list[i]);
	return n;
}

/* Among the problems that have any, which must be sorted; at least 1. */
size_t
median_samples(const struct group *g)
{
	size_t n = g->problems.count;

	while (n > 0 && g->problems.list[n - 1]->count == 0)
		n--;
	return n > 0 ? g->problems.list[(n - 1) / 2]->count : 1;
}

/* 1 - C(n - c, k) / C(n, k), as a product that cannot overflow. */
static double
chance(size_t n, size_t c, size_t k)
{
	double none = 1;
	size_t i;

	if (n - c < k)
		return 1;
	for (i = n - c + 1; i <= n; i++)
		none *= 1 - (double)k / (double)i;
	return 1 - none;
}

/*
 * With --problems every problem counts, by the samples that it has if those
 * are fewer than k.  The interval takes each to be solved or not: values in
 * between vary less, so it errs on the wide side.
 */
struct pass
pass_at(const struct tally *t, const struct group *g, size_t k, bool valid_only)
{
	const struct entry *e;
	struct pass p = { 0, NAN, NAN, NAN };
	double sum = 0;
	size_t i;

	for (i = 0; i < g->problems.count; i++) {
		e = g->problems.list[i];
		if ((e->count < k && t->opt.problems == NULL) ||
		    (valid_only && e->problem.invalid))
			continue;
		p.problems++;
		if (e->problem.accepts > 0)
			sum += chance(e->count, e->problem.accepts, k);
	}
	if (p.problems == 0 || (g->partial && !t->opt.partial))
		return p;
	p.value = sum / (double)p.problems;
	interval(sum, (double)p.problems, &p.low, &p.high);
	return p;
}

/* By nearest rank, in a sorted list. */
double
percentile(const struct buf *list, int p)
{
	size_t n = list->len / sizeof(double);

	if (n == 0)
		return NAN;
	return ((const double *)list->data)[(n * (size_t)p + 99) / 100 - 1];
}

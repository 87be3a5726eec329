/* The statistics, and the warnings that go with them. */

#include <math.h>
#include <stdlib.h>

#include "tally.h"

#define Z95 1.959963984540054

const int percentiles[PERCENTILES] = { 50, 90, 99, 100 };

struct rate
wilson(size_t hits, size_t trials)
{
	struct rate r = { hits, trials, NAN, NAN, NAN };
	double centre, n = (double)trials, spread;

	if (trials == 0)
		return r;
	r.value = (double)hits / n;
	centre = (double)hits + Z95 * Z95 / 2;
	spread = Z95 * sqrt((double)hits * (1 - r.value) + Z95 * Z95 / 4);
	r.low = hits == 0 ? 0 : (centre - spread) / (n + Z95 * Z95);
	r.high = hits == trials ? 1 : (centre + spread) / (n + Z95 * Z95);
	return r;
}

size_t
valid_problems(const struct tally *t)
{
	size_t i, n = 0;

	for (i = 0; i < t->problems.count; i++)
		n += !t->problems.list[i]->problem.invalid;
	return n;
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

struct pass
pass_at(const struct tally *t, size_t k, bool valid_only)
{
	const struct entry *e;
	struct pass p = { 0 };
	size_t i;

	for (i = 0; i < t->problems.count; i++) {
		e = t->problems.list[i];
		if (e->count < k || (valid_only && e->problem.invalid))
			continue;
		p.problems++;
		p.value += chance(e->count, e->problem.accepts, k);
	}
	p.value = p.problems > 0 ? p.value / (double)p.problems : NAN;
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

static int
ascending(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

/* Powers of two, and the number of samples that the median problem has. */
static void
choose_ks(struct options *o, const struct table *sorted)
{
	size_t k, median = 1;

	if (sorted->count > 0)
		median = sorted->list[(sorted->count - 1) / 2]->count;
	for (k = 1; k < median; k *= 2)
		o->k[o->ks++] = k;
	o->k[o->ks++] = median;
}

static void
warn_of_mixtures(struct tally *t)
{
	static const char *const plural[FACETS] = { "pins", "policies",
		"budgets", "jail tiers" };
	static const char *const remedy[FACETS] = { "; choose one with --pin",
		"; choose one with --policy", "", "" };
	const struct entry *e;
	size_t i, n;
	int f;

	for (f = 0; f < FACETS; f++)
		if (t->facets[f].count > 1)
			buf_printf(&t->warnings,
			    "mixed %s: the figures come from %zu of them%s\n",
			    plural[f], t->facets[f].count, remedy[f]);
	for (f = FACET_PIN; f <= FACET_POLICY; f++) {
		for (i = n = 0; i < t->superseded[f].count; i++) {
			e = t->superseded[f].list[i];
			if (table_find(&t->facets[f], e->key) == NULL)
				n += e->count;
		}
		if (n > 0)
			buf_printf(&t->warnings,
			    "mixed %s in the history: later verdicts replace "
			    "%zu from other %s%s\n",
			    plural[f], n, plural[f], remedy[f]);
	}
}

static void
warn_of(struct tally *t, size_t n, const char *what)
{
	if (n > 0)
		buf_printf(&t->warnings, "%s: %zu\n", what, n);
}

static void
warn_of_gaps(struct tally *t)
{
	size_t ambiguous = 0, i, unjudged = 0;

	for (i = 0; i < t->problems.count; i++)
		ambiguous += t->problems.list[i]->problem.ambiguous;
	for (i = 0; i < t->labelled_ids.count; i++)
		unjudged += t->labelled_ids.list[i]->count == 0;
	if (t->unreadable > 0)
		buf_printf(&t->warnings,
		    "lines that are no verdict and count nowhere: %zu, "
		    "from %s\n",
		    t->unreadable, buf_str(&t->first_unreadable));
	warn_of(t, t->verdicts[VERDICT_ERROR],
	    "jobs that ended in error, and count as not accepted");
	warn_of(t, t->self_stated,
	    "self-stated jobs, whose statements were checked against nothing");
	warn_of(t, ambiguous, "problem ids that name more than one problem");
	warn_of(t, unjudged, "labelled ids with no verdict");
	if (t->opt.label_files || t->opt.field != NULL || t->labelled > 0)
		warn_of(t, t->total - t->labelled,
		    "verdicts with no label, left out of the matrix");
}

/* Once all is read, make it ready for a report. */
void
conclude(struct tally *t)
{
	int i;

	table_sort(&t->reasons);
	table_sort(&t->problems);
	for (i = 0; i < FACETS; i++)
		table_sort(&t->facets[i]);
	for (i = 0; i < STAGES && t->ms[i].len > 0; i++)
		qsort(t->ms[i].data, t->ms[i].len / sizeof(double),
		    sizeof(double), ascending);
	if (t->opt.ks == 0)
		choose_ks(&t->opt, &t->problems);
	warn_of_mixtures(t);
	warn_of_gaps(t);
}

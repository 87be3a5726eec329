/* Once all is read: sorting, choosing k, and the warnings. */

#include <sys/param.h>

#include <stdlib.h>

#include "tally.h"

static int
ascending(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

/*
 * Powers of two, and the number of samples that the median problem has.  Rival
 * groups are compared at a k that each of them reaches.
 */
static void
choose_ks(struct tally *t)
{
	struct options *o = &t->opt;
	size_t i, k, median = median_samples(&t->all);

	for (i = 0; t->rivals && i < t->groups.count; i++)
		if (t->groups.list[i]->group->total > 0)
			median = MIN(
			    median, median_samples(t->groups.list[i]->group));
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
warn_of_runs(struct tally *t)
{
	size_t i, refusals = 0;

	warn_of(t, t->unfinished,
	    "a run is unfinished; let it end, or run it again; its verdicts");
	warn_of(t, t->abandoned,
	    "a run is unfinished; run it again; jobs that it never judged");
	warn_of(t, t->added,
	    "equal samples from different runs, each counted; if some are "
	    "repeats, give every sample an id of its own");
	warn_of(t, t->merged,
	    "samples with the same id and text in different runs, counted once; "
	    "to count them apart, use lexgate --run");
	if (t->rivals && t->opt.by_default)
		buf_puts(&t->warnings,
		    "several files have the same problems, as two models' would; "
		    "if they are one model's, use --pool\n");
	for (i = 0; i < t->checkers.count; i++)
		refusals += t->checkers.list[i]->refusals;
	warn_of(t, refusals, "accepts that another kernel refused");
}

static void
warn_of_problems(struct tally *t)
{
	warn_of(t, count_those(&t->all, is_missing),
	    "problems with no sample, which count as unsolved");
	warn_of(t, t->uneven, "problems that only some groups have samples of");
	warn_of(t, t->unlisted,
	    "verdicts on problems that --problems lacks, which count nowhere");
}

static void
warn_of_gaps(struct tally *t)
{
	size_t ambiguous = 0, i, unjudged = 0;

	for (i = 0; i < t->all.problems.count; i++)
		ambiguous += t->all.problems.list[i]->problem.ambiguous;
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
		warn_of(t, t->all.total - t->labelled,
		    "verdicts with no label, left out of the matrix");
}

/* Returns 0, or having warned an exit status. */
int
conclude(struct tally *t)
{
	int i, status;

	table_sort(&t->reasons);
	table_sort(&t->lean_errors);
	table_sort(&t->checkers);
	table_sort(&t->runs);
	table_sort(&t->all.problems);
	if ((status = form_groups(t)) != 0)
		return status;
	for (i = 0; i < FACETS; i++)
		table_sort(&t->facets[i]);
	for (i = 0; i < STAGES && t->ms[i].len > 0; i++)
		qsort(t->ms[i].data, t->ms[i].len / sizeof(double),
		    sizeof(double), ascending);
	if (t->opt.ks == 0)
		choose_ks(t);
	warn_of_runs(t);
	warn_of_problems(t);
	warn_of_mixtures(t);
	warn_of_gaps(t);
	return 0;
}

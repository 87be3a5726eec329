/* The report for people.  No name in it is written as it came. */

#include <math.h>
#include <string.h>

#include "base/plain.h"
#include "tally.h"

#define BAR 30	    /* columns for all the jobs */
#define LIST_MAX 40 /* lines in one list */
#define NAME_MAX_BYTES 72

static void
put_key(struct buf *b, const struct entry *e)
{
	size_t quote = e->key[0] == '"';

	plain_put_name(
	    b, e->key + quote, strlen(e->key) - 2 * quote, NAME_MAX_BYTES);
}

/* Has a list gone on long enough, with "left" entries to come?  Then end it. */
static bool
cut(struct buf *b, size_t shown, size_t left)
{
	if (shown == LIST_MAX)
		buf_printf(b, "  and %zu more, which --json lists\n", left);
	return shown == LIST_MAX;
}

static void
put_percent(struct buf *b, double x)
{
	if (isnan(x))
		buf_printf(b, "%8s", "-");
	else
		buf_printf(b, "%7.2f%%", 100 * x);
}

/* The name comes last, where its length can push nothing out of line. */
static void
put_bar(struct buf *b, size_t n, size_t total)
{
	size_t filled = total > 0 ? (n * BAR + total - 1) / total : 0, i;

	buf_printf(b, "%9zu", n);
	put_percent(b, wilson(n, total).value);
	buf_puts(b, "  ");
	for (i = 0; i < BAR; i++)
		buf_putc(b, i < filled ? '#' : ' ');
	buf_puts(b, "  ");
}

static void
put_counts(struct buf *b, const struct tally *t)
{
	const struct table *reasons = &t->reasons;
	enum verdict_kind v;
	size_t i;

	buf_printf(b, "\nVerdicts: %zu", t->total);
	if (t->cached > 0)
		buf_printf(b, ", %zu from the cache", t->cached);
	buf_putc(b, '\n');
	for (v = 0; v < VERDICTS; v++) {
		put_bar(b, t->verdicts[v], t->total);
		buf_printf(b, "%s\n", verdict_name(v));
		if (v == VERDICT_ACCEPT && t->supplied > 0) {
			put_bar(b, t->supplied, t->total);
			buf_puts(b, "  of which, holes supplied\n");
		}
	}
	if (reasons->count > 0)
		buf_puts(b, "\nReasons\n");
	for (i = 0; i < reasons->count && !cut(b, i, reasons->count - i); i++) {
		put_bar(b, reasons->list[i]->count, t->total);
		put_key(b, reasons->list[i]);
		buf_putc(b, '\n');
	}
}

static void
put_rate(struct buf *b, const char *name, struct rate r)
{
	buf_printf(b, "  %-15s", name);
	put_percent(b, r.value);
	if (r.trials > 0)
		buf_printf(b, "  [%.2f%%, %.2f%%]", 100 * r.low, 100 * r.high);
	buf_printf(b, "  %zu of %zu\n", r.hits, r.trials);
}

static void
put_rates(struct buf *b, const struct tally *t)
{
	size_t accepts = t->verdicts[VERDICT_ACCEPT];
	size_t errors = t->verdicts[VERDICT_ERROR];

	buf_puts(b, "\nAccept rate, with its Wilson 95% interval\n");
	put_rate(b, "all jobs", wilson(accepts, t->total));
	if (errors > 0)
		put_rate(
		    b, "without errors", wilson(accepts, t->total - errors));
	if (t->supplied > 0)
		put_rate(b, "unaided", wilson(accepts - t->supplied, t->total));
}

static void
put_passes(struct buf *b, const struct tally *t)
{
	struct pass p;
	size_t i;
	int valid;

	buf_printf(b, "\nProblems: %zu, %zu valid\n%16s%-22s%s\n",
	    t->problems.count, valid_problems(t), "", "all", "valid");
	for (i = 0; i < t->opt.ks; i++) {
		buf_printf(b, "  pass@%-7zu", t->opt.k[i]);
		for (valid = 0; valid <= 1; valid++) {
			p = pass_at(t, t->opt.k[i], valid);
			put_percent(b, p.value);
			buf_printf(b, " of %-*zu", valid ? 0 : 10, p.problems);
		}
		buf_putc(b, '\n');
	}
}

/* The problems are sorted, so those with too few samples come last. */
static void
put_left_out(struct buf *b, const struct tally *t)
{
	struct entry *const *list = t->problems.list;
	size_t first, i, k = 0, left, n = t->problems.count, shown = 0;

	for (i = 0; i < t->opt.ks; i++)
		if (t->opt.k[i] > k)
			k = t->opt.k[i];
	if ((first = pass_at(t, k, false).problems) < n)
		buf_printf(b,
		    "\nFewer than %zu samples, and left out where k is larger\n",
		    k);
	for (i = first; i < n && !cut(b, i - first, n - i); i++) {
		buf_printf(b, "%9zu  ", list[i]->count);
		put_key(b, list[i]);
		buf_putc(b, '\n');
	}
	if ((left = n - valid_problems(t)) > 0)
		buf_puts(b, "\nInvalid problems, and their samples\n");
	for (i = 0; i < n; i++) {
		if (!list[i]->problem.invalid)
			continue;
		if (cut(b, shown++, left--))
			break;
		buf_printf(b, "%9zu  ", list[i]->count);
		put_key(b, list[i]);
		buf_putc(b, '\n');
	}
}

static void
put_latency(struct buf *b, const struct tally *t)
{
	int p, s;

	if (t->ms[0].len == 0)
		return;
	buf_printf(b,
	    "\nLatency in ms; jobs that Lean ran: %zu\n%19s%10s%10s%10s\n",
	    t->ms[0].len / sizeof(double), "p50", "p90", "p99", "max");
	for (s = 0; s < STAGES; s++) {
		buf_printf(b, "  %-7s", stage_names[s]);
		for (p = 0; p < PERCENTILES; p++)
			buf_printf(
			    b, "%10.0f", percentile(&t->ms[s], percentiles[p]));
		buf_putc(b, '\n');
	}
}

static void
put_ids(struct buf *b, const char *title, const struct table *ids)
{
	size_t i;

	if (ids->count > 0)
		buf_printf(b, "\n%s\n", title);
	for (i = 0; i < ids->count && !cut(b, i, ids->count - i); i++) {
		buf_puts(b, "  ");
		put_key(b, ids->list[i]);
		buf_putc(b, '\n');
	}
}

static void
put_confusion(struct buf *b, const struct tally *t)
{
	static const size_t none[VERDICTS];
	enum verdict_kind label, v;

	if (t->labelled == 0)
		return;
	buf_printf(
	    b, "\nConfusion matrix; labelled jobs: %zu\n%20s", t->labelled, "");
	for (v = 0; v < VERDICTS; v++)
		buf_printf(b, "%11s", verdict_name(v));
	for (label = 0; label < VERDICTS; label++) {
		if (label > VERDICT_REJECT &&
		    memcmp(t->matrix[label], none, sizeof(none)) == 0)
			continue;
		buf_printf(b, "\n  expected %-9s", verdict_name(label));
		for (v = 0; v < VERDICTS; v++)
			buf_printf(b, "%11zu", t->matrix[label][v]);
	}
	buf_putc(b, '\n');
	put_ids(b, "Accepted against the label", &t->false_accepts);
	put_ids(b, "Labelled accept, and not accepted", &t->missed_accepts);
}

static void
put_facet(struct buf *b, enum facet f, const struct entry *e)
{
	static struct json_doc doc;
	const struct json *v =
	    json_parse(&doc, e->key, strlen(e->key), JSON_LAX);

	if (v == NULL || v->type == JSON_NULL)
		buf_puts(b, "not stated");
	else if (v->type != JSON_OBJECT)
		put_key(b, e);
	else if (f == FACET_PIN) {
		plain_put_value(b, pin_hash(v), NAME_MAX_BYTES);
		buf_puts(b, "\n        Lean ");
		plain_put_value(b, pin_lean(v), NAME_MAX_BYTES);
	} else
		limits_describe(b, v, NAME_MAX_BYTES);
}

static void
put_facets(struct buf *b, const struct tally *t)
{
	static const char *const titles[FACETS] = { "Pin", "Policy", "Budget",
		"Jail" };
	const struct table *table;
	enum facet f;
	size_t i;

	for (f = 0; f < FACETS; f++)
		for (i = 0, table = &t->facets[f];
		     i < table->count && !cut(b, i, table->count - i); i++) {
			buf_printf(b, "%-8s", titles[f]);
			put_facet(b, f, table->list[i]);
			if (table->count > 1)
				buf_printf(
				    b, "; jobs: %zu", table->list[i]->count);
			buf_putc(b, '\n');
		}
}

void
report_text(const struct tally *t, struct buf *b)
{
	if (t->total == 0) {
		buf_puts(b, "Verdicts: 0\n");
		return;
	}
	put_facets(b, t);
	put_counts(b, t);
	put_rates(b, t);
	put_passes(b, t);
	put_left_out(b, t);
	put_latency(b, t);
	put_confusion(b, t);
}

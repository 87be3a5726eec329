/* The report for people. */

#include <string.h>

#include "base/plain.h"
#include "tally.h"

#define BAR 30	     /* columns for all the jobs */
#define KINDS_MAX 10 /* of Lean's errors */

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

	buf_printf(b, "\nVerdicts: %zu", t->all.total);
	if (t->cached > 0)
		buf_printf(b, ", %zu from the cache", t->cached);
	buf_putc(b, '\n');
	for (v = 0; v < VERDICTS; v++) {
		put_bar(b, t->verdicts[v], t->all.total);
		buf_printf(b, "%s\n", verdict_name(v));
		if (v == VERDICT_ACCEPT && t->supplied > 0) {
			put_bar(b, t->supplied, t->all.total);
			buf_puts(b, "  of which, holes supplied\n");
		}
	}
	if (reasons->count > 0)
		buf_puts(b, "\nReasons\n");
	for (i = 0; i < reasons->count && !cut(b, i, reasons->count - i); i++) {
		put_bar(b, reasons->list[i]->count, t->all.total);
		put_name(b, reasons->list[i]);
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
	put_rate(b, "all jobs", wilson(accepts, t->all.total));
	if (errors > 0)
		put_rate(b, "without errors",
		    wilson(accepts, t->all.total - errors));
	if (t->supplied > 0)
		put_rate(
		    b, "unaided", wilson(accepts - t->supplied, t->all.total));
}

static void
put_lean_errors(struct buf *b, const struct tally *t)
{
	const struct table *kinds = &t->lean_errors;
	size_t i;

	if (kinds->count > 0)
		buf_puts(b, "\nLean's first error, by its commonest kinds\n");
	for (i = 0; i < kinds->count && i < KINDS_MAX; i++) {
		put_bar(b, kinds->list[i]->count, t->all.total);
		put_name(b, kinds->list[i]);
	}
}

static void
put_checkers(struct buf *b, const struct tally *t)
{
	const struct table *checkers = &t->checkers;
	const struct entry *e;
	size_t i;

	if (checkers->count > 0)
		buf_printf(b, "\nOther kernels, on the accepts\n%11s%9s%11s\n",
		    "confirmed", "refused", "unchecked");
	for (i = 0; i < checkers->count && !cut(b, i, checkers->count - i);
	     i++) {
		e = checkers->list[i];
		buf_printf(b, "%11zu%9zu%11zu  ", e->count - e->refusals,
		    e->refusals, t->all.accepts - e->count);
		put_name(b, e);
	}
}

static void
put_savings(struct buf *b, const struct tally *t)
{
	struct saving s;
	size_t i;

	for (i = 0; saving(t, i, &s); i++) {
		if (i == 0)
			buf_printf(b,
			    "\nWith a lower time limit\n%11s%20s%14s%15s\n",
			    "limit", "CPU saved", "accepts lost",
			    "problems lost");
		buf_printf(b, "%9d s%10.0f s", s.limit, s.cpu);
		put_percent(b, s.share);
		buf_printf(b, "%14zu%15zu\n", s.accepts, s.problems);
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
		put_name(b, ids->list[i]);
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
		put_key(b, e->key, strlen(e->key));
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

static void
put_runs(struct buf *b, const struct tally *t)
{
	size_t i;

	for (i = 0; i < t->runs.count && !cut(b, i, t->runs.count - i); i++) {
		buf_printf(b, "%-8s", "Run");
		put_key(b, t->runs.list[i]->key, strlen(t->runs.list[i]->key));
		buf_printf(b, "; jobs: %zu\n", t->runs.list[i]->count);
	}
	if (t->unfinished + t->abandoned > 0)
		buf_puts(b, "\nUnfinished: these are the verdicts so far\n");
}

void
report_text(const struct tally *t, struct buf *b)
{
	if (t->all.total == 0) {
		buf_puts(b, "Verdicts: 0\n");
		return;
	}
	put_facets(b, t);
	put_runs(b, t);
	put_counts(b, t);
	put_lean_errors(b, t);
	put_rates(b, t);
	put_checkers(b, t);
	put_problems(b, t);
	put_groups(b, t);
	put_latency(b, t);
	put_savings(b, t);
	put_confusion(b, t);
}

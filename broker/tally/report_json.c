/* The report for programs: one object, with nothing cut short. */

#include <math.h>
#include <string.h>

#include "base/plain.h"
#include "tally.h"

static void
put_real(struct buf *b, const char *key, double x)
{
	json_put_key(b, key);
	if (isnan(x))
		buf_puts(b, "null");
	else
		buf_printf(b, "%.15g", x);
}

static void
put_count(struct buf *b, const char *key, size_t n)
{
	json_add_number(b, key, (long long)n);
}

static void
put_counts(struct buf *b, const char *key, const size_t counts[VERDICTS])
{
	enum verdict_kind v;

	json_open(b, key, '{');
	for (v = 0; v < VERDICTS; v++)
		put_count(b, verdict_name(v), counts[v]);
	buf_putc(b, '}');
}

static void
put_reasons(struct buf *b, const struct table *reasons)
{
	size_t i;

	json_open(b, "reasons", '{');
	for (i = 0; i < reasons->count; i++) {
		json_put_comma(b);
		buf_printf(b, "%s:%zu", reasons->list[i]->key,
		    reasons->list[i]->count);
	}
	buf_putc(b, '}');
}

static void
put_rate(struct buf *b, const char *key, struct rate r)
{
	json_open(b, key, '{');
	put_count(b, "accepted", r.hits);
	put_count(b, "of", r.trials);
	put_real(b, "rate", r.value);
	put_real(b, "low", r.low);
	put_real(b, "high", r.high);
	buf_putc(b, '}');
}

static void
put_pass(struct buf *b, const struct tally *t, size_t k)
{
	struct pass all = pass_at(t, k, false), valid = pass_at(t, k, true);
	const struct entry *e;
	size_t i;

	json_put_comma(b);
	buf_printf(b, "{\"k\":%zu", k);
	put_real(b, "all", all.value);
	put_count(b, "all_problems", all.problems);
	put_real(b, "valid", valid.value);
	put_count(b, "valid_problems", valid.problems);
	json_open(b, "too_few", '[');
	for (i = all.problems; i < t->problems.count; i++) {
		e = t->problems.list[i];
		json_put_comma(b);
		buf_printf(
		    b, "{\"problem\":%s,\"samples\":%zu}", e->key, e->count);
	}
	buf_puts(b, "]}");
}

static void
put_problems(struct buf *b, const struct tally *t)
{
	size_t i;

	json_open(b, "problems", '{');
	put_count(b, "all", t->problems.count);
	put_count(b, "valid", valid_problems(t));
	json_open(b, "invalid", '[');
	for (i = 0; i < t->problems.count; i++)
		if (t->problems.list[i]->problem.invalid) {
			json_put_comma(b);
			buf_puts(b, t->problems.list[i]->key);
		}
	buf_puts(b, "]}");
	json_open(b, "pass_at_k", '[');
	for (i = 0; i < t->opt.ks; i++)
		put_pass(b, t, t->opt.k[i]);
	buf_putc(b, ']');
}

static void
put_latency(struct buf *b, const struct tally *t)
{
	static const char *const names[PERCENTILES] = { "p50", "p90", "p99",
		"max" };
	int p, s;

	json_open(b, "latency_ms", '{');
	put_count(b, "jobs", t->ms[0].len / sizeof(double));
	for (s = 0; s < STAGES; s++) {
		json_open(b, stage_names[s], '{');
		for (p = 0; p < PERCENTILES; p++)
			put_real(
			    b, names[p], percentile(&t->ms[s], percentiles[p]));
		buf_putc(b, '}');
	}
	buf_putc(b, '}');
}

static void
put_facets(struct buf *b, const struct tally *t)
{
	static const char *const lists[FACETS] = { "pins", "policies",
		"budgets", "jails" };
	const struct entry *e;
	size_t i;
	int f;

	for (f = 0; f < FACETS; f++) {
		json_open(b, lists[f], '[');
		for (i = 0; i < t->facets[f].count; i++) {
			e = t->facets[f].list[i];
			json_put_comma(b);
			buf_printf(b, "{\"%s\":%s,\"jobs\":%zu}",
			    facet_names[f], e->key, e->count);
		}
		buf_putc(b, ']');
	}
}

static void
put_ids(struct buf *b, const char *key, const struct table *ids)
{
	size_t i;

	json_open(b, key, '[');
	for (i = 0; i < ids->count; i++) {
		json_put_comma(b);
		buf_puts(b, ids->list[i]->key);
	}
	buf_putc(b, ']');
}

static void
put_confusion(struct buf *b, const struct tally *t)
{
	enum verdict_kind v;

	json_put_key(b, "confusion");
	if (t->labelled == 0) {
		buf_puts(b, "null");
		return;
	}
	buf_putc(b, '{');
	put_count(b, "labelled", t->labelled);
	json_open(b, "expected", '{');
	for (v = 0; v < VERDICTS; v++)
		put_counts(b, verdict_name(v), t->matrix[v]);
	buf_putc(b, '}');
	put_ids(b, "false_accepts", &t->false_accepts);
	put_ids(b, "missed_accepts", &t->missed_accepts);
	buf_putc(b, '}');
}

static void
put_warnings(struct buf *b, const char *lines)
{
	size_t len;

	json_open(b, "warnings", '[');
	for (; *lines != '\0'; lines += len + 1) {
		json_put_comma(b);
		json_put_string(b, lines, len = strcspn(lines, "\n"));
	}
	buf_putc(b, ']');
}

void
report_json(const struct tally *t, struct buf *out)
{
	struct buf b = { 0 };
	size_t accepts = t->verdicts[VERDICT_ACCEPT];

	buf_printf(&b, "{\"schema\":%d", SCHEMA);
	put_count(&b, "jobs", t->total);
	put_count(&b, "cached", t->cached);
	put_count(&b, "unreadable", t->unreadable);
	put_count(&b, "supplied", t->supplied);
	put_counts(&b, "verdicts", t->verdicts);
	put_reasons(&b, &t->reasons);
	put_rate(&b, "accept_rate", wilson(accepts, t->total));
	put_rate(&b, "accept_rate_without_errors",
	    wilson(accepts, t->total - t->verdicts[VERDICT_ERROR]));
	put_rate(
	    &b, "accept_rate_unaided", wilson(accepts - t->supplied, t->total));
	put_problems(&b, t);
	put_latency(&b, t);
	put_facets(&b, t);
	put_confusion(&b, t);
	put_warnings(&b, buf_str(&t->warnings));
	buf_putc(&b, '}');
	plain_put(out, buf_str(&b), b.len);
	buf_putc(out, '\n');
	buf_free(&b);
}

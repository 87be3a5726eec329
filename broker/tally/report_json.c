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
put_too_few(struct buf *b, const struct group *g, size_t k)
{
	const struct entry *e;
	size_t i;

	json_open(b, "too_few", '[');
	for (i = 0; i < g->problems.count; i++) {
		if ((e = g->problems.list[i])->count >= k)
			continue;
		json_put_comma(b);
		buf_printf(
		    b, "{\"problem\":%s,\"samples\":%zu}", e->key, e->count);
	}
	buf_putc(b, ']');
}

static void
put_passes(struct buf *b, const struct tally *t, const struct group *g)
{
	struct pass all, valid;
	size_t i;

	json_open(b, "pass_at_k", '[');
	for (i = 0; i < t->opt.ks; i++) {
		all = pass_at(t, g, t->opt.k[i], false);
		valid = pass_at(t, g, t->opt.k[i], true);
		json_open(b, NULL, '{');
		put_count(b, "k", t->opt.k[i]);
		put_real(b, "all", all.value);
		put_real(b, "all_low", all.low);
		put_real(b, "all_high", all.high);
		put_count(b, "all_problems", all.problems);
		put_real(b, "valid", valid.value);
		put_real(b, "valid_low", valid.low);
		put_real(b, "valid_high", valid.high);
		put_count(b, "valid_problems", valid.problems);
		put_too_few(b, g, t->opt.k[i]);
		buf_putc(b, '}');
	}
	buf_putc(b, ']');
}

static void
put_those(struct buf *b, const char *key, const struct group *g, problem_fn *is)
{
	size_t i;

	json_open(b, key, '[');
	for (i = 0; i < g->problems.count; i++)
		if (is(g->problems.list[i])) {
			json_put_comma(b);
			buf_puts(b, g->problems.list[i]->key);
		}
	buf_putc(b, ']');
}

static void
put_scores(struct buf *b, const struct tally *t, const struct group *g)
{
	json_open(b, "problems", '{');
	put_count(b, "all", g->problems.count);
	put_count(b, "valid", g->problems.count - count_those(g, is_invalid));
	put_those(b, "invalid", g, is_invalid);
	put_count(b, "solved", count_those(g, is_solved));
	put_those(b, "missing", g, is_missing);
	buf_putc(b, '}');
	put_passes(b, t, g);
}

static void
put_fields(struct buf *b, const struct options *o, const char *key)
{
	size_t i, len;

	json_open(b, "by", '{');
	for (i = 0; i < o->bys; i++, key += len + 1) {
		json_put_comma(b);
		json_put_cstring(b, o->by[i].name);
		buf_putc(b, ':');
		buf_add(b, key, len = strcspn(key, "\n"));
	}
	buf_putc(b, '}');
}

static void
put_breakdown(struct buf *b, const struct tally *t)
{
	const struct group *g;
	size_t i;

	json_open(b, "groups", '[');
	for (i = 0; i < t->groups.count; i++) {
		g = t->groups.list[i]->group;
		json_open(b, NULL, '{');
		put_fields(b, &t->opt, t->groups.list[i]->key);
		put_count(b, "jobs", g->total);
		put_rate(b, "accept_rate", wilson(g->accepts, g->total));
		put_scores(b, t, g);
		put_those(b, "solved_alone", g, is_solved_alone);
		buf_putc(b, '}');
	}
	buf_putc(b, ']');
}

/* A list of each entry's key, as "name", with its jobs. */
static void
put_table(
    struct buf *b, const char *key, const char *name, const struct table *t)
{
	size_t i;

	json_open(b, key, '[');
	for (i = 0; i < t->count; i++) {
		json_put_comma(b);
		buf_printf(b, "{\"%s\":%s,\"jobs\":%zu}", name, t->list[i]->key,
		    t->list[i]->count);
	}
	buf_putc(b, ']');
}

static void
put_checkers(struct buf *b, const struct table *checkers)
{
	const struct entry *e;
	size_t i;

	json_open(b, "checkers", '[');
	for (i = 0; i < checkers->count; i++) {
		e = checkers->list[i];
		json_put_comma(b);
		buf_printf(b, "{\"checker\":%s", e->key);
		put_count(b, "confirmed", e->count - e->refusals);
		put_count(b, "refused", e->refusals);
		buf_putc(b, '}');
	}
	buf_putc(b, ']');
}

static void
put_savings(struct buf *b, const struct tally *t)
{
	struct saving s;
	size_t i;

	json_open(b, "time_limits", '[');
	for (i = 0; saving(t, i, &s); i++) {
		json_open(b, NULL, '{');
		json_add_number(b, "limit", s.limit);
		put_real(b, "cpu_saved", s.cpu);
		put_real(b, "share_saved", s.share);
		put_count(b, "accepts_lost", s.accepts);
		put_count(b, "problems_lost", s.problems);
		buf_putc(b, '}');
	}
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
	int f;

	for (f = 0; f < FACETS; f++)
		put_table(b, lists[f], facet_names[f], &t->facets[f]);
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
	put_count(&b, "jobs", t->all.total);
	put_count(&b, "cached", t->cached);
	put_count(&b, "unreadable", t->unreadable);
	put_count(&b, "supplied", t->supplied);
	put_counts(&b, "verdicts", t->verdicts);
	put_reasons(&b, &t->reasons);
	put_rate(&b, "accept_rate", wilson(accepts, t->all.total));
	put_rate(&b, "accept_rate_without_errors",
	    wilson(accepts, t->all.total - t->verdicts[VERDICT_ERROR]));
	put_rate(&b, "accept_rate_unaided",
	    wilson(accepts - t->supplied, t->all.total));
	json_add_bool(&b, "unfinished", t->unfinished + t->abandoned > 0);
	put_scores(&b, t, &t->all);
	put_breakdown(&b, t);
	put_table(&b, "lean_errors", "kind", &t->lean_errors);
	put_checkers(&b, &t->checkers);
	put_latency(&b, t);
	put_savings(&b, t);
	put_table(&b, "runs", "run", &t->runs);
	put_facets(&b, t);
	put_confusion(&b, t);
	put_warnings(&b, buf_str(&t->warnings));
	buf_putc(&b, '}');
	plain_put(out, buf_str(&b), b.len);
	buf_putc(out, '\n');
	buf_free(&b);
}

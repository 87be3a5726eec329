/* Taking in one verdict. */

#include <math.h>
#include <string.h>

#include "base/plain.h"
#include "tally.h"

const char *const facet_names[FACETS] = { "pin", "policy", "limits", "jail" };
const char *const stage_names[STAGES] = { "queue", "prove", "judge", "cpu",
	"total" };

/* The key of an object has only some of its members, in a fixed order. */
static const char *
key_of_facet(enum facet f, const struct json *v)
{
	static struct buf key;

	if (!json_is(v, JSON_OBJECT))
		return key_of(v);
	buf_reset(&key);
	buf_putc(&key, '{');
	if (f == FACET_PIN)
		pin_put_identity(&key, v);
	else if (f == FACET_BUDGET)
		limits_put_budget(&key, v);
	buf_putc(&key, '}');
	return key.data;
}

/* An error may come too early to have a policy; that is no second policy. */
static void
count_facets(struct table tables[FACETS], const struct verdict *v)
{
	const struct json *values[FACETS] = { v->pin, v->policy, v->limits,
		v->jail };
	enum facet f;

	for (f = 0; f < FACETS; f++)
		if (given(values[f]) != NULL || v->claimed != VERDICT_ERROR)
			table_count(&tables[f], key_of_facet(f, values[f]));
}

/*
 * Only a fault of the problem makes it invalid; other errors are failed
 * samples.  A job too broken to name a problem stands for an invalid one.
 */
static void
count_problem(struct tally *t, struct entry *e, const struct verdict *v)
{
	const struct json *hash = given(v->problem);
	const struct entry *text;

	e->problem.invalid |= (v->claimed == VERDICT_ERROR && hash == NULL &&
				  given(v->problem_id) == NULL) ||
	    verdict_has_reason(v, "reference_invalid") ||
	    verdict_has_reason(v, "unsupported_statement");
	if (hash == NULL || v->claimed == VERDICT_ERROR)
		return;
	text = table_add(&t->problem_hashes, key_of(hash));
	e->problem.ambiguous |=
	    e->problem.text != NULL && e->problem.text != text;
	e->problem.text = text;
}

/* What the gate settled took no time, and would only water the figures down. */
static void
count_times(struct tally *t, struct times ms)
{
	double spent[STAGES] = { ms.queue, ms.prove, ms.judge, ms.cpu };
	int s;

	for (s = 0; s < STAGE_TOTAL; s++)
		if (isnan(spent[s]))
			spent[s] = 0;
	spent[STAGE_TOTAL] = spent[STAGE_PROVE] + spent[STAGE_JUDGE];
	if (spent[STAGE_TOTAL] + spent[STAGE_CPU] <= 0 ||
	    !isfinite(
		spent[STAGE_TOTAL] + spent[STAGE_CPU] + spent[STAGE_QUEUE]))
		return;
	for (s = 0; s < STAGES; s++)
		buf_add(&t->ms[s], &spent[s], sizeof(spent[s]));
}

static bool
chosen(const struct options *o, const struct verdict *v)
{
	return (o->policy == NULL || json_streq(v->policy, o->policy)) &&
	    (o->pin == NULL || pin_begins(v->pin, o->pin));
}

/* What a ledger says of the runs that gave the sample.  Were more due? */
static bool
count_runs(struct tally *t, const struct verdict *v)
{
	const struct json *overlap = json_get(v->line, "overlap");
	const struct json *run = json_get_as(v->line, "run", JSON_STRING);
	const struct json *state = json_get(v->line, "unfinished");
	bool abandoned = json_streq(v->fault, FAULT_ABANDONED);

	if (run != NULL)
		table_count(&t->runs, key_of(run));
	t->added += json_streq(overlap, "added");
	t->merged += json_streq(overlap, "merged");
	t->unfinished += state != NULL;
	t->abandoned += abandoned;
	return abandoned || json_streq(state, "working");
}

static void
count_checks(struct tally *t, const struct verdict *v)
{
	const struct json *check, *checks;
	struct entry *e;

	checks = json_get_as(v->line, "confirmations", JSON_ARRAY);
	JSON_FOREACH(check, checks) {
		e = table_count(
		    &t->checkers, key_of(json_get(check, "checker")));
		e->refusals += !json_true(json_get(check, "confirmed"));
	}
}

/* "e" is the problem, among those of the group. */
static void
count_sample(struct group *g, struct entry *e, bool accepted, bool partial)
{
	g->total++;
	g->accepts += accepted;
	g->partial |= partial;
	e->count++;
	e->problem.accepts += accepted;
}

static void
count_verdict(struct tally *t, const struct verdict *v, const char *file)
{
	const struct json *reason;
	struct entry *e, *problem;
	struct group *part;
	bool accepted = v->claimed == VERDICT_ACCEPT, partial;

	if ((problem = problem_of(t, v)) == NULL)
		return;
	partial = count_runs(t, v);
	count_sample(&t->all, problem, accepted, partial);
	if (t->opt.bys > 0) {
		part = part_of(t, v, file);
		e = table_add(&part->problems, problem->key);
		e->problem.whole = problem;
		count_sample(part, e, accepted, partial);
	}
	if (accepted) {
		count_cpu(t, problem, verdict_times(v).cpu);
		count_checks(t, v);
	}
	t->verdicts[v->claimed]++;
	t->cached += v->cached;
	t->self_stated += v->self_stated;
	t->supplied +=
	    accepted && json_streq(json_get(v->line, "holes"), "supplied");
	JSON_FOREACH(reason, v->reasons)
		if (reason->type == JSON_STRING)
			table_count(&t->reasons, key_of(reason));
	count_facets(t->facets, v);
	count_problem(t, problem, v);
	count_lean_error(t, v);
	count_times(t, verdict_times(v));
	count_label(t, v);
}

/* A verdict is taken at its word: a later release may have more reasons. */
void
count_line(struct tally *t, const char *line, size_t len, const char *file,
    size_t number)
{
	struct verdict v;

	verdict_read(&v, parse_line(line, len));
	if (v.claimed == VERDICT_INVALID ||
	    (v.reasons != NULL && v.reasons->type != JSON_ARRAY)) {
		if (t->unreadable++ > 0)
			return;
		plain_put(&t->first_unreadable, file, strlen(file));
		buf_printf(&t->first_unreadable, ":%zu", number);
	} else if (!chosen(&t->opt, &v))
		return;
	else if (v.superseded)
		count_facets(t->superseded, &v);
	else
		count_verdict(t, &v, file);
}

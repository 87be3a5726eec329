/* Putting a verdict together from its pieces, and checking it. */

#include <inttypes.h>
#include <stdlib.h>

#include "submit.h"

/* What is wrong with a machine's verdict on this job, or NULL. */
static const char *
objection(
    const struct run *r, const struct submission *j, const struct verdict *v)
{
	if (v->kind == VERDICT_INVALID || v->id == NULL)
		return "something that is no verdict";
	if (!pin_is(v->pin, r->pin))
		return "a verdict with another pin";
	if (v->kind == VERDICT_ACCEPT && !j->judgeable)
		return "an accept that no judge can have made";
	return NULL;
}

/*
 * Settle a job that no broker will judge, for a reason of our own.  "broker"
 * is any object that has a broker's jail, pin and limits.
 */
void
collect_own(struct run *r, struct submission *j, const char *reason,
    const char *fault, const char *message, const struct json *broker)
{
	struct outcome outcome = { 0 };
	struct buf verdict = { 0 };
	struct plan plan;

	plan_read(&plan,
	    json_parse(&r->doc, j->text.data, j->text.len, JSON_WRAPPED));
	outcome_fail(&outcome, reason, fault, "limit", message);
	verdict_put(&verdict, &plan, &outcome, broker, 0);
	r->any_error |= outcome.verdict == VERDICT_ERROR;
	outcome_free(&outcome);
	window_settle(r, j, verdict);
}

/*
 * The run is stopping.  Under -k a verdict is known by its place, so the jobs
 * before the last verdict in hand need one too.
 */
void
collect_gaps(struct run *r)
{
	struct json_doc doc = { 0 };
	struct buf last = { 0 };
	const struct json *broker;
	struct submission *j, *newest = NULL;
	size_t gaps = 0, unsettled = 0;

	TAILQ_FOREACH(j, &r->window, link)
		if (j->settled) {
			newest = j;
			gaps = unsettled;
		} else
			unsettled++;
	if (newest == NULL)
		return;
	buf_add(&last, newest->text.data, newest->text.len);
	broker = json_parse(&doc, buf_str(&last), last.len, 0);
	while (broker != NULL && gaps-- > 0)
		collect_own(r, TAILQ_FIRST(&r->window), "infrastructure",
		    FAULT_ABANDONED, "relay stopped before this job was judged",
		    broker);
	json_free(&doc);
	buf_free(&last);
}

/* Settle a job with a machine's verdict.  "mark" is broker's on its imports. */
static void
take_verdict(struct run *r, struct submission *j, const struct buf *text,
    const struct json *mark)
{
	struct buf line = { 0 };
	struct verdict v;
	const char *wrong;

	verdict_read(&v, json_parse(&r->doc, buf_str(text), text->len, 0));
	if ((wrong = objection(r, j, &v)) != NULL)
		stop_once(EXIT_MACHINE, "line %" PRId64 ": a machine sent %s",
		    j->number, wrong);
	if (stopping())
		return;
	r->imports_loaded |= json_streq(mark, (char[]){ MARK_LOADED, '\0' });
	r->imports_failed |= json_streq(mark, (char[]){ MARK_FAILED, '\0' });
	r->any_error |= v.kind == VERDICT_ERROR;
	json_put_raw(&line, v.line);
	window_settle(r, j, line);
}

static struct draft *
draft_of(struct submission *j, int64_t ticket)
{
	struct draft *d;

	SLIST_FOREACH(d, &j->drafts, link)
		if (d->ticket == ticket)
			return d;
	d = need(calloc(1, sizeof(*d)));
	d->ticket = ticket;
	SLIST_INSERT_HEAD(&j->drafts, d, link);
	return d;
}

/* A piece that comes ahead of its turn is not acknowledged, and comes again. */
void
collect_piece(struct run *r, const struct letter *l)
{
	struct submission *j = window_find(r, letter_number(l, "job"));
	int64_t offset = letter_number(l, "offset");
	int64_t size = letter_number(l, "size");
	struct draft *d;
	size_t known;

	if (j == NULL || offset < 0 || size < 1 ||
	    size > (int64_t)VERDICT_MAX) {
		bus_answer(&r->bus, l->receipt, "+ACK");
		return;
	}
	j->held = r->now;
	d = draft_of(j, letter_number(l, "ticket"));
	if ((size_t)offset > d->text.len)
		return;
	bus_answer(&r->bus, l->receipt, "+ACK");
	if ((known = d->text.len - (size_t)offset) < l->len)
		buf_add(&d->text, l->body + known, l->len - known);
	if (d->text.len >= (size_t)size)
		take_verdict(r, j, &d->text, json_get(l->head, "imports"));
}

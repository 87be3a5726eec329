/* Putting a verdict together from its pieces, and checking it. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "submit.h"
#include "verdict.h"

/* What is wrong with a machine's verdict on this job, or NULL. */
static const char *
objection(const struct run *r, const struct job *j, const struct json *verdict)
{
	enum verdict v = verdict_check(verdict);

	if (v == VERDICT_INVALID || json_get(verdict, "id") == NULL)
		return "something that is no verdict";
	if (!json_streq(json_get(json_get(verdict, "pin"), "hash"), r->pin))
		return "a verdict with another pin";
	if (v == VERDICT_ACCEPT && !j->judgeable)
		return "an accept that no judge can have made";
	return NULL;
}

/* Copy "text" from where the last edit ended up to "stop". */
static void
copy_to(struct buf *out, const char **from, const char *stop)
{
	if (stop > *from)
		buf_add(out, *from, (size_t)(stop - *from));
	*from = stop;
}

/* The number in broker's complaint that a line is not a plan, or NULL. */
static const char *
line_cited(const struct json *verdict)
{
	const struct json *message = json_first(json_get(verdict, "messages"));
	const struct json *data = json_get(message, "data");
	int end = 0;

	if (json_streq(json_first(json_get(verdict, "reasons")), "bad_job") &&
	    json_is(data, JSON_STRING))
		sscanf(data->raw, "\"line %*[0-9] is not a plan%n", &end);
	return end > 0 ? data->raw + strlen("\"line ") : NULL;
}

/*
 * Make it what a broker of our own would have written.  The machine's counts
 * the lines of its own input, and has not been told of --code.
 */
static void
adapt(struct buf *out, const struct run *r, const struct job *j,
    const struct json *verdict)
{
	const struct json *axioms = json_get(verdict, "axioms");
	const struct json *id = json_get(verdict, "id");
	const char *cited = line_cited(verdict), *from = verdict->raw;

	if (j->nameless) {
		copy_to(out, &from, id->raw);
		buf_printf(out, "%" PRId64, j->number);
		from += id->len;
	}
	if (cited != NULL) {
		copy_to(out, &from, cited);
		buf_printf(out, "%" PRId64, j->number);
		from += strspn(from, "0123456789");
	}
	if (r->bus.options->code && json_get(verdict, "code") == NULL &&
	    axioms != NULL) {
		copy_to(out, &from, axioms[-1].raw);
		buf_puts(out, "\"code\":");
		json_put_raw(out, j->code.raw != NULL ? &j->code : NULL);
		buf_putc(out, ',');
	}
	copy_to(out, &from, verdict->raw + verdict->len);
}

static void
settle(struct run *r, struct job *j, const struct json *verdict)
{
	struct buf adapted = { 0 };

	r->any_error |= json_streq(json_get(verdict, "verdict"), "error");
	adapt(&adapted, r, j, verdict);
	window_settle(r, j, adapted);
}

static void
put_or_null(struct buf *b, const struct json *object, const char *key)
{
	json_put_key(b, key);
	json_put_raw(b, json_get(object, key));
}

/*
 * Settle a job that no broker will judge, for a reason of our own.  "broker"
 * is any object that has a broker's jail, pin and limits.
 */
void
collect_own(struct run *r, struct job *j, const char *reason,
    const char *message, const struct json *broker)
{
	const struct json *plan, *verdict;
	struct buf b = { 0 };

	plan = json_parse(&r->doc, j->text.data, j->text.len, 0);
	buf_printf(&b, "{\"schema\":%d", SCHEMA);
	put_or_null(&b, plan, "id");
	json_put_member(&b, plan, "problem_id");
	json_put_member(&b, plan, "meta");
	verdict_put_reason(&b, reason);
	buf_puts(&b, ",\"messages\":[");
	verdict_put_message(&b, "limit", message);
	buf_putc(&b, ']');
	if (json_true(json_get(plan, "show_code")))
		put_or_null(&b, plan, "code");
	buf_puts(&b, ",\"axioms\":[]");
	put_or_null(&b, plan, "problem");
	put_or_null(&b, plan, "policy");
	json_put_member(&b, broker, "jail");
	json_put_member(&b, broker, "pin");
	json_put_member(&b, broker, "limits");
	buf_puts(&b, ",\"ms\":{\"queue\":0,\"prove\":0,\"judge\":0,\"cpu\":0}");
	json_put_member(&b, plan, "self_stated");
	buf_putc(&b, '}');
	if (b.failed ||
	    (verdict = json_parse(&r->doc, b.data, b.len, 0)) == NULL)
		halt(EXIT_MACHINE, "out of memory for verdicts");
	else
		settle(r, j, verdict);
	buf_free(&b);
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
	struct job *j, *newest = NULL;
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
		    "relay stopped before this job was judged", broker);
	json_free(&doc);
	buf_free(&last);
}

/* Settle a job with a machine's verdict.  "mark" is broker's on its imports. */
static void
take_verdict(struct run *r, struct job *j, const struct buf *text,
    const struct json *mark)
{
	const struct json *verdict;
	const char *wrong;

	verdict = json_parse(&r->doc, buf_str(text), text->len, 0);
	if (text->failed)
		halt(EXIT_MACHINE, "out of memory for verdicts");
	else if ((wrong = objection(r, j, verdict)) != NULL)
		halt(EXIT_MACHINE, "line %" PRId64 ": a machine sent %s",
		    j->number, wrong);
	if (halted)
		return;
	r->imports_loaded |= json_streq(mark, "+");
	r->imports_failed |= json_streq(mark, "!");
	settle(r, j, verdict);
}

static struct draft *
draft_of(struct job *j, int64_t ticket)
{
	struct draft *d;

	SLIST_FOREACH(d, &j->drafts, link)
		if (d->ticket == ticket)
			return d;
	if ((d = calloc(1, sizeof(*d))) != NULL) {
		d->ticket = ticket;
		SLIST_INSERT_HEAD(&j->drafts, d, link);
	}
	return d;
}

/* A piece that comes ahead of its turn is not acknowledged, and comes again. */
void
collect_piece(struct run *r, const struct letter *l)
{
	struct job *j = window_find(r, letter_number(l, "job"));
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
	if ((d = draft_of(j, letter_number(l, "ticket"))) == NULL ||
	    (size_t)offset > d->text.len)
		return;
	bus_answer(&r->bus, l->receipt, "+ACK");
	if ((known = d->text.len - (size_t)offset) < l->len)
		buf_add(&d->text, l->body + known, l->len - known);
	if (d->text.failed || d->text.len >= (size_t)size)
		take_verdict(r, j, &d->text, json_get(l->head, "imports"));
}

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

/* Settle a job with this verdict.  "mark" is broker's on its imports. */
void
collect_verdict(struct run *r, struct job *j, const struct buf *text,
    const struct json *mark)
{
	const struct json *verdict;
	struct buf adapted = { 0 };
	const char *wrong;

	verdict = json_parse(&r->doc, buf_str(text), text->len, 0);
	if (text->failed)
		halt(EXIT_MACHINE, "out of memory for verdicts");
	else if ((wrong = objection(r, j, verdict)) != NULL)
		halt(EXIT_MACHINE, "line %" PRId64 ": a machine sent %s",
		    j->number, wrong);
	if (halted)
		return;
	r->any_error |= json_streq(json_get(verdict, "verdict"), "error");
	r->imports_loaded |= json_streq(mark, "+");
	r->imports_failed |= json_streq(mark, "!");
	adapt(&adapted, r, j, verdict);
	window_settle(r, j, adapted);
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
		collect_verdict(r, j, &d->text, json_get(l->head, "imports"));
}

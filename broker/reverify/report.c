/* Telling flips apart, and writing them out.  No text goes out as it came. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/plain.h"
#include "reverify.h"

#define NAME_BYTES 200 /* of an id, a reason, or a line of a message */
#define MESSAGE_LINES 4

static const char *const titles[FLIP_KINDS] = {
	[FLIP_LOST] = "Accepts lost",
	[FLIP_PROBLEM] = "Statements that no longer elaborate",
	[FLIP_UNDECIDED] = "Now undecided, which refutes nothing",
	[FLIP_GAINED] = "Now accepted",
	[FLIP_OTHER] = "Other changes",
	[FLIP_UNSETTLED] = "Not settled, which refutes nothing",
};

static enum flip_kind
kind_of(const struct verdict *now, bool accepted)
{
	switch (now->kind) {
	case VERDICT_ACCEPT:
		return FLIP_GAINED;
	case VERDICT_UNDECIDED:
		return FLIP_UNDECIDED;
	case VERDICT_ERROR:
		if (!verdict_has_reason(now, "bad_job"))
			return FLIP_PROBLEM;
		/* FALLTHROUGH */
	default:
		return accepted ? FLIP_LOST : FLIP_OTHER;
	}
}

static void
put(struct buf *b, const char *before, const struct json *v)
{
	buf_puts(b, before);
	plain_put_value(b, v, NAME_BYTES);
}

static void
put_side(struct buf *b, const char *when, const struct verdict *v)
{
	const struct json *reason;
	size_t n = 0;

	buf_printf(b, "%s%s", when, verdict_name(v->claimed));
	JSON_FOREACH(reason, v->reasons)
		put(b,
		    n++ == 0	   ? ": " :
			n % 4 == 0 ? ",\n        " :
				     ", ",
		    reason);
	put(b, ", under ", v->policy);
	put(b, "\n        pin ", pin_hash(v->pin));
	buf_putc(b, '\n');
}

static void
put_cause(struct buf *b, const struct verdict *was, const struct verdict *now)
{
	struct buf parts = { 0 };

	pin_put_changes(&parts, was->pin, now->pin);
	if (parts.len > 0)
		buf_printf(b, "    changed: %s\n", parts.data);
	buf_free(&parts);
}

/* The start of another's words, behind a margin that sets it off from ours. */
static void
put_quote(struct buf *b, const char *line, size_t len)
{
	const char *end = line + len, *stop;
	int n;

	for (n = 0; n < MESSAGE_LINES && line < end; n++, line = stop + 1) {
		if ((stop = memchr(line, '\n', (size_t)(end - line))) == NULL)
			stop = end;
		buf_puts(b, "    | ");
		plain_put_name(b, line, (size_t)(stop - line), NAME_BYTES);
		buf_putc(b, '\n');
	}
}

static void
put_error(struct buf *b, const struct verdict *now)
{
	struct buf text = { 0 };

	message_first_error(now->messages, &text);
	put_quote(b, buf_str(&text), text.len);
	buf_free(&text);
}

static void
put_past(struct buf *b, const struct verdict *was)
{
	put(b, "  job ", was->id);
	if (was->problem_id != NULL)
		put(b, ", of problem ", was->problem_id);
	put_side(b, "\n    was ", was);
}

/* Has the verdict changed?  If so, keep it for the report. */
bool
flip_note(struct review *r, const struct check *c, const struct verdict *was,
    const struct verdict *now)
{
	struct buf problem = { 0 }, text = { 0 };
	struct flip f = { .kind = kind_of(now, c->accepted),
		.accepted = c->accepted,
		.order = r->flips.len };

	if (was->kind == now->kind)
		return false;
	put_past(&text, was);
	put_side(&text, "    now ", now);
	put_cause(&text, was, now);
	put_error(&text, now);
	if (f.kind == FLIP_PROBLEM)
		put(&problem, "", now->problem);
	f.problem = problem.data;
	f.text = text.data;
	buf_add(&r->flips, &f, sizeof(f));
	return true;
}

/* Keep for the report why an accept was neither confirmed nor saved. */
void
finding_note(struct review *r, const struct item *item, const struct finding *f)
{
	static struct json_doc doc;
	const char *words = f->words + strspn(f->words, "\n");
	struct buf text = { 0 };
	struct verdict was;
	struct flip flip = { .kind = f->kind == FOUND_BAD ? FLIP_LOST :
							    FLIP_UNSETTLED,
		.accepted = true,
		.order = r->flips.len };

	verdict_read(&was,
	    json_parse(&doc, item->was.data, item->was.len, JSON_WRAPPED));
	put_past(&text, &was);
	buf_printf(&text, "    now %s %s\n", f->who, f->what);
	put_quote(&text, words, strlen(words));
	flip.text = text.data;
	buf_add(&r->flips, &flip, sizeof(flip));
	r->unsettled += flip.kind == FLIP_UNSETTLED;
}

/* Only the flips of one problem are equal in this. */
static int
compare_groups(const struct flip *x, const struct flip *y)
{
	if (x->kind != y->kind)
		return x->kind < y->kind ? -1 : 1;
	return x->kind == FLIP_PROBLEM ? strcmp(x->problem, y->problem) : 0;
}

static int
compare_flips(const void *a, const void *b)
{
	const struct flip *x = a, *y = b;
	int order = compare_groups(x, y);

	if (order == 0)
		order = y->accepted - x->accepted;
	return order != 0 ? order :
			    (x->order > y->order) - (x->order < y->order);
}

/* Write the first of "left" flips, for itself or its problem.  How many? */
static size_t
put_entry(struct buf *b, const struct flip *f, size_t left)
{
	size_t accepts = 0, n = 0;

	buf_printf(b, "\n%s", f->text);
	if (f->kind != FLIP_PROBLEM)
		return 1;
	for (; n < left && compare_groups(f, f + n) == 0; n++)
		accepts += f[n].accepted;
	buf_printf(b, "    jobs of this statement: %zu; accepts lost: %zu\n", n,
	    accepts);
	return n;
}

/* Returns -1 unless the whole report has been written. */
int
report_write(struct review *r)
{
	struct flip *flips = ITEMS(r->flips, struct flip);
	struct buf body = { 0 }, out = { 0 };
	size_t count = COUNT(r->flips, struct flip), entries, i = 0;
	enum flip_kind kind;
	int result;

	if (count > 0)
		qsort(flips, count, sizeof(*flips), compare_flips);
	for (kind = 0; kind < FLIP_KINDS; kind++) {
		buf_reset(&body);
		for (entries = 0; i < count && flips[i].kind == kind; entries++)
			i += put_entry(&body, &flips[i], count - i);
		if (entries > 0)
			buf_printf(&out, "%s: %zu\n%s\n", titles[kind], entries,
			    buf_str(&body));
	}
	if (count > 0)
		buf_printf(&out, "Changed: %zu of %zu checked\n",
		    count - r->unsettled, r->judged);
	if ((result = write_all(STDOUT_FILENO, out.data, out.len)) == -1)
		stop(EXIT_MACHINE, "report: %s", strerror(errno));
	buf_free(&body);
	buf_free(&out);
	return result;
}

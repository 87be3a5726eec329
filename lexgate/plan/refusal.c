/* The members of a verdict that the gate gives itself. */

#include <stdio.h>

#include "plan.h"

/* As Lean counts: lines from 1, and columns from 0, in characters. */
static void
put_position(struct buf *b, const char *key, const char *text, size_t at)
{
	size_t i, line = 1;

	for (i = 0; i < at; i++)
		line += text[i] == '\n';
	json_put_key(b, key);
	buf_printf(
	    b, "{\"line\":%zu,\"column\":%u}", line, column_after(text, at));
}

/* Give a verdict with one reason, and a message about byte "at" of a text. */
void
gate_refuse(struct outcome *out, const char *reason, const char *message,
    const char *text, size_t at)
{
	struct buf *b = &out->members;

	out->verdict = verdict_of_reason(reason);
	out->relaxed_would_allow = false;
	buf_reset(b);
	verdict_put_reason(b, reason);
	buf_puts(
	    b, ",\"messages\":[{\"source\":\"gate\",\"severity\":\"error\"");
	put_position(b, "pos", text, at);
	buf_puts(b, ",\"endPos\":null,\"data\":");
	json_put_cstring(b, message);
	buf_puts(b, "}]");
}

/* Write a review's findings.  "laxer" is a policy that has none, or NULL. */
void
put_findings(struct buf *b, const struct review *r, const char *laxer)
{
	const struct finding *f, *end = r->findings + r->count;
	char text[sizeof(f->text) + 64];

	verdict_put(b, VERDICT_REJECT);
	json_put_key(b, "reasons");
	for (f = r->findings; f < end; f++) {
		buf_putc(b, f == r->findings ? '[' : ',');
		json_put_cstring(b, f->reason);
	}
	buf_puts(b, "],\"messages\":");
	for (f = r->findings; f < end; f++) {
		buf_putc(b, f == r->findings ? '[' : ',');
		buf_puts(b, "{\"source\":\"gate\",\"severity\":\"error\"");
		put_position(b, "pos", r->code.text, f->from);
		put_position(b, "endPos", r->code.text,
		    f->to < r->code.len ? f->to : r->code.len);
		if (laxer != NULL)
			snprintf(text, sizeof(text),
			    "%s; the %s policy would allow it", f->text, laxer);
		json_put_key(b, "data");
		json_put_cstring(b, laxer != NULL ? text : f->text);
		buf_putc(b, '}');
	}
	buf_putc(b, ']');
}

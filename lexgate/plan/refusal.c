/* The members of a verdict that the gate gives itself. */

#include <stdio.h>
#include <string.h>

#include "plan.h"

static struct position
position_of(const char *text, size_t at)
{
	struct position p = { 1, column_after(text, at) };

	while (at > 0)
		p.line += text[--at] == '\n';
	return p;
}

/* Give a verdict with one reason, and a message about byte "at" of a text. */
void
gate_refuse(struct gate_result *out, const char *reason, const char *message,
    const char *text, size_t at)
{
	out->verdict = verdict_of_reason(reason);
	out->relaxed_would_allow = out->supplied = false;
	buf_reset(&out->members);
	verdict_put_refusal(&out->members, reason,
	    &(struct message){ "gate", .pos = position_of(text, at),
		.text = message, .len = strlen(message) });
}

/* Write a review's findings.  "laxer" is a policy that has none, or NULL. */
void
put_findings(struct buf *b, const struct review *r, const char *laxer)
{
	const struct finding *f, *end = r->findings + r->count;
	struct message m = { .source = "gate" };
	char text[sizeof(f->text) + 64];

	verdict_put_kind(b, VERDICT_REJECT);
	json_open(b, "reasons", '[');
	for (f = r->findings; f < end; f++) {
		json_put_comma(b);
		json_put_cstring(b, f->reason);
	}
	buf_puts(b, "],\"messages\":[");
	for (f = r->findings; f < end; f++) {
		m.pos = position_of(r->code.text, f->from);
		m.end = position_of(
		    r->code.text, f->to < r->code.len ? f->to : r->code.len);
		if (laxer != NULL)
			snprintf(text, sizeof(text),
			    "%s; the %s policy would allow it", f->text, laxer);
		m.len = strlen(m.text = laxer != NULL ? text : f->text);
		message_put(b, &m);
	}
	buf_putc(b, ']');
}

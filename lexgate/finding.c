/* What is wrong with a candidate, gathered and then written as a verdict. */

#include <bsd/string.h>
#include <stdarg.h>
#include <stdio.h>

#include "review.h"
#include "utf8.h"

/* Note a fault.  Only the first with each reason is kept. */
void
refuse(struct review *r, const char *reason, uint32_t from, uint32_t to,
    const char *format, ...)
{
	struct finding *f;
	va_list ap;

	for (f = r->findings; f < r->findings + r->count; f++)
		if (strcmp(f->reason, reason) == 0)
			return;
	if (r->count == FINDINGS_MAX)
		return;
	r->count++;
	strlcpy(f->reason, reason, sizeof(f->reason));
	f->from = from;
	f->to = to;
	va_start(ap, format);
	vsnprintf(f->text, sizeof(f->text), format, ap);
	va_end(ap);
}

/* The beginning of a text, in whole characters. */
const char *
excerpt(char out[QUOTE_SIZE], const char *text, size_t len)
{
	size_t n = utf8_span(text, len < QUOTE_SIZE - 8 ? len : QUOTE_SIZE - 8);

	memcpy(out, text, n);
	strlcpy(out + n, n < len ? "..." : "", QUOTE_SIZE - n);
	return out;
}

/* A token, as a message names it. */
const char *
quote(char out[QUOTE_SIZE], const struct lean *s, uint32_t i)
{
	const struct token *t = s->tokens + i;
	char text[QUOTE_SIZE];

	if (t->kind == K_END)
		return "the end of the code";
	snprintf(out, QUOTE_SIZE, "`%.*s`", QUOTE_SIZE - 3,
	    excerpt(text, s->text + t->at, t->len));
	return out;
}

/* As Lean counts: lines from 1, and columns from 0, in characters. */
static void
put_position(struct buf *b, const char *key, const struct lean *s, size_t at)
{
	const char *end = s->text + (at < s->len ? at : s->len), *p, *next;
	size_t column = 0, line = 1;

	for (p = s->text; (next = scan_line(p, end)) < end; p = next + 1)
		line++;
	for (; p < end; p++)
		column += (*p & 0xc0) != 0x80;
	json_put_key(b, key);
	buf_printf(b, "{\"line\":%zu,\"column\":%zu}", line, column);
}

/* The members of an error, whose position is in the statement. */
void
put_fault(struct buf *b, const struct lean *statement, const struct fault *f)
{
	verdict_put_reason(b, f->reason);
	buf_puts(
	    b, ",\"messages\":[{\"source\":\"gate\",\"severity\":\"error\"");
	put_position(b, "pos", statement, f->at);
	buf_puts(b, ",\"endPos\":null,\"data\":");
	json_put_cstring(b, f->text);
	buf_puts(b, "}]");
}

/* The members of a refusal; "laxer" names a policy that has none, or is NULL.
 */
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
		put_position(b, "pos", &r->code, f->from);
		put_position(b, "endPos", &r->code, f->to);
		if (laxer != NULL)
			snprintf(text, sizeof(text),
			    "%s; the %s policy would allow it", f->text, laxer);
		json_put_key(b, "data");
		json_put_cstring(b, laxer != NULL ? text : f->text);
		buf_putc(b, '}');
	}
	buf_putc(b, ']');
}

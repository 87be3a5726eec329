/* Gather the reasons to refuse a candidate. */

#include <bsd/string.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/utf8.h"
#include "review.h"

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

/*
 * The kind of a job's first error from Lean: its first clause, less the names
 * and numbers that differ from proof to proof.  A tactic's name stays.
 */

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "tally.h"

#define KIND_MAX 160 /* bytes of a message that are looked at */

/* The length of the quotation that starts here, or 0.  Names may end in '. */
static size_t
quotation(const char *start, const char *p)
{
	const char *end;

	if (strchr("`'\"", *p) == NULL || (p > start && p[-1] != ' '))
		return 0;
	for (end = p + 1; *end != '\0'; end++)
		if (*end == *p && strchr(" ,:;.)", end[1]) != NULL)
			return (size_t)(end + 1 - p);
	return (size_t)(end - p);
}

static bool
names_tactic(const char *start, const char *p)
{
	size_t len = strlen("tactic ");

	return p == start ||
	    ((size_t)(p - start) >= len &&
		strncasecmp(p - len, "tactic ", len) == 0);
}

static void
put_kind(struct buf *b, const char *start)
{
	const char *p;
	size_t n;

	for (p = start; strchr(",:;", *p) == NULL; p += n) {
		if ((n = quotation(start, p)) > 0 && names_tactic(start, p))
			buf_add(b, p, n);
		else if (n > 0)
			buf_puts(b, "...");
		else if ((n = strspn(p, "0123456789")) > 0 && p > start &&
		    !isalpha((unsigned char)p[-1]))
			buf_putc(b, 'N');
		else
			buf_add(b, p, n = n > 0 ? n : 1);
	}
}

void
count_lean_error(struct tally *t, const struct verdict *v)
{
	static struct buf key, kind, text;
	size_t len;

	buf_reset(&text);
	if (!verdict_has_reason(v, "compile_error") ||
	    !message_first_error(v->messages, &text))
		return;
	if ((len = strcspn(buf_str(&text), "\n")) > KIND_MAX)
		for (len = KIND_MAX;
		     len > 0 && (text.data[len] & 0xc0) == 0x80;)
			len--;
	buf_truncate(&text, len);
	buf_reset(&kind);
	put_kind(&kind, buf_str(&text));
	buf_reset(&key);
	json_put_string(&key, kind.data, kind.len);
	table_count(&t->lean_errors, key.data);
}

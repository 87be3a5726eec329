#include <string.h>

#include "base/utf8.h"
#include "text.h"

static bool
is_blank(char c)
{
	return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

/* The length of a leading byte-order mark, if there is one. */
size_t
text_bom_len(const char *p, size_t len)
{
	return len >= 3 && memcmp(p, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

/*
 * Every CR before an LF goes, not just the last: Lean would take out one
 * more, and the plan's offsets would be wrong.  A lone CR stays, as in Lean.
 */
void
text_fix_line_ends(struct buf *b)
{
	char *end, *from, *to;

	if (b->len == 0 || (to = memchr(b->data, '\r', b->len)) == NULL)
		return;
	for (from = to, end = b->data + b->len; from < end; from++) {
		while (*from == '\n' && to > b->data && to[-1] == '\r')
			to--;
		*to++ = *from;
	}
	*to = '\0';
	b->len = (size_t)(to - b->data);
}

/* The length of the longest prefix that is UTF-8 and has no NUL. */
size_t
text_valid_len(const struct buf *b)
{
	return utf8_span(buf_str(b), strlen(buf_str(b)));
}

/* The length of the white space at the start. */
size_t
text_leading_blanks(const char *p, size_t len)
{
	size_t n = 0;

	while (n < len && is_blank(p[n]))
		n++;
	return n;
}

/* The length without the white space at the end. */
size_t
text_trimmed_len(const char *p, size_t len)
{
	while (len > 0 && is_blank(p[len - 1]))
		len--;
	return len;
}

static const char *
skip_comment(const char *p)
{
	size_t depth = 0;

	do
		if (strncmp(p, "/-", 2) == 0) {
			depth++;
			p += 2;
		} else if (strncmp(p, "-/", 2) == 0) {
			depth--;
			p += 2;
		} else
			p++;
	while (depth > 0 && *p != '\0');
	return p;
}

/*
 * Does the text begin with imports?  This only decides whether to add a header.
 */
bool
text_has_imports(const char *p)
{
	for (;;)
		if (is_blank(*p))
			p++;
		else if (strncmp(p, "--", 2) == 0)
			p += strcspn(p, "\n");
		else if (strncmp(p, "/-", 2) == 0)
			p = skip_comment(p);
		else
			break;
	return (strncmp(p, "import", 6) == 0 || strncmp(p, "module", 6) == 0) &&
	    is_blank(p[6]);
}

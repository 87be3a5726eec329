/*
 * Find comments and strings in raw model output.  The lexer cannot, since it
 * needs valid and padded text.  This only decides where the code ends; the
 * lexer then reads that code for itself.
 */

#include <stdbool.h>
#include <string.h>

#include "quoted.h"

static bool
begins(const char *p, const char *end, const char *text)
{
	size_t len = strlen(text);

	return (size_t)(end - p) >= len && memcmp(p, text, len) == 0;
}

/* As in Lean, the character after the opener is passed over. */
static const char *
skip_block_comment(const char *p, const char *end)
{
	size_t depth = 1;

	for (p += end - p > 2 ? 3 : 2; end - p >= 2; p++)
		if (p[0] == '/' && p[1] == '-') {
			depth++;
			p++;
		} else if (p[0] == '-' && p[1] == '/') {
			if (--depth == 0)
				return p + 2;
			p++;
		}
	return NULL;
}

/* From its quote; "code" is how far back a raw string's "r" may stand. */
static const char *
skip_string(const char *code, const char *p, const char *end)
{
	const char *hash = p;
	size_t hashes, n;
	bool raw;

	while (hash > code && hash[-1] == '#')
		hash--;
	raw = hash > code && hash[-1] == 'r';
	hashes = raw ? (size_t)(p - hash) : 0;
	for (p++; p < end; p++)
		if (*p == '\\' && !raw && p + 1 < end)
			p++;
		else if (*p == '"') {
			for (n = 0; n < hashes && begins(p + 1 + n, end, "#");)
				n++;
			if (n == hashes)
				return p + 1 + n;
		}
	return NULL;
}

/* Past the comment, string or symbol at "p"; NULL if it is never closed. */
static const char *
skip(const char *code, const char *p, const char *end)
{
	const char *stop;

	switch (*p) {
	case '"':
		return skip_string(code, p, end);
	case '\'':
		return p + (begins(p, end, "'\"'") ? 3 : 1);
	case '\\': /* "\/", or the character '\"' */
		return p + 1 +
		    (begins(p, end, "\\/") || begins(p, end, "\\\""));
	case '/':
		if (begins(p, end, "/-"))
			return skip_block_comment(p, end);
		return p + 1 + begins(p, end, "//");
	case '-':
		if (!begins(p, end, "--"))
			break;
		stop = memchr(p, '\n', (size_t)(end - p));
		return stop != NULL ? stop : end;
	}
	return p + 1;
}

/*
 * Read code from "code" on, and return the start of the comment or string that
 * holds "at", or NULL.  "stop" is then its end, or NULL if it has none.
 */
const char *
quoted_around(
    const char *code, const char *at, const char *end, const char **stop)
{
	const char *p;

	for (p = code; p < at; p = *stop)
		if ((*stop = skip(code, p, end)) == NULL || *stop > at)
			return p;
	return NULL;
}

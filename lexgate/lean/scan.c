/*
 * Where each kind of token ends, by the rules of Lean.Parser.Basic.  The text
 * has NULs after "end", so looking a few bytes ahead is always safe.  NULL
 * means that the token is never closed.
 */

#include <ctype.h>
#include <string.h>

#include "base/utf8.h"
#include "lean.h"

#define ESCAPE_OPEN "«"
#define ESCAPE_CLOSE "»"

/* By ASCII code: 's' may start a name, and 'r' be in the rest of one. */
static const char ascii[256] = "                                "
			       " r     r        rrrrrrrrrr     r"
			       " ssssssssssssssssssssssssss    s"
			       " ssssssssssssssssssssssssss     ";

static bool
between(uint32_t c, uint32_t low, uint32_t high)
{
	return c >= low && c <= high;
}

static bool
is_letter_like(uint32_t c)
{
	if (c > 0x214f)
		return between(c, 0x1d49c, 0x1d59f);
	return c >= 0x2100 || between(c, 0x1f00, 0x1ffe) ||
	    (between(c, 0x3b1, 0x3fb) && c != 0x3bb) ||
	    (between(c, 0x391, 0x3a9) && c != 0x3a0 && c != 0x3a3) ||
	    (between(c, 0xc0, 0x17f) && c != 0xd7 && c != 0xf7);
}

static bool
is_subscript(uint32_t c)
{
	return between(c, 0x2080, 0x2089) || between(c, 0x2090, 0x209c) ||
	    between(c, 0x1d62, 0x1d6a) || c == 0x2c7c;
}

static bool
is_escape(const char *p)
{
	return memcmp(p, ESCAPE_OPEN, 2) == 0;
}

/* Decode a character beyond ASCII, of text that is known to be valid. */
static inline size_t
decode(const char *p, uint32_t *c)
{
	const unsigned char *u = (const unsigned char *)p;

	if (u[0] >= 0xf0 || u[0] < 0xc0)
		return utf8_decode(p, 4, c);
	*c = (u[0] & 0x1fU) << 6 | (u[1] & 0x3f);
	if (u[0] < 0xe0)
		return 2;
	*c = *c << 6 | (u[2] & 0x3f);
	return 3;
}

/* The length of the character at "p" if it can start a name, or else 0. */
size_t
name_start(const char *p)
{
	uint32_t c;
	size_t n;

	if ((unsigned char)*p < 0x80)
		return ascii[(unsigned char)*p] == 's';
	n = decode(p, &c);
	return n > 0 && (is_letter_like(c) || is_escape(p)) ? n : 0;
}

/* The length of the character at "p" if it can continue a name, or else 0. */
size_t
name_rest(const char *p)
{
	uint32_t c;
	size_t n;

	if ((unsigned char)*p < 0x80)
		return ascii[(unsigned char)*p] > ' ';
	n = decode(p, &c);
	return n > 0 && (is_subscript(c) || is_letter_like(c)) ? n : 0;
}

static const char *
scan_part(const char *p, const char *end)
{
	size_t n;

	if (is_escape(p)) {
		p = memmem(p, (size_t)(end - p), ESCAPE_CLOSE, 2);
		return p != NULL ? p + 2 : NULL;
	}
	for (;; p += n) {
		while (ascii[(unsigned char)*p] > ' ')
			p++;
		if ((unsigned char)*p < 0x80 || (n = name_rest(p)) == 0)
			return p;
	}
}

/* "root" is where the first part of a dotted name ends. */
const char *
scan_name(const char *p, const char *end, const char **root)
{
	*root = p = scan_part(p, end);
	while (p != NULL && *p == '.' && name_start(p + 1) > 0)
		p = scan_part(p + 1, end);
	return p;
}

/*
 * A name in its plainest spelling, cut short if need be: no guillemets and no
 * "_root_.".  A dot between guillemets parts nothing, so it becomes a space.
 */
size_t
name_plain(const char *p, size_t len, char out[WORD_LEN_MAX + 1])
{
	const char *end = p + len;
	bool escaped = false;
	size_t n = 0;

	for (; p < end && n < WORD_LEN_MAX; p++) {
		if (memcmp(p, escaped ? ESCAPE_CLOSE : ESCAPE_OPEN, 2) == 0) {
			escaped = !escaped;
			p++;
		} else if (escaped && *p == '.')
			out[n++] = ' ';
		else if (*p == '.' && n == 6 && memcmp(out, "_root_", 6) == 0)
			n = 0;
		else
			out[n++] = *p;
	}
	out[n] = '\0';
	return n;
}

/* The engine keeps examples, and the judge its own constants, under these. */
bool
name_is_reserved(const char *p)
{
	return strncmp(p, "_proofgate", 10) == 0 ||
	    (strncmp(p, "_example", 8) == 0 && name_rest(p + 8) == 0);
}

/* From inside a block comment, find its end. */
static const char *
scan_comment_body(const char *p, const char *end)
{
	const char *slash;
	size_t depth = 1;

	for (; depth > 0; p = slash + 1) {
		if (p >= end ||
		    (slash = memchr(p, '/', (size_t)(end - p))) == NULL)
			return NULL;
		if (slash > p && slash[-1] == '-')
			depth--;
		else if (slash[1] == '-') {
			depth++;
			slash++;
		}
	}
	return p;
}

static bool
opens_doc(const char *p)
{
	return p[0] == '/' && p[1] == '-' && (p[2] == '-' || p[2] == '!');
}

/*
 * From the opener of a block comment, find its end.  Lean skips the character
 * after the opener.  After a doc comment's opener it also skips blanks and
 * whole comments, so a closer inside one of those does not end the doc comment.
 */
const char *
scan_comment(const char *p, const char *end)
{
	bool doc = opens_doc(p);

	for (p += 3; doc && p != NULL;) {
		p += strspn(p, " \n");
		if (p[0] == '-' && p[1] == '-')
			p = scan_line(p, end);
		else if (p[0] == '/' && p[1] == '-' && !opens_doc(p))
			p = scan_comment_body(p + 3, end);
		else if (*p == '\t' || *p == '\r') /* which Lean refuses */
			return NULL;
		else
			break;
	}
	return p != NULL ? scan_comment_body(p, end) : NULL;
}

/* A carriage return ends no line. */
const char *
scan_line(const char *p, const char *end)
{
	p = memchr(p, '\n', (size_t)(end - p));
	return p != NULL ? p : end;
}

static const char *
scan_digits(const char *p, int base)
{
	while (*p == '_' ||
	    (base == 16 ? isxdigit((unsigned char)*p) :
			  *p >= '0' && *p < '0' + base))
		p++;
	return p;
}

const char *
scan_number(const char *p)
{
	const char *exponent;

	if (p[0] == '0' && (p[1] | ' ') == 'x')
		return scan_digits(p + 2, 16);
	if (p[0] == '0' && (p[1] | ' ') == 'o')
		return scan_digits(p + 2, 8);
	if (p[0] == '0' && (p[1] | ' ') == 'b')
		return scan_digits(p + 2, 2);
	p = scan_digits(p, 10);
	if (p[0] == '.' && p[1] != '.' && isdigit((unsigned char)*++p))
		p = scan_digits(p, 10);
	if ((*p | ' ') != 'e')
		return p;
	exponent = p + 1 + (p[1] == '+' || p[1] == '-');
	return isdigit((unsigned char)*exponent) ? scan_digits(exponent, 10) :
						   p;
}

/* From a backslash; NULL if Lean knows no such escape. */
static const char *
scan_escape(const char *p)
{
	int digits = p[1] == 'x' ? 2 : p[1] == 'u' ? 4 : 0;

	if (digits == 0 && (p[1] == '\0' || strchr("\\\"'rnt", p[1]) == NULL))
		return NULL;
	for (p += 2; digits > 0; digits--)
		if (!isxdigit((unsigned char)*p++))
			return NULL;
	return p;
}

/* From a single quote; NULL if it begins no character literal. */
const char *
scan_character(const char *p)
{
	uint32_t c;

	if (*++p == '\'')
		return NULL;
	p = *p == '\\' ? scan_escape(p) : p + utf8_decode(p, 4, &c);
	return p != NULL && *p == '\'' ? p + 1 : NULL;
}

/* A backslash and a newline join two lines, but no more than two. */
static bool
is_gap(const char *p)
{
	return p[1] == '\n' && p[2 + strspn(p + 2, " \t\r")] != '\n';
}

/*
 * From the byte before a string's contents, find the end of its closing quote
 * or, if it is "interpolated", of its next opening brace.  Sets "faulty" at an
 * escape that Lean refuses.
 */
const char *
scan_string(const char *p, const char *end, bool interpolated, bool *faulty)
{
	for (p++; p < end; p++) {
		if (*p == '"' || (interpolated && *p == '{'))
			return p + 1;
		if (*p != '\\')
			continue;
		if (scan_escape(p) == NULL && !is_gap(p))
			*faulty = true;
		p++;
	}
	return NULL;
}

/* From the "r", which hashes and a quote are known to follow. */
const char *
scan_raw_string(const char *p, const char *end)
{
	size_t hashes = strspn(p + 1, "#");

	for (p += hashes + 2; p < end; p++)
		if (*p == '"' && strspn(p + 1, "#") >= hashes)
			return p + 1 + hashes;
	return NULL;
}

/*
 * From a "#", find the end of the longest known #command, or return NULL.  It
 * need not be a whole word: Lean reads "#evalx" as "#eval x".
 */
const char *
scan_hash_command(const char *p, unsigned *word)
{
	size_t len = 1;

	while (len < 32 && ascii[(unsigned char)p[len]] > ' ')
		len++;
	for (; len > 1; len--)
		if (word_is(*word = word_find(p, len), IS_HASH_PREFIX))
			return p + len;
	return NULL;
}

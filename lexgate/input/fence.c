/*
 * Read fences as CommonMark does, with two exceptions.  We forgive three
 * mistakes that models make: an opener at the end of a line of prose, a closer
 * at the end of a line of code, and a Lean fence begun while another is open.
 * And a fence inside a comment or a string of the Lean code does not count.
 */

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "fence.h"
#include "quoted.h"
#include "text.h"

#define FENCE_MIN 3
#define CODE_INDENT 4	/* a fence indented this much more is only text */
#define UNCLOSED_MAX 32 /* each unclosed comment costs a pass over the text */

/* A run of backticks or tildes, and what shares its line. */
struct delimiter {
	const char *line;
	const char *start;
	size_t len;
	const char *rest; /* less white space at either end */
	size_t rest_len;
	bool leading; /* only white space is before it */
};

struct fence {
	struct delimiter opener;
	bool lean;
	const char *body; /* NULL: there is no fence */
	const char *end;  /* NULL: it has not been closed */
};

/* How far the Lean code has been searched for comments and strings. */
struct code_cursor {
	const char *next; /* outside them; NULL if one is never closed */
	const char *end;
	bool fenced;	      /* the code needs a closing fence */
	bool in_line_comment; /* the last delimiter was in one */
	unsigned unclosed;    /* comments and strings, so far */
};

static bool
is_fence_char(char c)
{
	return c == '`' || c == '~';
}

/* Find the delimiter that begins a line, or else its last run of backticks. */
static bool
find_delimiter(const char *line, const char *eol, struct delimiter *r)
{
	const char *p = line + text_leading_blanks(line, (size_t)(eol - line));

	r->line = line;
	r->leading = eol - p >= FENCE_MIN && is_fence_char(*p) && p[1] == *p &&
	    p[2] == *p;
	if (!r->leading) {
		if ((p = memrchr(p, '`', (size_t)(eol - p))) == NULL)
			return false;
		while (p > line && p[-1] == '`')
			p--;
	}
	for (r->start = p; p < eol && *p == *r->start; p++)
		continue;
	r->len = (size_t)(p - r->start);
	r->rest = p + text_leading_blanks(p, (size_t)(eol - p));
	r->rest_len = text_trimmed_len(r->rest, (size_t)(eol - r->rest));
	return r->len >= FENCE_MIN;
}

/* Code between backticks on one line is no fence. */
static bool
can_open(const struct delimiter *r)
{
	return r->leading && memchr(r->rest, '`', r->rest_len) == NULL;
}

static bool
opens_lean(const struct delimiter *r)
{
	size_t n = 4;

	if (r->rest_len < n || strncasecmp(r->rest, "lean", n) != 0)
		return false;
	n += r->rest_len > n && r->rest[n] == '4';
	return r->rest_len == n ||
	    (can_open(r) && r->rest[n] != '\0' && strchr(" \t,:{", r->rest[n]));
}

static size_t
column(const struct delimiter *r)
{
	return (size_t)(r->start - r->line);
}

static const char *
next_line(const char *p, const char *end)
{
	const char *newline = memchr(p, '\n', (size_t)(end - p));

	return newline != NULL ? newline + 1 : end;
}

/* Move "p" past the next line that has a fence of that mark, if any has. */
static bool
next_fence(const char **p, const char *end, char mark, struct delimiter *r)
{
	const char *line;

	while ((line = *p) < end) {
		*p = next_line(line, end);
		if (find_delimiter(line, *p, r) && *r->start == mark &&
		    (r->leading || r->rest_len == 0 || opens_lean(r)))
			return true;
	}
	return false;
}

/*
 * Was the comment or string from "p" to "stop" left open, and closed by chance
 * in later text?  If so, its first, third and further odd fences are closers.
 * We believe that if a Lean fence opens straight after such a closer, or if no
 * fence remains after "stop" to end the code.
 */
static bool
was_left_open(
    const struct code_cursor *code, const char *p, const char *stop, char mark)
{
	bool odd = false;
	struct delimiter r;

	for (; next_fence(&p, stop, mark, &r); odd = !odd)
		if (odd && opens_lean(&r))
			return true;
	return odd && code->fenced && !next_fence(&stop, code->end, mark, &r);
}

/* Is a delimiter within a block comment or a string of the code? */
static bool
is_quoted(struct code_cursor *code, const struct delimiter *r)
{
	const char *start, *stop;

	if (code->next == NULL || code->unclosed == UNCLOSED_MAX)
		return false;
	if (code->next <= r->start) {
		code->in_line_comment = false;
		start = quoted_around(code->next, r->start, code->end, &stop);
		if (start == NULL) {
			code->next = r->start;
			return false;
		}
		code->in_line_comment = *start == '-';
		if (stop == NULL ||
		    (!code->in_line_comment &&
			was_left_open(code, start, stop, *r->start))) {
			code->next = NULL;
			code->unclosed++;
			return false;
		}
		code->next = stop;
	}
	return !code->in_line_comment;
}

/*
 * Take a delimiter met inside "f".  True if the fence ends there for certain.
 */
static bool
ends_fence(struct fence *f, const struct delimiter *r)
{
	bool level = r->leading && column(r) < column(&f->opener) + CODE_INDENT;

	if (*r->start != *f->opener.start || r->len < f->opener.len)
		return false;
	if (opens_lean(r))
		return level || !f->lean;
	if (r->rest_len > 0 && (!level || isalnum((unsigned char)*r->rest)))
		return false;

	/* A misplaced closer ends the code, unless a proper one follows. */
	if (level || f->end == NULL)
		f->end = r->leading ? r->line : r->start;
	return level;
}

static struct fence
last_lean_fence(const char *p, const char *end)
{
	struct fence last = { 0 }, other = { 0 }, *current = NULL;
	struct code_cursor code = { .end = end, .fenced = true };
	const char *eol, *next;
	struct delimiter r;

	for (; p < end; p = next) {
		eol = memchr(p, '\n', (size_t)(end - p));
		next = eol != NULL ? eol + 1 : end;
		if (!find_delimiter(p, eol != NULL ? eol : end, &r) ||
		    (current == &last && is_quoted(&code, &r)) ||
		    (current != NULL && !ends_fence(current, &r)))
			continue;
		if (opens_lean(&r))
			current = &last;
		else
			current =
			    current == NULL && can_open(&r) ? &other : NULL;
		if (current != NULL)
			*current =
			    (struct fence){ r, current == &last, next, NULL };
		code.next = next;
	}
	return last;
}

/* The opener's indent, or as much of it as every line has: columns matter. */
static size_t
indent_of(const struct fence *f)
{
	const char *next, *p;
	size_t cut = column(&f->opener), len, n;

	for (p = f->body; cut > 0 && p < f->end; p = next) {
		next = next_line(p, f->end);
		len = (size_t)(next - p);
		if ((n = text_leading_blanks(p, len)) < len && n < cut)
			cut = n;
	}
	return cut;
}

static void
dedent(const struct fence *f, struct buf *out)
{
	const char *next, *p;
	size_t cut = indent_of(f), n;

	for (p = f->body; p < f->end; p = next) {
		next = cut > 0 ? next_line(p, f->end) : f->end;
		for (n = 0; n < cut && p < next && (*p == ' ' || *p == '\t');
		     n++)
			p++;
		buf_add(out, p, (size_t)(next - p));
	}
}

/* Find the fence of a completion's code.  Returns NULL, or why there is none.
 */
static const char *
find_code(const char *text, size_t len, struct fence *f)
{
	const char *end = text + len, *p, *start = text;
	bool thinking = false;

	for (p = text; (p = memmem(p, (size_t)(end - p), "think>", 6)) != NULL;
	     p += 6)
		if (p - text >= 2 && p[-2] == '<' && p[-1] == '/') {
			start = p + 6;
			thinking = false;
		} else if (p > text && p[-1] == '<')
			thinking = true;
	if (thinking)
		return "<think> is never closed; was the completion cut short?";
	*f = last_lean_fence(start, end);
	if (f->body == NULL)
		return start == text ?
		    "the completion has no lean4 or lean fence" :
		    "the completion has no lean4 or lean fence after </think>";
	if (f->end == NULL)
		return "the last Lean fence is never closed; was the completion "
		       "cut short?";
	return NULL;
}

/* Append a completion's code.  Returns NULL, or why there is none. */
const char *
fence_extract(const char *text, size_t len, struct buf *out)
{
	const char *none;
	struct fence f;

	if ((none = find_code(text, len, &f)) == NULL)
		dedent(&f, out);
	return none;
}

/* The line on which that code begins, and the indent that it loses. */
struct position
fence_origin(const char *text, size_t len)
{
	struct position origin = { 1, 0 };
	struct fence f;

	if (find_code(text, len, &f) != NULL)
		return origin;
	for (; text < f.body; text++)
		origin.line += *text == '\n';
	origin.column = (long long)indent_of(&f);
	return origin;
}

/*
 * The length of a continuation: up to its first fence of backticks.  Tildes do
 * not count, since "~~~" is an operator.  Nor does a fence that ends a line
 * comment, if indented code follows.
 */
size_t
fence_first(const char *text, size_t len)
{
	const char *end = text + len, *p = text;
	struct code_cursor code = { .next = text, .end = end };
	struct delimiter r;

	while (next_fence(&p, end, '`', &r))
		if (!is_quoted(&code, &r) &&
		    !(code.in_line_comment && p < end && *p == ' '))
			return (size_t)((r.leading ? r.line : r.start) - text);
	return len;
}

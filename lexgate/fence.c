/*
 * Fences are read as CommonMark reads them, but for three slips that models
 * make and that change nothing of what they meant: an opener at the end of a
 * line of prose, a closer at the end of a line of code, and a new Lean fence
 * begun with the last fence still open.  And within Lean code, a fence in a
 * comment or a string is none.
 */

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "fence.h"
#include "quoted.h"
#include "tidy.h"

#define FENCE_MIN 3
#define CODE_INDENT 4 /* this much deeper, a fence is the outer one's text */
#define SLIPS_MAX 32  /* each may cost a pass over the text */

/* A run of backticks or tildes, and what shares its line. */
struct run {
	const char *line;
	const char *start;
	size_t len;
	const char *rest; /* less white space at either end */
	size_t rest_len;
	bool leading; /* only white space is before it */
};

struct fence {
	struct run opener;
	bool lean;
	const char *body; /* NULL: there is no fence */
	const char *end;  /* NULL: it has not been closed */
};

/* How far Lean code has been read for its comments and strings. */
struct reader {
	const char *next; /* in none of them; NULL if one was left open */
	const char *end;
	bool fenced;	      /* a fence must end it */
	bool in_line_comment; /* the last run was */
	unsigned slips;	      /* how many were left open */
};

static bool
is_mark(char c)
{
	return c == '`' || c == '~';
}

/* The run that begins the line, or else its last run of backticks. */
static bool
find_run(const char *line, const char *eol, struct run *r)
{
	const char *p = line + tidy_blanks(line, (size_t)(eol - line));

	r->line = line;
	r->leading =
	    eol - p >= FENCE_MIN && is_mark(*p) && p[1] == *p && p[2] == *p;
	if (!r->leading) {
		if ((p = memrchr(p, '`', (size_t)(eol - p))) == NULL)
			return false;
		while (p > line && p[-1] == '`')
			p--;
	}
	for (r->start = p; p < eol && *p == *r->start; p++)
		continue;
	r->len = (size_t)(p - r->start);
	r->rest = p + tidy_blanks(p, (size_t)(eol - p));
	r->rest_len = tidy_trimmed(r->rest, (size_t)(eol - r->rest));
	return r->len >= FENCE_MIN;
}

/* Code between backticks on one line is no fence. */
static bool
opens(const struct run *r)
{
	return r->leading && memchr(r->rest, '`', r->rest_len) == NULL;
}

static bool
opens_lean(const struct run *r)
{
	size_t n = 4;

	if (r->rest_len < n || strncasecmp(r->rest, "lean", n) != 0)
		return false;
	n += r->rest_len > n && r->rest[n] == '4';
	return r->rest_len == n ||
	    (opens(r) && r->rest[n] != '\0' && strchr(" \t,:{", r->rest[n]));
}

static size_t
column(const struct run *r)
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
next_fence(const char **p, const char *end, char mark, struct run *r)
{
	const char *line;

	while ((line = *p) < end) {
		*p = next_line(line, end);
		if (find_run(line, *p, r) && *r->start == mark &&
		    (r->leading || r->rest_len == 0 || opens_lean(r)))
			return true;
	}
	return false;
}

/*
 * Was the comment or string from "p" to "stop" left open, and closed by chance
 * in later text?  Then its first fence ends the code, and every other one from
 * there on is a closer too.  That shows if one of those opens Lean, or if no
 * fence is left to end the code.
 */
static bool
overruns(const struct reader *code, const char *p, const char *stop, char mark)
{
	bool odd = false;
	struct run r;

	for (; next_fence(&p, stop, mark, &r); odd = !odd)
		if (odd && opens_lean(&r))
			return true;
	return odd && code->fenced && !next_fence(&stop, code->end, mark, &r);
}

/* Is a run within a block comment or a string of the code being read? */
static bool
is_quoted(struct reader *code, const struct run *r)
{
	const char *start, *stop;

	if (code->next == NULL || code->slips == SLIPS_MAX)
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
			overruns(code, start, stop, *r->start))) {
			code->next = NULL;
			code->slips++;
			return false;
		}
		code->next = stop;
	}
	return !code->in_line_comment;
}

/* Take a run inside "f".  True if the fence is over. */
static bool
inside(struct fence *f, const struct run *r)
{
	bool level = r->leading && column(r) < column(&f->opener) + CODE_INDENT;

	if (*r->start != *f->opener.start || r->len < f->opener.len)
		return false;
	if (opens_lean(r))
		return level || !f->lean;
	if (r->rest_len > 0 && (!level || isalnum((unsigned char)*r->rest)))
		return false;

	/* A doubtful closer stands until a proper one comes. */
	if (level || f->end == NULL)
		f->end = r->leading ? r->line : r->start;
	return level;
}

static struct fence
last_lean_fence(const char *p, const char *end)
{
	struct fence last = { 0 }, other = { 0 }, *current = NULL;
	struct reader code = { .end = end, .fenced = true };
	const char *eol, *next;
	struct run r;

	for (; p < end; p = next) {
		eol = memchr(p, '\n', (size_t)(end - p));
		next = eol != NULL ? eol + 1 : end;
		if (!find_run(p, eol != NULL ? eol : end, &r) ||
		    (current == &last && is_quoted(&code, &r)) ||
		    (current != NULL && !inside(current, &r)))
			continue;
		if (opens_lean(&r))
			current = &last;
		else
			current = current == NULL && opens(&r) ? &other : NULL;
		if (current != NULL)
			*current =
			    (struct fence){ r, current == &last, next, NULL };
		code.next = next;
	}
	return last;
}

/* Lines lose the opener's indent, but all alike: layout has meaning. */
static void
dedent(const struct fence *f, struct buf *out)
{
	const char *next, *p;
	size_t cut = column(&f->opener), len, n;

	for (p = f->body; cut > 0 && p < f->end; p = next) {
		next = next_line(p, f->end);
		len = (size_t)(next - p);
		if ((n = tidy_blanks(p, len)) < len && n < cut)
			cut = n;
	}
	for (p = f->body; p < f->end; p = next) {
		next = cut > 0 ? next_line(p, f->end) : f->end;
		for (n = 0; n < cut && p < next && (*p == ' ' || *p == '\t');
		     n++)
			p++;
		buf_add(out, p, (size_t)(next - p));
	}
}

/* Append a completion's code.  Returns NULL, or why there is none. */
const char *
fence_extract(const char *text, size_t len, struct buf *out)
{
	const char *end = text + len, *p, *start = text;
	struct fence f;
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
	f = last_lean_fence(start, end);
	if (f.body == NULL)
		return start == text ?
		    "the completion has no lean4 or lean fence" :
		    "the completion has no lean4 or lean fence after </think>";
	if (f.end == NULL)
		return "the last Lean fence is never closed; was the completion "
		       "cut short?";
	dedent(&f, out);
	return NULL;
}

/*
 * The length of a continuation: up to its first fence.  "~~~" is Lean's, and so
 * is a fence that ends a line comment, if indented code goes on below it.
 */
size_t
fence_first(const char *text, size_t len)
{
	const char *end = text + len, *p = text;
	struct reader code = { .next = text, .end = end };
	struct run r;

	while (next_fence(&p, end, '`', &r))
		if (!is_quoted(&code, &r) &&
		    !(code.in_line_comment && p < end && *p == ' '))
			return (size_t)((r.leading ? r.line : r.start) - text);
	return len;
}

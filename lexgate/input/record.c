/*
 * Find where each record ends, from its quotes, brackets and layout alone;
 * json_parse() checks the grammar.  A value that is too large is replaced by a
 * marker as the record is copied.  That bounds memory, and keeps the id and the
 * other samples of a record with one huge completion.
 */

#include <string.h>

#include "bounds.h"
#include "record.h"
#include "text.h"

/*
 * Marks a dropped value.  The input's own control bytes are escaped when
 * copied.
 */
#define DROPPED '\1'

/* Room, past the limits, for the labels that follow a large value. */
#define SPARE_BYTES MIB
#define SPARE_VALUES 4096

#define QUOTE(x) #x
#define FIGURE(x) QUOTE(x)

struct scan {
	struct records *r;
	struct buf *out;
	size_t indent; /* of the record's first byte */
	size_t depth;
	char closer[NESTING_MAX];
	size_t values;
	size_t member;	      /* where in "out" the top-level member starts */
	size_t value;	      /* ... and its value, if that is a container */
	size_t values_before; /* the count at the start of that value */
	bool dropping;	      /* that value is being dropped */
	bool full;	      /* the rest of the record is being dropped */
	bool pretty_printed;  /* the first line held a brace alone */
	bool multiline;
	bool broken;
	const char *over_limit;
};

static int
peek(struct records *r)
{
	struct source *s = r->source;

	if (s->pos == s->text.len && !source_more(s))
		return -1;
	return (unsigned char)s->text.data[s->pos];
}

/* Step over the byte "c" that peek() gave.  True if it ends a line. */
static bool
step(struct records *r, int c)
{
	bool newline = c == '\r' || (c == '\n' && !r->after_cr);

	r->source->pos++;
	r->after_cr = c == '\r';
	r->column = c == '\r' || c == '\n' ? 0 : r->column + 1;
	r->newlines += newline;
	return newline;
}

static bool
is_space(int c)
{
	return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static void
keep(struct scan *s, const char *p, size_t len)
{
	if (!s->dropping && !s->full)
		buf_add(s->out, p, len);
}

static void
keep_byte(struct scan *s, int c)
{
	char byte = (char)c;

	keep(s, &byte, 1);
}

static void
drop_from(struct scan *s, size_t start)
{
	if (s->dropping || s->full)
		return;
	s->out->len = start;
	buf_printf(s->out, "\"%c\"", DROPPED);
}

/* Drop the top-level member's array or object, which we are inside. */
static void
drop_value(struct scan *s)
{
	drop_from(s, s->value);
	s->dropping = true;
}

static void
check_size(struct scan *s)
{
	if (s->dropping || s->full)
		return;
	if (s->depth > 1 &&
	    (s->values > VALUES_MAX || s->out->len > RECORD_MAX + SPARE_BYTES))
		drop_value(s);
	else if (s->values > VALUES_MAX + SPARE_VALUES ||
	    s->out->len > RECORD_MAX + 2 * SPARE_BYTES) {
		s->out->len = s->member;
		buf_putc(s->out, '}');
		s->full = true;
		s->over_limit = "the record is too large";
	}
}

/* The first quote or control byte, or else "end". */
static const char *
next_stop(const char *p, const char *end)
{
	while (p < end && *p != '"' && (unsigned char)*p >= ' ')
		p++;
	return p;
}

/* Copy the plain part of a string, stopping short of half an escape. */
static void
copy_plain(struct scan *s, bool wanted)
{
	struct source *in = s->r->source;
	const char *start = in->text.data + in->pos;
	const char *p = next_stop(start, in->text.data + in->text.len), *run;

	for (run = p; run > start && run[-1] == '\\'; run--)
		continue;
	p -= (p - run) % 2;
	if (wanted)
		keep(s, start, (size_t)(p - start));
	in->pos += (size_t)(p - start);
	s->r->column += (size_t)(p - start);
}

/* In a full record there is still room for a label, and for the problem. */
static size_t
string_max(const struct scan *s)
{
	if (s->out->len <= RECORD_MAX)
		return STRING_MAX;
	return s->depth > 1 ? LABEL_MAX : CODE_MAX;
}

/*
 * Copy a string, from after its opening quote.  A newline cuts it short, and is
 * left unread.
 */
static void
scan_string(struct scan *s)
{
	size_t start = s->out->len;
	bool escaped = false, wanted = true;
	int c;

	keep_byte(s, '"');
	for (;;) {
		if (!escaped)
			copy_plain(s, wanted);
		if (s->out->len - start > string_max(s))
			wanted = false;
		if ((c = peek(s->r)) == -1 || c == '\n') {
			s->broken = true;
			return;
		}
		step(s->r, c == '\r' ? ' ' : c);
		if (c == '"' && !escaped)
			break;
		s->broken |= c < ' ' && escaped;
		escaped = c == '\\' && !escaped;
		if (wanted && c >= ' ')
			keep_byte(s, c);
		else if (wanted && !s->dropping && !s->full)
			buf_printf(s->out, "\\u%04x", (unsigned)c);
	}
	if (wanted)
		keep_byte(s, '"');
	else
		drop_from(s, start);
}

static void
open_bracket(struct scan *s, int c)
{
	if (s->depth == 1) {
		s->value = s->out->len;
		s->values_before = s->values;
	}
	if (s->depth < NESTING_MAX)
		s->closer[s->depth] = c == '{' ? '}' : ']';
	else {
		s->over_limit = "the record nests more than " FIGURE(
		    NESTING_MAX) " levels deep";
		drop_value(s);
	}
	s->depth++;
	s->values++;
	keep_byte(s, c);
}

static void
close_bracket(struct scan *s, int c)
{
	keep_byte(s, c);
	if (s->depth == 0 ||
	    (--s->depth < NESTING_MAX && s->closer[s->depth] != c))
		s->broken = true;
	if (s->depth == 1 && s->dropping) {
		s->dropping = false;
		s->values = s->values_before;
	}
}

static void
scan_token(struct scan *s, int c)
{
	if (c == '"')
		scan_string(s);
	else if (c == '{' || c == '[')
		open_bracket(s, c);
	else if (c == '}' || c == ']')
		close_bracket(s, c);
	else {
		if (c == ',' && s->depth == 1 && !s->full)
			s->member = s->out->len;
		s->values += c == ',' || c == ':';
		keep_byte(s, c);
	}
	check_size(s);
}

/* Can "c", first on its line, be part of the record and not start another? */
static bool
line_belongs(const struct scan *s, int c)
{
	if (c == -1)
		return false;
	if (s->r->column > s->indent || c == '"' || c == ',' || c == '}')
		return true;
	if (s->broken || s->depth > NESTING_MAX ||
	    s->closer[s->depth - 1] != ']')
		return false;
	return c == ']' || s->pretty_printed;
}

/*
 * At the end of a line, with the record unfinished: does the next line go on
 * with it?  If a line was cut short, the one after must not be lost as well.
 */
static bool
continues(struct scan *s)
{
	struct records *r = s->r;
	size_t newlines = r->newlines;
	bool plain = !s->pretty_printed && !s->multiline && !r->in_array;
	int c;

	if (plain && s->broken)
		return false;
	while (is_space(c = plain && source_quiet(r->source) ? -1 : peek(r)))
		step(r, c);
	if (line_belongs(s, c)) {
		s->multiline = true;
		return true;
	}
	if (!r->in_array)
		r->number += r->newlines - newlines;
	return false;
}

/* Copy a record: up to the end of its line or, in an array, of its element. */
static void
scan_record(struct scan *s)
{
	struct records *r = s->r;
	bool line_start = false;
	int c;

	while ((c = peek(r)) != -1) {
		if (r->in_array && s->depth == 0 && (c == ',' || c == ']'))
			return;
		if (step(r, c)) {
			s->pretty_printed |= !s->multiline && s->depth == 1 &&
			    text_trimmed_len(s->out->data, s->out->len) == 1;
			r->line_used = false;
			if (s->depth == 0 || !continues(s))
				return;
			r->line_used = line_start = true;
			keep_byte(s, ' ');
			continue;
		}

		/*
		 * In a broken record, a "}" at the record's own indent ends it.
		 */
		if (s->broken && line_start && c == '}' &&
		    r->column <= s->indent + 1)
			s->depth = 1;
		line_start = false;
		scan_token(s, c);
		if (r->in_array && s->depth == 0 && (c == '}' || c == ']'))
			return;
	}
}

/* Step over white space and byte-order marks, which cat(1) leaves midway. */
static int
skip_space(struct records *r)
{
	struct source *s = r->source;
	int c;

	while ((c = peek(r)) != -1) {
		while (c == 0xef && s->text.len - s->pos < 3 && source_more(s))
			continue;
		if (text_bom_len(s->text.data + s->pos, s->text.len - s->pos) >
		    0)
			s->pos += 3;
		else if (!is_space(c))
			break;
		else if (step(r, c)) {
			r->number += !r->line_used && !r->in_array;
			r->line_used = false;
		}
	}
	return c;
}

/* After a "[" at the top: does it hold records, or is it one bad line? */
static bool
opens_array(struct records *r)
{
	int c;

	while ((c = peek(r)) == ' ' || c == '\t')
		step(r, c);
	return c == '{' || c == '\r' || c == '\n' ||
	    (c == ']' && r->number == 0);
}

/* Step to the start of a record.  False at the end of the file. */
static bool
find_record(struct scan *s)
{
	struct records *r = s->r;
	int c;

	while ((c = skip_space(r)) != -1) {
		r->line_used = true;
		s->indent = r->column;
		if (r->in_array ? c != ',' && c != ']' : c != '[')
			return true;
		step(r, c);
		if (c == '[' && !opens_array(r)) {
			open_bracket(s, c);
			return true;
		}
		r->in_array = c != ']';
	}
	return false;
}

static void
parse(struct scan *s, struct record *rec)
{
	struct json_doc *doc = &s->r->doc;

	rec->over_limit = s->over_limit;
	if (s->out->data[0] != '{')
		rec->error = "not a JSON object, as every record must be";
	else if (s->depth > 0)
		rec->error = "incomplete JSON";
	else if (s->broken ||
	    (rec->root = json_parse(
		 doc, s->out->data, s->out->len, JSON_LAX)) == NULL)
		rec->error =
		    s->broken || strcmp(doc->error, "invalid JSON") == 0 ?
		    "invalid JSON; look for a stray comma, quote or backslash" :
		    doc->error;
}

/* 1 for a record, good until the next; 0 at the end; -1 on a source's error. */
int
records_next(struct records *r, struct record *rec)
{
	struct scan s = { .r = r, .out = &r->text, .member = 1 };
	bool found;

	buf_reset(&r->text);
	found = find_record(&s);
	*rec =
	    (struct record){ .line = r->newlines + 1, .number = ++r->number };
	if (found) {
		scan_record(&s);
		parse(&s, rec);
	} else if (r->in_array) {
		r->in_array = false;
		rec->error =
		    "the array is never closed; is the file cut short?";
		found = true;
	}
	if (rec->root == NULL && r->source->error != NULL)
		return -1;
	return found;
}

void
records_free(struct records *r)
{
	buf_free(&r->text);
	json_free(&r->doc);
}

/* Was this value, or any inside it, dropped for its size? */
bool
record_dropped(const struct json *v)
{
	if (json_is(v, JSON_STRING))
		return v->raw[1] == DROPPED;
	return v != NULL && memchr(v->raw, DROPPED, v->len) != NULL;
}

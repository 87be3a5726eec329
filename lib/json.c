/*
 * Parsing JSON.  jsmn finds where tokens lie and checks next to nothing, so
 * the grammar is checked here, over its tokens and the gaps between them.
 * Nearly all of our text is inside strings, which jsmn reads a byte at a time;
 * so it is given an outline in which every string is empty.
 */

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define JSMN_STATIC
#define JSMN_PARENT_LINKS
#include <jsmn.h>

#include "json.h"
#include "lanes.h"
#include "utf8.h"

struct walk {
	const char *text;
	size_t len;
	size_t pos;
	size_t hidden; /* bytes before it that the outline lacks */
	const jsmntok_t *tokens;
	size_t count;
	size_t next;
	struct json *nodes;
	bool lax;
};

static bool value(struct walk *);

/* The closing quote of the string that starts after "p", or "end". */
static const char *
string_end(const char *p, const char *end)
{
	const char *quote, *run;

	while ((quote = memchr(p, '"', (size_t)(end - p))) != NULL) {
		for (run = quote; run > p && run[-1] == '\\'; run--)
			continue;
		if ((quote - run) % 2 == 0)
			return quote;
		p = quote + 1;
	}
	return end;
}

/*
 * Write the outline.  Returns an upper bound on the number of values, or 0 if
 * they nest too deeply: jsmn takes time in the square of the depth.
 */
static size_t
survey(const char *p, const char *end, size_t depth_max, struct buf *outline)
{
	size_t depth = 0, values = 1;
	const char *copied = p;

	buf_reset(outline);
	for (; p < end; p++)
		switch (*p) {
		case '"':
			buf_add(outline, copied, (size_t)(p + 1 - copied));
			if ((copied = p = string_end(p + 1, end)) == end)
				return values;
			break;
		case '[':
		case '{':
			if (++depth > depth_max)
				return 0;
			/* FALLTHROUGH */
		case ',':
		case ':':
			values++;
			break;
		case ']':
		case '}':
			depth -= depth > 0;
			break;
		default:
			break;
		}
	buf_add(outline, copied, (size_t)(end - copied));
	return values;
}

static void
skip_space(struct walk *w)
{
	char c;

	while (w->pos < w->len &&
	    ((c = w->text[w->pos]) == ' ' || c == '\n' || c == '\t' ||
		c == '\r'))
		w->pos++;
}

static bool
eat(struct walk *w, char c)
{
	skip_space(w);
	if (w->pos == w->len || w->text[w->pos] != c)
		return false;
	w->pos++;
	return true;
}

/* Step over one digit or more; NULL if there is none. */
static const char *
digits(const char *p, const char *end)
{
	const char *start = p;

	while (p < end && *p >= '0' && *p <= '9')
		p++;
	return p > start ? p : NULL;
}

static bool
is_number(const char *p, const char *end)
{
	if (p < end && *p == '-')
		p++;
	p = p < end && *p == '0' ? p + 1 : digits(p, end);
	if (p != NULL && p < end && *p == '.')
		p = digits(p + 1, end);
	if (p != NULL && p < end && (*p == 'e' || *p == 'E')) {
		p++;
		p = digits(p + (p < end && (*p == '+' || *p == '-')), end);
	}
	return p == end;
}

static bool
spells(const struct json *v, const char *word)
{
	return v->len == strlen(word) && memcmp(v->raw, word, v->len) == 0;
}

static bool
primitive(const struct walk *w, struct json *v)
{
	if (is_number(v->raw, v->raw + v->len))
		v->type = JSON_NUMBER;
	else if (spells(v, "true") || spells(v, "false"))
		v->type = JSON_BOOL;
	else if (spells(v, "null") ||
	    (w->lax &&
		(spells(v, "NaN") || spells(v, "Infinity") ||
		    spells(v, "-Infinity"))))
		v->type = JSON_NULL;
	else
		return false;
	return true;
}

static inline lane_flags
are_hex(const char *p)
{
	lanes v = lanes_load(p);

	return (v - '0' < 10) | ((v | 0x20) - 'a' < 6);
}

/* Bytes that need a closer look: the commonest escapes need none. */
static inline lane_flags
suspects(const char *p)
{
	lanes c = lanes_load(p), next = lanes_load(p + 1);
	lane_flags fine = (next == 'n') |
	    ((next == 'u') & are_hex(p + 2) & are_hex(p + 3) & are_hex(p + 4) &
		are_hex(p + 5));

	return (c < ' ') | ((c == '\\') & ~fine);
}

/* The length of the escape at "p", or 0.  The closing quote stops it. */
static size_t
escape_length(const char *p)
{
	size_t n = 2;

	if (p[1] != 'u')
		return p[1] != '\0' && strchr("\"\\/bfnrt", p[1]) != NULL ? 2 :
									    0;
	while (n < 6 && isxdigit((unsigned char)p[n]))
		n++;
	return n == 6 ? n : 0;
}

/* Of the string that begins here, whose end is known to be there. */
static bool
string(struct walk *w, struct json *v)
{
	const char *p = v->raw + 1, *end = string_end(p, w->text + w->len);
	size_t n;

	v->type = JSON_STRING;
	v->len = (unsigned)(end + 1 - v->raw);
	w->hidden += v->len - 2;
	for (; p < end; p += n) {
		while (end - p > LANES + 5 && lanes_first(suspects(p)) == LANES)
			p += LANES;
		if (end - p > LANES + 5)
			p += lanes_first(suspects(p));
		if (*p == '\\')
			n = escape_length(p);
		else
			n = (unsigned char)*p >= (w->lax ? 1 : ' ');
		if (n == 0)
			return false;
	}
	return w->lax || utf8_span(v->raw, v->len) == v->len;
}

static bool
key(struct walk *w)
{
	return w->next < w->count && w->tokens[w->next].type == JSMN_STRING &&
	    value(w) && eat(w, ':');
}

static bool
container(struct walk *w, struct json *v, enum json_type type)
{
	char close = type == JSON_OBJECT ? '}' : ']';

	v->type = type;
	w->pos++;
	if (eat(w, close))
		return true;
	do {
		if ((type == JSON_OBJECT && !key(w)) || !value(w))
			return false;
		v->count++;
	} while (eat(w, ','));
	return eat(w, close);
}

/* The next token must begin just here, and be a value. */
static bool
value(struct walk *w)
{
	const jsmntok_t *t;
	struct json *v;
	size_t first = w->next;
	int quote;
	bool valid;

	skip_space(w);
	if (w->next == w->count)
		return false;
	t = &w->tokens[first];
	v = &w->nodes[w->next++];
	quote = t->type == JSMN_STRING;
	if (t->start - quote != (int)(w->pos - w->hidden))
		return false;
	*v = (struct json){ .raw = w->text + w->pos,
		.len = (unsigned)(t->end - t->start) };
	if (t->type == JSMN_OBJECT || t->type == JSMN_ARRAY)
		valid = container(
		    w, v, t->type == JSMN_OBJECT ? JSON_OBJECT : JSON_ARRAY);
	else {
		valid = quote ? string(w, v) : primitive(w, v);
		w->pos += v->len;
	}
	v->len = (unsigned)(w->text + w->pos - v->raw);
	v->span = (unsigned)(w->next - first);
	return valid;
}

static bool
make_room(struct json_doc *doc, size_t values)
{
	if (values <= doc->cap)
		return true;
	free(doc->nodes);
	free(doc->tokens);
	doc->cap = 0;
	doc->nodes = calloc(values, sizeof(*doc->nodes));
	doc->tokens = calloc(values, sizeof(jsmntok_t));
	if (doc->nodes == NULL || doc->tokens == NULL)
		return false;
	doc->cap = values;
	return true;
}

static const struct json *
refuse(struct json_doc *doc, const char *why)
{
	doc->error = why;
	return NULL;
}

/* Exactly one value.  If it is an object, no key of its own repeats. */
const struct json *
json_parse(struct json_doc *doc, const char *text, size_t len, int flags)
{
	struct walk w = { .text = text, .len = len, .lax = flags & JSON_LAX };
	jsmn_parser parser;
	size_t room = flags & JSON_WRAPPED ? 4 : 1, values;
	int count;

	doc->too_large = doc->no_memory = false;
	if (len == 0)
		return refuse(doc, "empty text");
	values = survey(text, text + len, room * JSON_DEPTH_MAX, &doc->outline);
	if (values == 0 || values > room * JSON_VALUES_MAX || len > INT_MAX) {
		doc->too_large = true;
		return refuse(
		    doc, values == 0 ? "nested too deeply" : "too many values");
	}
	if (doc->outline.failed || !make_room(doc, values)) {
		doc->no_memory = true;
		return refuse(doc, "out of memory");
	}
	jsmn_init(&parser);
	count = jsmn_parse(&parser, doc->outline.data, doc->outline.len,
	    doc->tokens, (unsigned)values);
	if (count == JSMN_ERROR_PART)
		return refuse(doc, "incomplete JSON");
	w.tokens = doc->tokens;
	w.nodes = doc->nodes;
	w.count = count > 0 ? (size_t)count : 0;
	if (!value(&w))
		return refuse(doc, "invalid JSON");
	skip_space(&w);
	if (w.pos != len)
		return refuse(doc, "text after the JSON value");
	if (doc->nodes->type == JSON_OBJECT && !json_unique(doc->nodes))
		return refuse(doc, "a key is repeated");
	doc->error = NULL;
	return doc->nodes;
}

void
json_free(struct json_doc *doc)
{
	free(doc->nodes);
	free(doc->tokens);
	buf_free(&doc->outline);
	memset(doc, 0, sizeof(*doc));
}

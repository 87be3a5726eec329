/*
 * Parsing JSON.  jsmn finds where tokens lie and checks next to nothing, so
 * the grammar is checked here, over its tokens and the gaps between them.
 */

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define JSMN_STATIC
#define JSMN_PARENT_LINKS
#include <jsmn.h>

#include "base/json.h"
#include "base/utf8.h"

struct walk {
	const char *text;
	size_t len;
	size_t pos;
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
 * Count at least as many values as there are, and find how deeply they nest:
 * jsmn takes time in the square of the depth.  False if a quote follows a bare
 * word, since jsmn would begin no string there, and the figures would not hold.
 */
static bool
measure(const char *p, const char *end, size_t *values, size_t *deepest)
{
	size_t depth = 0;
	bool in_word = false;

	for (*values = 1, *deepest = 0; p < end; p++)
		switch (*p) {
		case '"':
			if (in_word)
				return false;
			if ((p = string_end(p + 1, end)) == end)
				return true;
			break;
		case '[':
		case '{':
			if (++depth > *deepest)
				*deepest = depth;
			++*values;
			break;
		case ']':
		case '}':
			depth -= depth > 0;
			in_word = false;
			break;
		case ',':
		case ':':
			++*values;
			/* FALLTHROUGH */
		case ' ':
		case '\t':
		case '\r':
		case '\n':
			in_word = false;
			break;
		default:
			in_word = true;
		}
	return true;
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

/* jsmn has checked the escapes, but lets any other byte pass. */
static bool
string(const struct walk *w, struct json *v)
{
	size_t i;

	v->type = JSON_STRING;
	v->len += 2;
	if (w->lax)
		return true;
	for (i = 0; i < v->len; i++)
		if ((unsigned char)v->raw[i] < ' ')
			return false;
	return utf8_span(v->raw, v->len) == v->len;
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
	if (t->start - quote != (int)w->pos)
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

static void
make_room(struct json_doc *doc, size_t values)
{
	if (values <= doc->cap)
		return;
	free(doc->nodes);
	free(doc->tokens);
	doc->nodes = need(calloc(values, sizeof(*doc->nodes)));
	doc->tokens = need(calloc(values, sizeof(jsmntok_t)));
	doc->cap = values;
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
	size_t room = flags & JSON_WRAPPED ? 4 : 1, values, depth;
	int count;

	doc->too_large = false;
	if (len == 0)
		return refuse(doc, "empty text");
	if (!measure(text, text + len, &values, &depth))
		return refuse(doc, "invalid JSON");
	doc->too_large = true;
	if (depth > room * JSON_DEPTH_MAX)
		return refuse(doc, "nested too deeply");
	if (values > room * JSON_VALUES_MAX || len > INT_MAX)
		return refuse(doc, "too many values");
	doc->too_large = false;
	make_room(doc, values);
	jsmn_init(&parser);
	count = jsmn_parse(&parser, text, len, doc->tokens, (unsigned)values);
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
	memset(doc, 0, sizeof(*doc));
}

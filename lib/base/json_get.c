/* Reading the values of a parsed document. */

#include <bsd/stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/utf8.h"

/* The decoded bytes of a string, one at a time. */
struct cursor {
	const char *p;
	const char *end;
	char held[4];
	size_t at;
	size_t len;
};

/* Of a digit's byte, bit 6 says that it is a letter, in either case. */
static uint32_t
hex4(const char *p)
{
	uint32_t n = 0;
	int i;

	for (i = 0; i < 4; i++)
		n = n << 4 | (uint32_t)((p[i] & 0xf) + 9 * (p[i] >> 6));
	return n;
}

/* Decode the escape at "*pp", and step over it. */
static inline size_t
unescape(const char **pp, const char *end, char out[4])
{
	static const char bytes[128] = { ['"'] = '"',
		['/'] = '/',
		['\\'] = '\\',
		['b'] = '\b',
		['f'] = '\f',
		['n'] = '\n',
		['r'] = '\r',
		['t'] = '\t' };
	const char *p = *pp;
	uint32_t c, low;

	if (p[1] != 'u') {
		*out = bytes[p[1] & 0x7f];
		*pp += 2;
		return 1;
	}
	c = hex4(p + 2);
	p += 6;
	if ((c & 0xfc00) == 0xd800 && end - p >= 6 && p[0] == '\\' &&
	    p[1] == 'u' && ((low = hex4(p + 2)) & 0xfc00) == 0xdc00) {
		c = 0x10000 + ((c & 0x3ff) << 10 | (low & 0x3ff));
		p += 6;
	}
	*pp = p;
	return utf8_encode(c, out);
}

static struct cursor
cursor(const struct json *v)
{
	return (struct cursor){ .p = v->raw + 1, .end = v->raw + v->len - 1 };
}

static int
next_byte(struct cursor *c)
{
	if (c->at == c->len) {
		if (c->p == c->end)
			return -1;
		if (*c->p != '\\')
			return (unsigned char)*c->p++;
		c->len = unescape(&c->p, c->end, c->held);
		c->at = 0;
	}
	return (unsigned char)c->held[c->at++];
}

const struct json *
json_first(const struct json *v)
{
	return v != NULL && v->count > 0 ? v + 1 : NULL;
}

const struct json *
json_next(const struct json *parent, const struct json *v)
{
	return v + v->span < parent + parent->span ? v + v->span : NULL;
}

/* The first member of that name. */
const struct json *
json_get(const struct json *object, const char *name)
{
	const struct json *key;

	if (!json_is(object, JSON_OBJECT))
		return NULL;
	JSON_FOREACH_MEMBER(key, object)
		if (json_streq(key, name))
			return key + 1;
	return NULL;
}

/* The same, if it has this type. */
const struct json *
json_get_as(const struct json *object, const char *name, enum json_type type)
{
	const struct json *v = json_get(object, name);

	return json_is(v, type) ? v : NULL;
}

static const struct json *
element(const struct json *array, const char *digits)
{
	const struct json *v;
	size_t index = 0;

	if (*digits == '\0' || digits[strspn(digits, "0123456789")] != '\0')
		return NULL;
	for (; *digits != '\0' && index <= array->count; digits++)
		index = index * 10 + (size_t)(*digits - '0');
	JSON_FOREACH(v, array)
		if (index-- == 0)
			break;
	return v;
}

/* A member by its name, or failing that by a path such as "choices.0.text". */
const struct json *
json_get_path(const struct json *v, const char *path)
{
	const struct json *whole = json_get(v, path);
	char name[256];
	size_t len;

	if (whole != NULL || strchr(path, '.') == NULL)
		return whole;
	do {
		if ((len = strcspn(path, ".")) >= sizeof(name))
			return NULL;
		*(char *)mempcpy(name, path, len) = '\0';
		v = json_is(v, JSON_ARRAY) ? element(v, name) :
					     json_get(v, name);
		path += len;
	} while (*path++ != '\0');
	return v;
}

/* Are both there, and written alike? */
bool
json_same(const struct json *a, const struct json *b)
{
	return a != NULL && b != NULL && a->len == b->len &&
	    memcmp(a->raw, b->raw, a->len) == 0;
}

bool
json_is(const struct json *v, enum json_type type)
{
	return v != NULL && v->type == type;
}

bool
json_true(const struct json *v)
{
	return json_is(v, JSON_BOOL) && v->raw[0] == 't';
}

bool
json_streq(const struct json *v, const char *s)
{
	struct cursor c;

	if (!json_is(v, JSON_STRING))
		return false;
	if (v->raw[1] != *s && v->raw[1] != '\\' && v->len > 2)
		return false;
	for (c = cursor(v); *s != '\0'; s++)
		if (next_byte(&c) != (unsigned char)*s)
			return false;
	return next_byte(&c) == -1;
}

static int
compare_keys(const void *a, const void *b)
{
	struct cursor ca = cursor(a), cb = cursor(b);
	int x, y;

	do {
		x = next_byte(&ca);
		y = next_byte(&cb);
	} while (x == y && x != -1);
	return x - y;
}

/* Is it an object in which no key repeats, however it is escaped? */
bool
json_unique(const struct json *object)
{
	struct json few[32], *keys = few;
	const struct json *key;
	size_t i, n = 0;

	if (!json_is(object, JSON_OBJECT))
		return false;
	if (object->count > nitems(few))
		keys = need(calloc(object->count, sizeof(*keys)));
	JSON_FOREACH_MEMBER(key, object)
		keys[n++] = *key;
	qsort(keys, n, sizeof(*keys), compare_keys);
	for (i = 1; i < n && compare_keys(&keys[i - 1], &keys[i]) != 0; i++)
		continue;
	if (keys != few)
		free(keys);
	return i >= n;
}

/* A whole number from "min" to "max", or else "otherwise". */
long long
json_number(
    const struct json *v, long long min, long long max, long long otherwise)
{
	const char *error;
	char text[24];
	long long n;

	if (!json_is(v, JSON_NUMBER) || v->len >= sizeof(text))
		return otherwise;
	memcpy(text, v->raw, v->len);
	text[v->len] = '\0';
	n = strtonum(text, min, max, &error);
	return error == NULL ? n : otherwise;
}

double
json_real(const struct json *v, double otherwise)
{
	return json_is(v, JSON_NUMBER) ? strtod(v->raw, NULL) : otherwise;
}

/*
 * Append the decoded string; -1 if it is not one.
 * It may hold a NUL.  A lone surrogate comes out as invalid UTF-8.
 */
int
json_string(const struct json *v, struct buf *out)
{
	const char *end, *p;
	char *room, *to;

	if (!json_is(v, JSON_STRING))
		return -1;
	to = room = buf_reserve(out, v->len);
	for (p = v->raw + 1, end = v->raw + v->len - 1; p < end;)
		if (*p == '\\')
			to += unescape(&p, end, to);
		else
			*to++ = *p++;
	buf_commit(out, (size_t)(to - room));
	return 0;
}

/*
 * Append a value as it is written, less the escapes that only some programs
 * write: those of "/" and of characters beyond ASCII.
 */
void
json_respell(const struct json *v, struct buf *out)
{
	const char *end = v->raw + v->len, *escape, *p = v->raw;
	char c[4];
	size_t n;

	while ((escape = memchr(p, '\\', (size_t)(end - p))) != NULL) {
		buf_add(out, p, (size_t)(escape - p));
		p = escape;
		n = unescape(&p, end, c);
		if (c[0] == '/' || (n > 1 && utf8_span(c, n) == n))
			buf_add(out, c, n);
		else
			buf_add(out, escape, (size_t)(p - escape));
	}
	buf_add(out, p, (size_t)(end - p));
}

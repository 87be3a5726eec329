/* Writing JSON, on one line and in valid UTF-8. */

#include <string.h>

#include "base/json.h"
#include "base/utf8.h"

#define BLOCK 4096   /* bytes of text between looks at the buffer's room */
#define ESCAPE_MAX 6 /* bytes written for one read */

/*
 * A byte that is not UTF-8 becomes a lone surrogate, as in Python, so that
 * invalid text is still invalid when it is read back.
 */
static char *
escape(char *to, unsigned char c)
{
	static const char hex[] = "0123456789abcdef";

	*to++ = '\\';
	if (c == '\n' || c == '"' || c == '\\') {
		*to++ = (char)(c == '\n' ? 'n' : c);
		return to;
	}
	to = mempcpy(to, c < 0x80 ? "u00" : "udc", 3);
	*to++ = hex[c >> 4];
	*to++ = hex[c & 0xf];
	return to;
}

static char *
copy_valid(char *to, const char *s, const char *end, bool escaped)
{
	unsigned char c;

	while (s < end) {
		c = (unsigned char)*s++;
		if (c < ' ' || (!escaped && (c == '"' || c == '\\')))
			to = escape(to, c);
		else
			*to++ = (char)c;
	}
	return to;
}

/* If the text is "escaped" already, only mend what JSON_LAX let in. */
static void
put_text(struct buf *b, const char *s, size_t len, bool escaped)
{
	size_t n, valid;
	char *room, *to;

	for (; len > 0; s += valid, len -= valid) {
		n = len < BLOCK ? len : BLOCK;
		to = room = buf_reserve(b, n * ESCAPE_MAX);
		if ((valid = utf8_span(s, n)) > 0)
			to = copy_valid(to, s, s + valid, escaped);
		else
			to = escape(to, (unsigned char)s[valid++]);
		buf_commit(b, (size_t)(to - room));
	}
}

void
json_put_string(struct buf *b, const char *s, size_t len)
{
	buf_putc(b, '"');
	if (len > 0)
		put_text(b, s, len, false);
	buf_putc(b, '"');
}

void
json_put_cstring(struct buf *b, const char *s)
{
	json_put_string(b, s, strlen(s));
}

/* Any value, however it was parsed; null if it is absent. */
void
json_put(struct buf *b, const struct json *v)
{
	const struct json *item;
	bool object = json_is(v, JSON_OBJECT);
	size_t i = 0;

	if (v == NULL || v->type == JSON_NULL)
		buf_puts(b, "null");
	else if (v->type == JSON_STRING)
		put_text(b, v->raw, v->len, true);
	else if (object || v->type == JSON_ARRAY) {
		buf_putc(b, object ? '{' : '[');
		JSON_FOREACH(item, v) {
			if (i > 0)
				buf_putc(b, object && i % 2 == 1 ? ':' : ',');
			json_put(b, item);
			i++;
		}
		buf_putc(b, object ? '}' : ']');
	} else
		json_put_raw(b, v);
}

/* The same, quicker, for a value from one line parsed without JSON_LAX. */
void
json_put_raw(struct buf *b, const struct json *v)
{
	if (v == NULL)
		buf_puts(b, "null");
	else
		buf_add(b, v->raw, v->len);
}

/* Come to the next place in an array or an object. */
void
json_put_comma(struct buf *b)
{
	if (b->len > 0 && b->data[b->len - 1] != '{' &&
	    b->data[b->len - 1] != '[')
		buf_putc(b, ',');
}

/* Add elements or members that were gathered apart, if there are any. */
void
json_splice(struct buf *b, const struct buf *more)
{
	if (more->len == 0)
		return;
	json_put_comma(b);
	buf_add(b, more->data, more->len);
}

/* A key of ours, which needs no escapes. */
void
json_put_key(struct buf *b, const char *key)
{
	json_put_comma(b);
	buf_putc(b, '"');
	buf_puts(b, key);
	buf_add(b, "\":", 2);
}

/* Begin an array or an object: a member, or with no key an element. */
void
json_open(struct buf *b, const char *key, int bracket)
{
	if (key != NULL)
		json_put_key(b, key);
	else
		json_put_comma(b);
	buf_putc(b, bracket);
}

/* Copy a member of "object", if it has one of that name. */
void
json_put_member(struct buf *b, const struct json *object, const char *key)
{
	const struct json *v;

	if ((v = json_get(object, key)) == NULL)
		return;
	json_put_key(b, key);
	json_put(b, v);
}

void
json_add_array(struct buf *b, const char *key, const struct buf *elements)
{
	json_open(b, key, '[');
	json_splice(b, elements);
	buf_putc(b, ']');
}

void
json_add_bool(struct buf *b, const char *key, bool value)
{
	json_put_key(b, key);
	buf_puts(b, value ? "true" : "false");
}

/* Left out if it is false. */
void
json_add_flag(struct buf *b, const char *key, bool value)
{
	if (value)
		json_add_bool(b, key, true);
}

void
json_add_number(struct buf *b, const char *key, long long value)
{
	json_put_key(b, key);
	buf_printf(b, "%lld", value);
}

/* Left out if it is NULL. */
void
json_add_string(struct buf *b, const char *key, const char *value)
{
	if (value == NULL)
		return;
	json_put_key(b, key);
	json_put_cstring(b, value);
}

/* As json_put_raw() writes it, but left out if it is absent. */
void
json_add_value(struct buf *b, const char *key, const struct json *value)
{
	if (value != NULL)
		json_add_value_or_null(b, key, value);
}

void
json_add_value_or_null(struct buf *b, const char *key, const struct json *value)
{
	json_put_key(b, key);
	json_put_raw(b, value);
}

/* Writing JSON, on one line and in valid UTF-8. */

#include <endian.h>
#include <string.h>

#include "json.h"
#include "utf8.h"

/* The length up to the first quote, backslash or control byte. */
size_t
json_plain_span(const char *s, size_t len)
{
	const uint64_t ones = 0x0101010101010101, tops = ones << 7;
	uint64_t found, word;
	size_t i;

	/* A borrow can mark a byte wrongly, but only after a true find. */
	for (i = 0; len - i >= sizeof(word); i += sizeof(word)) {
		memcpy(&word, s + i, sizeof(word));
		word = le64toh(word);
		found = ((word ^ ones * '"') - ones) |
		    ((word ^ ones * '\\') - ones) | (word - ones * ' ');
		if ((found &= ~word & tops) != 0)
			return i + (size_t)__builtin_ctzll(found) / 8;
	}
	while (i < len && (unsigned char)s[i] >= ' ' && s[i] != '"' &&
	    s[i] != '\\')
		i++;
	return i;
}

/*
 * A byte that is not UTF-8 becomes a lone surrogate, as in Python, so that
 * invalid text is still invalid when it is read back.
 */
static void
put_escape(struct buf *b, unsigned char c)
{
	if (c == '\n')
		buf_add(b, "\\n", 2);
	else if (c == '"' || c == '\\')
		buf_add(b, c == '"' ? "\\\"" : "\\\\", 2);
	else
		buf_printf(b, "\\u%04x", c < 0x80 ? c : 0xdc00U + c);
}

/* If the text is "escaped" already, only mend what JSON_LAX let in. */
static void
put_text(struct buf *b, const char *s, size_t len, bool escaped)
{
	size_t done = 0, i, n;
	unsigned char c;
	uint32_t rune;

	for (i = 0; i < len; i += n) {
		c = (unsigned char)s[i];
		n = 1;
		if (c < 0x80 ?
			c >= ' ' && (escaped || (c != '"' && c != '\\')) :
			(n = utf8_decode(s + i, len - i, &rune)) > 0)
			continue;
		buf_add(b, s + done, i - done);
		put_escape(b, c);
		n = 1;
		done = i + 1;
	}
	buf_add(b, s + done, len - done);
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

/* A key of ours, after a comma unless it is the first thing in its object. */
void
json_put_key(struct buf *b, const char *key)
{
	if (b->len > 0 && b->data[b->len - 1] != '{')
		buf_putc(b, ',');
	buf_putc(b, '"');
	buf_puts(b, key);
	buf_add(b, "\":", 2);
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

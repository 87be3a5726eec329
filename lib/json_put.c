/* Writing JSON, on one line and in valid UTF-8. */

#include <string.h>

#include "json.h"
#include "utf8.h"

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
		if ((to = room = buf_reserve(b, n * ESCAPE_MAX)) == NULL)
			return;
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

#include "base/plain.h"
#include "base/utf8.h"

/* Controls, and what is invisible, breaks a line, or turns text around. */
static const struct {
	uint32_t first;
	uint32_t last;
} hidden[] = {
	{ 0x0000, 0x001f },
	{ 0x007f, 0x009f },
	{ 0x061c, 0x061c },
	{ 0x200b, 0x200f },
	{ 0x2028, 0x202e },
	{ 0x2060, 0x206f },
	{ 0xfeff, 0xfeff },
	{ 0xfff9, 0xfffb },
	{ 0xe0000, 0xe007f },
};

static bool
is_hidden(uint32_t c)
{
	size_t i;

	for (i = 0; i < nitems(hidden) && c >= hidden[i].first; i++)
		if (c <= hidden[i].last)
			return true;
	return false;
}

/* The escapes are JSON's, so a line of JSON keeps its meaning. */
void
plain_put(struct buf *b, const char *s, size_t len)
{
	size_t done = 0, i, n;
	uint32_t c;

	for (i = 0; i < len; i += n) {
		n = 1;
		if (s[i] >= ' ' && s[i] <= '~')
			continue;
		if ((n = utf8_decode(s + i, len - i, &c)) == 0) {
			c = 0xdc00U + (unsigned char)s[i];
			n = 1;
		} else if (!is_hidden(c))
			continue;
		buf_add(b, s + done, i - done);
		if (c > 0xffff) {
			buf_printf(b, "\\u%04x", 0xd7c0 + (c >> 10));
			c = 0xdc00 + (c & 0x3ff);
		}
		buf_printf(b, "\\u%04x", c);
		done = i + n;
	}
	buf_add(b, s + done, len - done);
}

/* The same, cut after about "max" bytes. */
void
plain_put_name(struct buf *b, const char *s, size_t len, size_t max)
{
	if (len <= max) {
		plain_put(b, s, len);
		return;
	}
	while (max > 0 && (s[max] & 0xc0) == 0x80)
		max--;
	plain_put(b, s, max);
	buf_puts(b, "...");
}

/* A string without its quotes, or any other value as it is written. */
void
plain_put_value(struct buf *b, const struct json *v, size_t max)
{
	struct buf text = { 0 };

	if (json_string(v, &text) == -1)
		json_put_raw(&text, v);
	plain_put_name(b, buf_str(&text), text.len, max);
	buf_free(&text);
}

/*
 * Bytes pass through up to three buffers: "packed" if the file is gzip,
 * "wide" if it is UTF-16 or UTF-32, and "text".  No stage asks for more than
 * one read(2) gives, so a line that comes down a pipe is seen at once.
 */

#include <err.h>
#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "base/utf8.h"
#include "source.h"

#define CHUNK 65536
#define QUIET_MS 500

static bool
fail(struct source *s, const char *why)
{
	s->error = why;
	return false;
}

static bool
readable(const struct source *s, int timeout)
{
	struct pollfd p = { .fd = s->fd, .events = POLLIN };

	return poll(&p, 1, timeout) != 0;
}

static bool
take_bytes(struct source *s, struct buf *to)
{
	ssize_t n;

	if (s->eof || s->error != NULL)
		return false;
	if (s->before_read != NULL)
		s->before_read();

	/* A FIFO that has yet to meet its writer would read as empty. */
	do {
		readable(s, -1);
		n = read(s->fd, buf_reserve(to, CHUNK), CHUNK);
	} while (n == -1 && (errno == EINTR || errno == EAGAIN));
	if (n == -1)
		return fail(s, strerror(errno));
	buf_commit(to, (size_t)n);
	s->eof = n == 0;
	return n > 0;
}

/* Members may follow one another, as in "cat a.gz b.gz". */
static bool
take_inflated(struct source *s, struct buf *to)
{
	int status;

	if (s->error != NULL)
		return false;
	s->z.next_out = (Bytef *)buf_reserve(to, CHUNK);
	s->z.avail_out = CHUNK;
	for (;;) {
		s->inside_member |= s->packed.len > 0;
		s->z.next_in = (Bytef *)s->packed.data;
		s->z.avail_in = (uInt)s->packed.len;
		status = inflate(&s->z, Z_NO_FLUSH);
		buf_drop(&s->packed, s->packed.len - s->z.avail_in);
		if (status == Z_STREAM_END) {
			s->inside_member = false;
			inflateReset(&s->z);
		} else if (status != Z_OK && status != Z_BUF_ERROR)
			fail(s, "the gzip data is damaged");
		if (s->z.avail_out < CHUNK || s->error != NULL ||
		    (s->packed.len == 0 && !take_bytes(s, &s->packed)))
			break;
	}
	buf_commit(to, CHUNK - s->z.avail_out);
	if (s->z.avail_out == CHUNK && s->inside_member && s->error == NULL)
		fail(s, "the gzip data is cut short");
	return s->z.avail_out < CHUNK;
}

static bool
take(struct source *s, struct buf *to)
{
	return s->gzip ? take_inflated(s, to) : take_bytes(s, to);
}

static uint32_t
unit_at(const struct source *s, const struct buf *b, size_t at)
{
	const unsigned char *p = (const unsigned char *)b->data + at;
	uint32_t c = 0;
	size_t i;

	for (i = 0; i < s->unit; i++)
		c = c << 8 | p[s->big_endian ? i : s->unit - 1 - i];
	return c;
}

/* An invalid character stays invalid, so that only its own job is refused. */
static void
convert_to_utf8(struct source *s)
{
	char bytes[4];
	size_t at;
	uint32_t c, low;

	for (at = 0; s->wide.len - at >= s->unit; at += s->unit) {
		c = unit_at(s, &s->wide, at);
		if (s->unit == 2 && (c & 0xfc00) == 0xd800) {
			if (s->wide.len - at < 4)
				break;
			low = unit_at(s, &s->wide, at + 2);
			if ((low & 0xfc00) == 0xdc00) {
				c = 0x10000 + (c << 10 & 0xffc00) +
				    (low & 0x3ff);
				at += 2;
			}
		}
		buf_add(&s->text, bytes,
		    utf8_encode(c > 0x10ffff ? 0xd800 : c, bytes));
	}
	buf_drop(&s->wide, at);
}

/* Add to the unread text, which may move.  False if there is no more. */
bool
source_more(struct source *s)
{
	size_t had;

	buf_drop(&s->text, s->pos);
	s->pos = 0;
	if (s->unit == 0)
		return take(s, &s->text);
	had = s->text.len;
	while (s->text.len == had && take(s, &s->wide))
		convert_to_utf8(s);
	return s->text.len > had;
}

/* Read enough to tell the encoding: four bytes, or a whole line if shorter. */
static void
take_start(struct source *s)
{
	while (s->text.len < 4 &&
	    (s->text.len == 0 || strchr(s->text.data + 1, '\n') == NULL) &&
	    take(s, &s->text))
		continue;
}

static void
move(struct buf *to, struct buf *from)
{
	*to = *from;
	*from = (struct buf){ 0 };
}

/* With no byte-order mark, the first character is taken to be ASCII. */
static void
detect_width(struct source *s)
{
	uint32_t first;

	s->big_endian =
	    buf_str(&s->text)[0] == '\0' || buf_str(&s->text)[0] == '\xfe';
	for (s->unit = 4; s->unit > 0; s->unit -= 2) {
		first = s->text.len >= s->unit ? unit_at(s, &s->text, 0) : 0;
		if (first == 0xfeff || (first > 0 && first < 0x80)) {
			move(&s->wide, &s->text);
			convert_to_utf8(s);
			return;
		}
	}
}

void
source_start(struct source *s)
{
	take_start(s);
	if (strncmp(buf_str(&s->text), "\x1f\x8b", 2) == 0) {
		move(&s->packed, &s->text);
		if (inflateInit2(&s->z, 16 + MAX_WBITS) != Z_OK)
			errx(EXIT_MACHINE, "zlib will not start");
		s->gzip = true;
		take_start(s);
	}
	detect_width(s);
}

/* Is all read, and has the writer stopped for now? */
bool
source_quiet(struct source *s)
{
	return s->pos == s->text.len && !s->gzip && !readable(s, QUIET_MS);
}

/* The rest of the text; -1 if it is longer than "max", or on an error. */
int
source_slurp(struct source *s, size_t max, struct buf *out)
{
	buf_reset(out);
	do {
		if (out->len <= max)
			buf_add(out, buf_str(&s->text) + s->pos,
			    s->text.len - s->pos);
		s->pos = s->text.len;
	} while (source_more(s));
	return out->len > max || s->error != NULL ? -1 : 0;
}

void
source_free(struct source *s)
{
	if (s->gzip)
		inflateEnd(&s->z);
	buf_free(&s->packed);
	buf_free(&s->wide);
	buf_free(&s->text);
}

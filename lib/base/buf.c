#include <err.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buf.h"

void *
need(void *memory)
{
	if (memory == NULL)
		errx(EXIT_MACHINE, "out of memory");
	return memory;
}

/* Room for "n" more bytes, to be claimed with buf_commit(). */
char *
buf_reserve(struct buf *b, size_t n)
{
	size_t cap = b->len + n + 64;

	if (n < b->cap - b->len)
		return b->data + b->len;
	b->cap = cap > 2 * b->cap ? cap : 2 * b->cap;
	b->data = need(n < SIZE_MAX / 4 ? realloc(b->data, b->cap) : NULL);
	b->data[b->len] = '\0';
	return b->data + b->len;
}

void
buf_commit(struct buf *b, size_t n)
{
	b->len += n;
	b->data[b->len] = '\0';
}

void
buf_add(struct buf *b, const void *data, size_t n)
{
	char *room = buf_reserve(b, n);

	if (n > 0)
		memcpy(room, data, n);
	buf_commit(b, n);
}

void
buf_putc(struct buf *b, int c)
{
	char byte = (char)c;

	buf_add(b, &byte, 1);
}

void
buf_puts(struct buf *b, const char *s)
{
	buf_add(b, s, strlen(s));
}

void
buf_printf(struct buf *b, const char *format, ...)
{
	va_list ap;
	size_t room;
	int n = 64;

	do {
		buf_reserve(b, (size_t)n);
		room = b->cap - b->len;
		va_start(ap, format);
		n = vsnprintf(b->data + b->len, room, format, ap);
		va_end(ap);
	} while ((size_t)n >= room);
	buf_commit(b, (size_t)n);
}

const char *
buf_str(const struct buf *b)
{
	return b->data != NULL ? b->data : "";
}

/* Remove the first "n" bytes. */
void
buf_drop(struct buf *b, size_t n)
{
	if (n == 0)
		return;
	b->len -= n;
	memmove(b->data, b->data + n, b->len + 1);
}

/* Keep only the first "len" bytes. */
void
buf_truncate(struct buf *b, size_t len)
{
	if (len < b->len)
		b->data[b->len = len] = '\0';
}

/* Empty it, but keep its memory. */
void
buf_reset(struct buf *b)
{
	b->len = 0;
	if (b->data != NULL)
		b->data[0] = '\0';
}

void
buf_free(struct buf *b)
{
	free(b->data);
	memset(b, 0, sizeof(*b));
}

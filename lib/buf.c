#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "buf.h"

/* Room for "n" more bytes, to be claimed with buf_commit(); NULL if none. */
char *
buf_reserve(struct buf *b, size_t n)
{
	size_t cap;
	char *data;

	if (b->failed)
		return NULL;
	if (n < b->cap - b->len)
		return b->data + b->len;
	if (n > SIZE_MAX / 4 - b->len) {
		b->failed = true;
		return NULL;
	}
	cap = b->len + n + 64;
	if (cap < b->cap * 2)
		cap = b->cap * 2;
	if ((data = realloc(b->data, cap)) == NULL) {
		b->failed = true;
		return NULL;
	}
	b->data = data;
	b->cap = cap;
	data[b->len] = '\0';
	return data + b->len;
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
	char *room;

	if ((room = buf_reserve(b, n)) == NULL || n == 0)
		return;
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
	char *room;
	int n = 64;

	while ((room = buf_reserve(b, (size_t)n)) != NULL) {
		va_start(ap, format);
		n = vsnprintf(room, b->cap - b->len, format, ap);
		va_end(ap);
		if (n < 0)
			b->failed = true;
		else if ((size_t)n < b->cap - b->len) {
			buf_commit(b, (size_t)n);
			return;
		}
	}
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

/* Empty it and forget any failure, but keep its memory. */
void
buf_reset(struct buf *b)
{
	b->len = 0;
	b->failed = false;
	if (b->data != NULL)
		b->data[0] = '\0';
}

void
buf_free(struct buf *b)
{
	free(b->data);
	memset(b, 0, sizeof(*b));
}

/*
 * A growing byte string.  All zeroes is an empty one.
 *
 * A program that cannot get memory exits with EXIT_MACHINE, here and wherever
 * need() is used.  So no text is ever cut short, and nothing is scored on one.
 */

#ifndef BUF_H
#define BUF_H

#include <stdbool.h>
#include <stddef.h>

#include "proofgate.h"

struct buf {
	char *data; /* NUL-terminated unless NULL; see buf_str() */
	size_t len;
	size_t cap;
};

/* A buffer can hold an array too. */
#define ITEMS(b, type) ((type *)(b).data)
#define COUNT(b, type) ((b).len / sizeof(type))

void *need(void *);
char *buf_reserve(struct buf *, size_t);
void buf_commit(struct buf *, size_t);
void buf_add(struct buf *, const void *, size_t);
void buf_putc(struct buf *, int);
void buf_puts(struct buf *, const char *);
void buf_printf(struct buf *, const char *, ...) PRINTF(2);
const char *buf_str(const struct buf *);
void buf_drop(struct buf *, size_t);
void buf_truncate(struct buf *, size_t);
void buf_reset(struct buf *);
void buf_free(struct buf *);

#endif

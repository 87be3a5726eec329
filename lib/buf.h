/*
 * A growing byte string.  All zeroes is an empty one.  Failure to allocate is
 * sticky, as in stdio: append freely, then look at "failed" once.
 */

#ifndef BUF_H
#define BUF_H

#include <stdbool.h>
#include <stddef.h>

struct buf {
	char *data; /* NUL-terminated unless NULL; see buf_str() */
	size_t len;
	size_t cap;
	bool failed;
};

char *buf_reserve(struct buf *, size_t);
void buf_commit(struct buf *, size_t);
void buf_add(struct buf *, const void *, size_t);
void buf_putc(struct buf *, int);
void buf_puts(struct buf *, const char *);
void buf_printf(struct buf *, const char *, ...)
    __attribute__((format(printf, 2, 3)));
const char *buf_str(const struct buf *);
void buf_drop(struct buf *, size_t);
void buf_truncate(struct buf *, size_t);
void buf_reset(struct buf *);
void buf_free(struct buf *);

#endif

/* Bytes on their way to a descriptor that may be slow to take them. */

#ifndef OUTBOX_H
#define OUTBOX_H

#include <stdint.h>

#include "base/buf.h"

/* Append to "buf".  All zeroes is an empty outbox. */
struct outbox {
	struct buf buf;
	size_t sent;
};

size_t outbox_pending(const struct outbox *);
int outbox_write(struct outbox *, int);
int outbox_write_lines(struct outbox *, int, int64_t);
void outbox_free(struct outbox *);

#endif

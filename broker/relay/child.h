/* The broker that a machine feeds. */

#ifndef CHILD_H
#define CHILD_H

#include <sys/types.h>

#include "base/io.h"
#include "base/outbox.h"

struct child {
	pid_t minder; /* 0 once it has been waited for */
	int lifeline;
	int in;
	int out;
	struct outbox plans;
	struct lines lines;
	int64_t fed; /* lines, so far */
};

int child_start(struct child *, const char *const *);
int64_t child_feed(struct child *, const struct buf *);
void child_cancel(struct child *, int64_t);
void child_write(struct child *);
void child_stop(struct child *);
int child_wait(struct child *);

#endif

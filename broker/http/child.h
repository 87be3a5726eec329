/* A lexgate or a broker, as the server sees it: bytes go in, lines come out. */

#ifndef CHILD_H
#define CHILD_H

#include "base/io.h"
#include "base/outbox.h"
#include "parent.h"

/* All zeroes is one that is not running.  Append to "input" at any time. */
struct child {
	pid_t pid;
	int in, out, err;
	struct outbox input;
	bool last_input; /* close its input once that is written */
	struct lines output;
	bool starved; /* no whole line is in hand */
};

void child_init(int);
void child_watch_parent(void);
int child_start(struct child *, enum program);
void child_watch(struct child *);
enum line child_line(struct child *, const char **, size_t *);
int child_end(struct child *, struct buf *);

#endif

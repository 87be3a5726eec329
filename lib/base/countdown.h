/*
 * A timeout that does not run while this process cannot: while it is stopped
 * or frozen, or its machine is suspended.
 */

#ifndef COUNTDOWN_H
#define COUNTDOWN_H

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>

struct countdown {
	int64_t left;
	int64_t read_at;
	int64_t paused; /* for how long in all, since it was started */
};

void countdown_start(struct countdown *, int64_t);
int countdown_next(struct countdown *);
int countdown_poll(struct countdown *, struct pollfd *, nfds_t);
int poll_awake(struct pollfd *, nfds_t, int64_t);
bool poll_one(int, short, int64_t);

#endif

/*
 * No clock leaves out a stop, and only some stops end with a signal.  So a
 * countdown is read often, and a long gap between two readings is a stop.
 */

#include <sys/param.h>

#include <errno.h>

#include "base/countdown.h"
#include "base/io.h"

#define TICK_MS 200
#define GAP_MS 400

void
countdown_start(struct countdown *c, int64_t ms)
{
	*c = (struct countdown){ .left = ms, .read_at = now_ms() };
}

/* How many milliseconds to sleep before asking again; 0 once it has run out. */
int
countdown_next(struct countdown *c)
{
	int64_t now = now_ms(), gap = now - c->read_at;

	c->read_at = now;
	if (gap > GAP_MS)
		c->paused += gap;
	c->left -= MIN(c->left, MIN(gap, GAP_MS));
	return (int)MIN(c->left, TICK_MS);
}

/* As poll(2), until it runs out.  A signal does not end the wait. */
int
countdown_poll(struct countdown *c, struct pollfd *p, nfds_t count)
{
	int ms, n;

	do
		n = poll(p, count, ms = countdown_next(c));
	while (n == -1 ? errno == EINTR : n == 0 && ms > 0);
	countdown_next(c);
	return n;
}

/* The same, with a countdown of its own. */
int
poll_awake(struct pollfd *p, nfds_t count, int64_t ms)
{
	struct countdown c;

	countdown_start(&c, ms);
	return countdown_poll(&c, p, count);
}

/* Is one descriptor ready within "ms"?  An error counts as ready. */
bool
poll_one(int fd, short events, int64_t ms)
{
	return poll_awake(&(struct pollfd){ fd, events, 0 }, 1, ms) == 1;
}

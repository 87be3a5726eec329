#include <sys/param.h>

#include <errno.h>

#include "base/io.h"
#include "proc/loop.h"

struct watch {
	const int *fd;
	handler_fn *handler;
	void *arg;
};

static struct buf watches; /* of struct watch */
static struct buf polls;   /* of struct pollfd, in the same order */
static int64_t wake_at = NEVER;

/*
 * Watch "*fd" in the next wait, unless it is -1.  The handler may be NULL.  It
 * is not called if an earlier one has closed the descriptor and set it to -1.
 */
void
loop_watch(const int *fd, short events, handler_fn *handler, void *arg)
{
	struct pollfd p = { .fd = *fd, .events = events };
	struct watch w = { fd, handler, arg };

	if (*fd == -1)
		return;
	buf_add(&polls, &p, sizeof(p));
	buf_add(&watches, &w, sizeof(w));
}

/* End the next wait by this time. */
void
loop_wake(int64_t when)
{
	wake_at = MIN(wake_at, when);
}

/* Has this time come?  If not, the next wait ends then. */
bool
loop_due(int64_t when)
{
	if (now_ms() >= when)
		return true;
	loop_wake(when);
	return false;
}

/* Has it run out?  If not, the next wait ends when it must be read again. */
bool
loop_expired(struct countdown *c)
{
	int ms = countdown_next(c);

	if (ms > 0)
		loop_wake(now_ms() + ms);
	return ms == 0;
}

/* Start on a new list of things to wait for. */
void
loop_forget(void)
{
	buf_reset(&polls);
	buf_reset(&watches);
	wake_at = NEVER;
}

/* Wait once, and call the handlers, which must not call loop_watch(). */
int
loop_wait(void)
{
	struct pollfd *p = ITEMS(polls, struct pollfd);
	const struct watch *w = ITEMS(watches, struct watch);
	size_t count = COUNT(polls, struct pollfd), i;
	int64_t ms = wake_at - now_ms();

	ms = wake_at == NEVER ? -1 : MAX(0, MIN(ms, INT_MAX));
	if (poll(p, count, (int)ms) == -1 && errno != EINTR) {
		loop_forget();
		return -1;
	}
	for (i = 0; i < count; i++)
		if (p[i].revents != 0 && *w[i].fd == p[i].fd &&
		    w[i].handler != NULL)
			w[i].handler(w[i].arg);
	loop_forget();
	return 0;
}

/*
 * A request may be refused before its body has come.  If we closed the socket
 * then, the kernel would reset the connection, and a client that was still
 * sending would never read why.  So for a while we read on, and drop the bytes.
 */

#include <bsd/sys/queue.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/io.h"
#include "proc/loop.h"
#include "server.h"

#define LINGER_MS 5000

struct lingering {
	LIST_ENTRY(lingering) link;
	int fd;
	int64_t until; /* 0 once the client has closed its end */
};

static LIST_HEAD(, lingering) sockets;
static long long count;

/* At most "max" linger at once.  The caller may close its descriptor. */
void
linger_start(int fd, long long max)
{
	struct lingering *l;

	if (count >= max || (fd = fcntl(fd, F_DUPFD_CLOEXEC, 0)) == -1)
		return;
	l = need(malloc(sizeof(*l)));
	*l = (struct lingering){ .fd = fd, .until = now_ms() + LINGER_MS };
	LIST_INSERT_HEAD(&sockets, l, link);
	count++;
}

static void
on_readable(void *lingering)
{
	static char sink[64 * KIB];
	struct lingering *l = lingering;
	ssize_t n;

	if ((n = read(l->fd, sink, sizeof(sink))) == 0 ||
	    (n == -1 && errno != EAGAIN))
		l->until = 0;
}

void
linger_step(void)
{
	struct lingering *l, *next;

	LIST_FOREACH_SAFE(l, &sockets, link, next) {
		if (!loop_due(l->until)) {
			loop_watch(&l->fd, POLLIN, on_readable, l);
			continue;
		}
		close(l->fd);
		LIST_REMOVE(l, link);
		free(l);
		count--;
	}
}

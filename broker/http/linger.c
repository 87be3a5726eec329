/*
 * A request may be refused before its body has come.  If we closed the socket
 * then, the kernel would reset the connection, and a client that was still
 * sending would never read why.  So for a while we read on, and drop the bytes.
 */

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/io.h"
#include "proc/loop.h"
#include "server.h"

#define LINGER_MS 5000

static struct lingering {
	int fd;
	int64_t until; /* 0 if this place is free */
} sockets[LINGERING_MAX];

/* The caller may close its descriptor. */
void
linger_start(int fd)
{
	struct lingering *l = sockets;

	while (l < sockets + nitems(sockets) && l->until != 0)
		l++;
	if (l < sockets + nitems(sockets) &&
	    (l->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0)) != -1)
		l->until = now_ms() + LINGER_MS;
}

static void
release(struct lingering *l)
{
	close(l->fd);
	*l = (struct lingering){ -1, 0 };
}

static void
on_readable(void *lingering)
{
	static char sink[64 * KIB];
	struct lingering *l = lingering;
	ssize_t n;

	if ((n = read(l->fd, sink, sizeof(sink))) == 0 ||
	    (n == -1 && errno != EAGAIN))
		release(l);
}

void
linger_step(void)
{
	struct lingering *l;

	for (l = sockets; l < sockets + nitems(sockets); l++) {
		if (l->until == 0)
			continue;
		if (loop_due(l->until))
			release(l);
		else
			loop_watch(&l->fd, POLLIN, on_readable, l);
	}
}

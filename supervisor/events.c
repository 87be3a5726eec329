/* The descriptors that the supervisor waits for. */

#include <sys/epoll.h>

#include <unistd.h>

#include "watchdog.h"

int events = -1;

int
events_add(int fd, enum source source, pid_t pid)
{
	struct epoll_event e = { .events = EPOLLIN,
		.data.u64 = (uint64_t)source << 32 | (uint32_t)pid };

	return epoll_ctl(events, EPOLL_CTL_ADD, fd, &e);
}

/* Closing alone would not do, while a client has the same file open. */
void
events_close(int fd)
{
	epoll_ctl(events, EPOLL_CTL_DEL, fd, NULL);
	close(fd);
}

#include <sys/socket.h>

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "proc/msg.h"

union control {
	struct cmsghdr header;
	char space[CMSG_SPACE(MSG_FDS_MAX * sizeof(int))];
};

int
msg_pair(int pair[2])
{
	return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair);
}

/* "fds" may be NULL.  They stay open here.  Never raises SIGPIPE. */
int
msg_send(int sock, const void *data, size_t len, const struct fds *fds)
{
	struct iovec iov = { .iov_base = (void *)data, .iov_len = len };
	struct msghdr m = { .msg_iov = &iov, .msg_iovlen = 1 };
	union control control;
	size_t size;

	if (fds != NULL && fds->count > 0) {
		size = fds->count * sizeof(int);
		memset(&control, 0, sizeof(control));
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		control.header.cmsg_len = CMSG_LEN(size);
		memcpy(CMSG_DATA(&control.header), fds->fd, size);
		m.msg_control = &control;
		m.msg_controllen = CMSG_SPACE(size);
	}
	while (sendmsg(sock, &m, MSG_NOSIGNAL) == -1)
		if (errno != EINTR)
			return -1;
	return 0;
}

/*
 * The length of the next message, 0 at the end, or -1.  One that does not
 * fit, or has descriptors when "fds" is NULL, is dropped with EMSGSIZE.
 * No NUL is added.
 */
ssize_t
msg_recv(int sock, void *data, size_t size, struct fds *fds)
{
	struct iovec iov = { .iov_base = data, .iov_len = size };
	struct msghdr m = { .msg_iov = &iov, .msg_iovlen = 1 };
	union control control;
	struct cmsghdr *c;
	ssize_t n;

	if (fds != NULL) {
		fds->count = 0;
		m.msg_control = &control;
		m.msg_controllen = CMSG_LEN(sizeof(fds->fd));
	}
	while ((n = recvmsg(sock, &m, MSG_CMSG_CLOEXEC)) == -1)
		if (errno != EINTR)
			return -1;
	if (fds != NULL && (c = CMSG_FIRSTHDR(&m)) != NULL &&
	    c->cmsg_level == SOL_SOCKET && c->cmsg_type == SCM_RIGHTS) {
		fds->count = (c->cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(fds->fd, CMSG_DATA(c), fds->count * sizeof(int));
	}
	if (m.msg_flags & (MSG_TRUNC | MSG_CTRUNC)) {
		if (fds != NULL)
			fds_close(fds);
		errno = EMSGSIZE;
		return -1;
	}
	return n;
}

void
fds_close(struct fds *fds)
{
	while (fds->count > 0)
		close(fds->fd[--fds->count]);
}

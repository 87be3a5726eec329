#include <sys/stat.h>

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/countdown.h"
#include "base/outbox.h"

size_t
outbox_pending(const struct outbox *o)
{
	return o->buf.len - o->sent;
}

/* The unsent bytes move only once half have gone, so the cost is linear. */
static int
write_some(struct outbox *o, int fd, size_t len)
{
	ssize_t n;

	if (len == 0)
		return 0;
	if ((n = write(fd, o->buf.data + o->sent, len)) == -1)
		return errno == EAGAIN || errno == EINTR ? 0 : -1;
	if ((o->sent += (size_t)n) < outbox_pending(o))
		return 0;
	buf_drop(&o->buf, o->sent);
	o->sent = 0;
	if (o->buf.len == 0 && o->buf.cap > 4 * MIB)
		outbox_free(o);
	return 0;
}

/* Write what a non-blocking descriptor will take now. */
int
outbox_write(struct outbox *o, int fd)
{
	return write_some(o, fd, outbox_pending(o));
}

/* Whole lines where they fit, so that a sudden death leaves no half of one. */
static size_t
atomic_portion(const struct outbox *o)
{
	const char *data = buf_str(&o->buf) + o->sent, *newline;

	if (outbox_pending(o) <= PIPE_BUF)
		return outbox_pending(o);
	newline = memrchr(data, '\n', PIPE_BUF);
	return newline != NULL ? (size_t)(newline - data) + 1 : PIPE_BUF;
}

/*
 * Write until the reader has taken nothing for "ms".  The descriptor may be
 * shared with a shell, so it keeps its blocking mode; instead, no write is
 * larger than poll(2) promises to fit.
 */
int
outbox_write_lines(struct outbox *o, int fd, int64_t ms)
{
	struct stat st;

	if (outbox_pending(o) == 0)
		return 0;
	if (fstat(fd, &st) == -1)
		return -1;
	while (outbox_pending(o) > 0 && poll_one(fd, POLLOUT, ms))
		if (write_some(o, fd,
			S_ISREG(st.st_mode) ? outbox_pending(o) :
					      atomic_portion(o)) == -1)
			return -1;
	return 0;
}

void
outbox_free(struct outbox *o)
{
	buf_free(&o->buf);
	o->sent = 0;
}

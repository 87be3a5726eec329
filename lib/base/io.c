#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/io.h"

#define CHUNK 65536

static ssize_t
read_some(int fd, struct buf *b)
{
	ssize_t n;

	if ((n = read(fd, buf_reserve(b, CHUNK), CHUNK)) > 0)
		buf_commit(b, (size_t)n);
	return n;
}

/* After a failed call on "fd": is it worth another, having waited for it? */
static bool
again(int fd, short events)
{
	struct pollfd p = { .fd = fd, .events = events };

	if (errno == EAGAIN && poll(&p, 1, -1) != -1)
		return true;
	return errno == EINTR;
}

/* One read(2), and its result.  Lines handed out before it are gone. */
ssize_t
lines_fill(struct lines *l, int fd)
{
	ssize_t n;

	buf_drop(&l->in, l->start);
	l->scanned -= l->start;
	l->start = 0;
	if ((n = read_some(fd, &l->in)) == 0)
		l->eof = true;
	return n;
}

/* The next line in hand, less its newline, which the last one may lack. */
enum line
lines_next(struct lines *l, const char **line, size_t *len)
{
	const char *data = buf_str(&l->in), *newline;
	bool skipped;

	do {
		newline =
		    memchr(data + l->scanned, '\n', l->in.len - l->scanned);
		l->scanned =
		    newline != NULL ? (size_t)(newline - data) : l->in.len;
		*line = data + l->start;
		*len = l->scanned - l->start;
		skipped = l->skipping;
		if (newline == NULL && (skipped || *len == 0)) {
			l->start = l->scanned;
			return l->eof ? LINE_END : LINE_AGAIN;
		}
		if (newline == NULL && !l->eof && *len <= l->max)
			return LINE_AGAIN;
		l->skipping = newline == NULL;
		l->scanned += newline != NULL;
		l->start = l->scanned;
	} while (skipped);
	return *len > l->max ? LINE_TOO_LONG : LINE_READY;
}

/* The next line, waiting for it. */
enum line
lines_read(struct lines *l, int fd, const char **line, size_t *len)
{
	enum line result;

	while ((result = lines_next(l, line, len)) == LINE_AGAIN)
		if (lines_fill(l, fd) == -1 && !again(fd, POLLIN))
			return LINE_ERROR;
	return result;
}

/* One huge line must not hold its memory for the rest of the run. */
void
lines_trim(struct lines *l)
{
	if (l->in.cap <= 4 * CHUNK || l->start < l->in.len)
		return;
	buf_free(&l->in);
	l->start = l->scanned = 0;
}

/* Has it nothing but spaces, tabs and returns? */
bool
line_is_blank(const char *line, size_t len)
{
	return strspn(line, " \t\r") >= len;
}

void
lines_free(struct lines *l)
{
	buf_free(&l->in);
	*l = (struct lines){ .max = l->max };
}

int
write_all(int fd, const void *data, size_t len)
{
	const char *p = data;
	ssize_t n;

	while (len > 0)
		if ((n = write(fd, p, len)) != -1) {
			p += n;
			len -= (size_t)n;
		} else if (!again(fd, POLLOUT))
			return -1;
	return 0;
}

/* Append a whole file; EFBIG if it has more than "max" bytes. */
int
read_file(const char *path, size_t max, struct buf *out)
{
	size_t start = out->len;
	ssize_t n;
	int error, fd;

	if ((fd = open(path, O_RDONLY | O_CLOEXEC)) == -1)
		return -1;
	do
		n = read_some(fd, out);
	while (n > 0 ? out->len - start <= max : n == -1 && errno == EINTR);
	error = n > 0 ? EFBIG : errno;
	close(fd);
	errno = error;
	return n == 0 ? 0 : -1;
}

/* Write a file, which is made if need be.  "flags" are more for open(2). */
int
write_file(const char *path, int flags, const void *data, size_t len)
{
	int fd, result;

	flags |= O_WRONLY | O_CREAT | O_CLOEXEC;
	if ((fd = open(path, flags, 0666)) == -1)
		return -1;
	result = write_all(fd, data, len);
	return close(fd) == -1 ? -1 : result;
}

/* Open /dev/null at any of 0, 1 and 2 that is closed, lest a file get there. */
int
fill_standard_fds(int flags)
{
	int fd;

	for (fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) == -1 && open("/dev/null", flags) != fd)
			return -1;
	return 0;
}

int
set_nonblock(int fd)
{
	int flags;

	if ((flags = fcntl(fd, F_GETFL)) == -1)
		return -1;
	return fcntl(fd, F_SETFL, flags | O_NONBLOCK);
}

int64_t
now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

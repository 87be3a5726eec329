/*
 * A socket's name outlives its listener.  Finding that a name is stale and
 * replacing it must be one step, or two starters could remove each other's.
 * So whoever makes or removes a name holds a lock on its folder meanwhile.
 */

#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <bsd/string.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <unistd.h>

#include "proc/socket.h"

#define LOCK_PAUSE_MS 5
#define LOCK_TRIES 2000

static int
give_up(int fd)
{
	int error = errno;

	close(fd);
	errno = error;
	return -1;
}

static int
address_of(struct sockaddr_un *a, const char *path)
{
	*a = (struct sockaddr_un){ .sun_family = AF_UNIX };
	if (strlcpy(a->sun_path, path, sizeof(a->sun_path)) <= SOCKET_PATH_MAX)
		return 0;
	errno = ENAMETOOLONG;
	return -1;
}

static int
dial(const struct sockaddr_un *a, int flags)
{
	int fd;

	if ((fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0)) == -1)
		return -1;
	if (connect(fd, (const struct sockaddr *)a, sizeof(*a)) == -1)
		return give_up(fd);
	return fd;
}

/* Anyone who can read the folder can lock it, so the wait has an end. */
static int
lock_folder(struct sockaddr_un a)
{
	int fd, tries = 0;

	fd = open(dirname(a.sun_path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	while (fd != -1 && flock(fd, LOCK_EX | LOCK_NB) == -1) {
		if (errno != EWOULDBLOCK || ++tries == LOCK_TRIES)
			return give_up(fd);
		poll(NULL, 0, LOCK_PAUSE_MS);
	}
	return fd;
}

/* Make the name free, unless it is a live socket's or no socket's at all. */
static int
remove_stale(const struct sockaddr_un *a)
{
	struct stat st;
	int fd;

	if (lstat(a->sun_path, &st) == -1)
		return errno == ENOENT ? 0 : -1;
	if (!S_ISSOCK(st.st_mode)) {
		errno = ENOTSOCK;
		return -1;
	}
	if ((fd = dial(a, SOCK_NONBLOCK)) == -1 && errno == ECONNREFUSED)
		return unlink(a->sun_path);
	if (fd != -1)
		close(fd);
	if (fd != -1 || errno == EAGAIN)
		errno = EADDRINUSE;
	return -1;
}

/* The name has its mode from the first moment. */
static int
create(const struct sockaddr_un *a, mode_t mode)
{
	int bound, fd;
	mode_t mask;

	fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd == -1)
		return -1;
	mask = umask(~mode & ACCESSPERMS);
	bound = bind(fd, (const struct sockaddr *)a, sizeof(*a));
	umask(mask);
	if (bound == -1 || listen(fd, SOMAXCONN) == -1)
		return give_up(fd);
	return fd;
}

/* A connection, which blocks; or -1. */
int
socket_connect(const char *path)
{
	struct sockaddr_un a;

	return address_of(&a, path) == -1 ? -1 : dial(&a, 0);
}

/* A listener, which does not block; or -1, with EADDRINUSE if there is one. */
int
socket_listen(const char *path, mode_t mode)
{
	struct sockaddr_un a;
	int fd, lock;

	if (address_of(&a, path) == -1 || (lock = lock_folder(a)) == -1)
		return -1;
	if (remove_stale(&a) == -1 || (fd = create(&a, mode)) == -1)
		return give_up(lock);
	close(lock);
	return fd;
}

/* Call once the listener is closed.  A successor's socket is left alone. */
void
socket_remove(const char *path)
{
	struct sockaddr_un a;
	int lock;

	if (address_of(&a, path) == -1 || (lock = lock_folder(a)) == -1)
		return;
	remove_stale(&a);
	close(lock);
}

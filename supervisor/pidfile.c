/*
 * The pidfile appears whole and locked, and is good for as long as the lock
 * lasts.  What an older one says is never read.
 */

#include <sys/file.h>
#include <sys/stat.h>

#include <bsd/libutil.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "jail.h"

static const char *path;
static int published = -1;

static void
refuse_scratch(const struct jail *j)
{
	char copy[PATH_MAX], folder[PATH_MAX];

	snprintf(copy, sizeof(copy), "%s", path);
	if (realpath(dirname(copy), folder) == NULL)
		fail("pidfile %s", path);
	errno = 0;
	if (j->scratch != NULL && path_within(folder, j->scratch))
		fail("pidfile %s is in the scratch folder, where the command "
		     "could forge it: put it elsewhere",
		    path);
}

/* Clear the way, unless a living supervisor is in it. */
void
pidfile_claim(const struct jail *j)
{
	struct stat st;
	int fd;

	if ((path = j->pidfile) == NULL)
		return;
	refuse_scratch(j);
	fd = flopen(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd == -1 && errno == ENOENT)
		return;
	if (fd == -1 && errno == EWOULDBLOCK) {
		errno = 0;
		fail("pidfile %s belongs to a jail that is running", path);
	}
	if (fd == -1 || fstat(fd, &st) == -1)
		fail("pidfile %s", path);
	errno = 0;
	if (!S_ISREG(st.st_mode))
		fail("pidfile %s is not a regular file", path);
	if (unlink(path) == -1)
		fail("remove the stale pidfile %s", path);
	close(fd);
}

void
pidfile_publish(pid_t pid)
{
	char *draft;
	int error = 0, fd;

	if (path == NULL)
		return;
	draft = format("%s.XXXXXX", path);
	if ((fd = mkostemp(draft, O_CLOEXEC)) == -1)
		fail("pidfile %s", path);
	if (flock(fd, LOCK_EX | LOCK_NB) == -1 || fchmod(fd, 0644) == -1 ||
	    dprintf(fd, "%d\n", pid) < 0 || link(draft, path) == -1)
		error = errno;
	unlink(draft);
	free(draft);
	if ((errno = error) != 0)
		fail("pidfile %s", path);
	published = fd;
	fail_cleanup = pidfile_withdraw;
}

/* Someone may have removed ours, and another supervisor taken the name. */
void
pidfile_withdraw(void)
{
	struct stat named, ours;

	if (published != -1 && fstat(published, &ours) == 0 &&
	    lstat(path, &named) == 0 && named.st_ino == ours.st_ino)
		unlinkat(AT_FDCWD, path, 0);
	published = -1;
}

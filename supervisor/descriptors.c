/* Which descriptors each process holds. */

#include <sys/socket.h>
#include <sys/syscall.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "base/io.h"
#include "jail.h"

/* Call this before opening anything, lest the new pass for the inherited. */
void
descriptors_check(const struct jail *j)
{
	socklen_t len = sizeof(int);
	const int *keep;
	int type;

	if (fill_standard_fds(O_RDWR) == -1)
		fail("open /dev/null");
	for (keep = j->keep; *keep != -1; keep++) {
		if (fcntl(*keep, F_GETFD) == -1)
			fail("--keep-fd %d", *keep);
		errno = 0;
		if (*keep == j->watch_fd)
			fail("--watch-fd %d must stay outside it", *keep);
	}
	errno = ESOCKTNOSUPPORT;
	if (j->watch_fd != -1 &&
	    (getsockopt(j->watch_fd, SOL_SOCKET, SO_TYPE, &type, &len) == -1 ||
		type != SOCK_SEQPACKET))
		fail("--watch-fd %d", j->watch_fd);
}

/* Close all above standard error, but for a list ending in -1 and one more. */
void
descriptors_close(const int *keep, int also)
{
	const int *k;
	int from, next;

	for (from = STDERR_FILENO + 1;; from = next + 1) {
		next = also >= from ? also : INT_MAX;
		for (k = keep; *k != -1; k++)
			if (*k >= from && *k < next)
				next = *k;
		if (next > from &&
		    syscall(SYS_close_range, from, next - 1, 0) == -1)
			fail("close inherited descriptors");
		if (next == INT_MAX)
			return;
	}
}

/* Let go of what is the command's, so that its peers see it close them. */
void
descriptors_release(const struct jail *j)
{
	const struct entry *e;
	const int *keep;
	int null;

	for (keep = j->keep; *keep != -1; keep++)
		if (*keep > STDERR_FILENO)
			close(*keep);
	for (e = j->view; e < j->view + j->entries; e++)
		if (e->tree != -1)
			close(e->tree);
	if ((null = open("/dev/null", O_RDWR)) == -1 ||
	    dup2(null, STDIN_FILENO) == -1 ||
	    (!j->check && dup2(null, STDOUT_FILENO) == -1))
		fail("open /dev/null");
	close(null);
}

/*
 * The kernel's cap on threads is one for the whole jail, and a process could
 * take all of it between two readings.  So each thread is counted before it
 * starts.  Forks do not pass this way: a signal could fail the wait with
 * EINTR, which shells do not expect; pthread_create(3) blocks them.
 */

#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <linux/seccomp.h>

#include <err.h>
#include <errno.h>
#include <unistd.h>

#include "confine/rights.h"
#include "proc.h"
#include "watchdog.h"

/* In the command: the descriptor to answer on, or -1. */
int
threads_intercept(void)
{
	int fd;

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == -1)
		fail("set no_new_privs");
	fd = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
	    SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter_of_threads);
	/* There is one listener to a process, and some containers have it. */
	if (fd == -1)
		warn("threads will be counted after they start, not before: "
		     "seccomp notification");
	return fd;
}

/*
 * Answering "continue" is safe here, as nothing in the caller's memory has
 * been looked at.  Threads that ask at once may overshoot by their number.
 */
void
threads_answer(int fd)
{
	struct seccomp_notif question = { 0 };
	struct seccomp_notif_resp answer = { 0 };
	const char *status;

	if (ioctl(fd, SECCOMP_IOCTL_NOTIF_RECV, &question) == -1)
		return;
	answer.id = question.id;
	status = proc_read((pid_t)question.pid, "status");
	if (status != NULL &&
	    budget_admits((pid_t)proc_field(status, "\nTgid:"),
		proc_field(status, "\nThreads:") + 1))
		answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
	else
		answer.error = -EAGAIN;
	ioctl(fd, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

/* Starting one child, with the descriptors that its kind has and no others. */

#include <sys/prctl.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "internal.h"
#include "proofgate.h"

#define CHANNELS_MAX (MSG_FDS_MAX - 1)
#define FIRST_FREE 5 /* above every descriptor in the table */
#define EXIT_EXEC 127

enum flow {
	NONE,
	INWARD, /* a pipe to the child */
	OUTWARD,
	MESSAGES
};

static const struct channel {
	enum flow flow;
	int fd; /* in the child */
} channels[][CHANNELS_MAX] = {
	[SPAWN_WORKER] = { { INWARD, 0 }, { OUTWARD, 1 }, { MESSAGES, 3 } },
	[SPAWN_LEDGER] = { { INWARD, 0 }, { OUTWARD, 1 } },
	[SPAWN_PIN] = { { INWARD, 0 }, { OUTWARD, 1 } },
	[SPAWN_TOOLCHAIN] = { { INWARD, 0 }, { OUTWARD, 1 } },
	[SPAWN_ENGINE] = { { MESSAGES, 3 }, { MESSAGES, 4 }, { OUTWARD, 2 } },
	[SPAWN_NATIVE_ENGINE] = { { MESSAGES, 3 }, { MESSAGES, 4 },
	    { OUTWARD, 2 } },
	[SPAWN_JUDGE_ENGINE] = { { MESSAGES, 3 }, { MESSAGES, 4 },
	    { OUTWARD, 2 } },
};

static int
open_channels(const struct channel *list, struct fds *ours, struct fds *theirs)
{
	size_t i;
	int pair[2];

	for (i = 0; i < CHANNELS_MAX && list[i].flow != NONE; i++) {
		if ((list[i].flow == MESSAGES ? msg_pair(pair) :
						pipe2(pair, O_CLOEXEC)) == -1)
			return -1;
		ours->fd[ours->count++] = pair[list[i].flow == INWARD];
		theirs->fd[theirs->count++] = pair[list[i].flow != INWARD];
	}
	return 0;
}

/* In the child.  Every descriptor that is not put in place closes on exec. */
static int
settle_in(const struct channel *list, struct fds *fds, pid_t parent)
{
	sigset_t none;
	size_t i;

	for (i = 0; i < fds->count; i++)
		if ((fds->fd[i] = fcntl(
			 fds->fd[i], F_DUPFD_CLOEXEC, FIRST_FREE)) == -1)
			return -1;
	for (i = 0; i < fds->count; i++)
		if (dup2(fds->fd[i], list[i].fd) == -1)
			return -1;
	sigemptyset(&none);
	if (setpgid(0, 0) == -1 || prctl(PR_SET_PDEATHSIG, SIGTERM) == -1 ||
	    getppid() != parent || signal(SIGPIPE, SIG_DFL) == SIG_ERR)
		return -1;
	return sigprocmask(SIG_SETMASK, &none, NULL);
}

/* A worker has no use for the environment, which may hold secrets. */
static void
execute(enum spawn kind, char *const argv[])
{
	static char opted_out[] = "PROOFGATE_JAIL=none";
	char *bare[] = { getenv("PROOFGATE_JAIL") != NULL ? opted_out : NULL,
		NULL };

	execve(argv[0], argv, kind == SPAWN_WORKER ? bare : environ);
}

/* Our ends of the channels are added to "ours", even on failure. */
pid_t
launch(enum spawn kind, char *const argv[], struct fds *ours)
{
	struct fds theirs = { 0 };
	pid_t parent = getpid(), pid = -1;
	int error;

	if (open_channels(channels[kind], ours, &theirs) == 0 &&
	    (pid = fork()) == 0) {
		if (settle_in(channels[kind], &theirs, parent) == 0)
			execute(kind, argv);
		warn("run %s", argv[0]);
		_exit(EXIT_EXEC);
	}
	error = errno;
	fds_close(&theirs);
	errno = error;
	return pid;
}

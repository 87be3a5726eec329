#include <sys/prctl.h>

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "launch.h"
#include "conf.h"
#include "proofgate.h"

static void
become(
    const char *path, const char *const *argv, const int fds[3], pid_t parent)
{
	sigset_t none;
	int i, moved[3];

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	if (prctl(PR_SET_PDEATHSIG, SIGTERM) == -1 || getppid() != parent)
		return;
	for (i = 0; i < 3; i++)
		moved[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, 3);
	for (i = 0; i < 3; i++)
		if (moved[i] != -1 && dup2(moved[i], i) == -1)
			return;
	execv(path, (char *const *)argv);
}

/*
 * Start "folder/argv[0]" with "fds" as its standard input, output and error.
 * It gets SIGTERM should we die.  Warns on failure.
 */
pid_t
launch(const char *folder, const char *const *argv, const int fds[3])
{
	char path[PATH_MAX];
	pid_t parent = getpid(), pid;

	if (own_path(path, folder, argv[0]) == -1)
		return -1;
	if ((pid = fork()) == -1)
		warn("%s: fork", path);
	else if (pid == 0) {
		become(path, argv, fds, parent);
		warn("%s", path);
		_exit(EXIT_MACHINE);
	}
	return pid;
}

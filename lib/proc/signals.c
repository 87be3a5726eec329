#include <sys/signalfd.h>

#include <err.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

#include "proc/signals.h"
#include "proofgate.h"

static sigset_t held;
static int fd = -1, stopped_by;

static void
hold(int signo, bool even_if_ignored)
{
	struct sigaction old;

	if (!even_if_ignored && sigaction(signo, NULL, &old) == 0 &&
	    old.sa_handler == SIG_IGN)
		return;
	sigaddset(&held, signo);
	signal(signo, SIG_DFL);
}

int
signals_hold(int which)
{
	sigemptyset(&held);
	if (which & SIGNALS_CHILD)
		hold(SIGCHLD, true);
	if (which & SIGNALS_STOP) {
		hold(SIGINT, !(which & SIGNALS_UNLESS_IGNORED));
		hold(SIGTERM, !(which & SIGNALS_UNLESS_IGNORED));
		hold(SIGHUP, false);
		signal(SIGPIPE, SIG_IGN);
	}
	sigprocmask(SIG_BLOCK, &held, NULL);
	if ((fd = signalfd(fd, &held, SFD_CLOEXEC | SFD_NONBLOCK)) == -1)
		err(EXIT_MACHINE, "signalfd");
	return fd;
}

int
signals_take(void)
{
	struct signalfd_siginfo info;

	while (fd != -1 && read(fd, &info, sizeof(info)) == sizeof(info))
		if (stopped_by == 0 && info.ssi_signo != SIGCHLD)
			stopped_by = (int)info.ssi_signo;
	return stopped_by;
}

int
signals_wait(int ms)
{
	poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, ms);
	return signals_take();
}

void
signals_release(void)
{
	sigprocmask(SIG_UNBLOCK, &held, NULL);
}

void
signals_obey(void)
{
	if (stopped_by == 0)
		return;
	raise(stopped_by);
	signals_release();
	_exit(EXIT_SIGNAL(
	    stopped_by)); /* pid 1 does not die of its own signals */
}

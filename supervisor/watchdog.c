/* The supervisor's loop, from the keeper's start to the reason for ending. */

#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>

#include <err.h>
#include <errno.h>
#include <unistd.h>

#include "base/io.h"
#include "confine/confine.h"
#include "proc/msg.h"
#include "proc.h"
#include "watchdog.h"

#define RUNNING (-1) /* in place of an exit status */
#define KILLED EXIT_SIGNAL(SIGKILL)

static int signals = -1, parent = -1, new_threads = -1;
static bool nohup;
static int64_t next_census = NEVER;

/*
 * Watch the parent process; PR_SET_PDEATHSIG would follow just the thread
 * that started us.  If it died before we looked, we have been adopted, which
 * shows as a parent in a session that we did not inherit.
 */
static void
follow_parent(void)
{
	pid_t pid = getppid(), session = getsid(0);

	if (pid == 0) /* it is outside our pid namespace */
		return;
	parent = (int)syscall(SYS_pidfd_open, pid, 0);
	if (parent == -1 && errno != ESRCH)
		fail("watch the parent process");
	errno = 0;
	if ((session != getpid() && session != getsid(pid)) || getppid() != pid)
		fail("the parent process has ended");
	if (events_add(parent, SOURCE_PARENT, 0) == -1)
		fail("watch the parent process");
}

/* Before anything is started, so that nothing can be left behind. */
void
watchdog_init(void)
{
	struct rlimit files;
	sigset_t all;

	nohup = signal(SIGHUP, SIG_DFL) == SIG_IGN;
	signal(SIGCHLD, SIG_DFL);
	sigfillset(&all);
	if (sigprocmask(SIG_SETMASK, &all, NULL) == -1 ||
	    (signals = signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC)) == -1 ||
	    (events = epoll_create1(EPOLL_CLOEXEC)) == -1 ||
	    events_add(signals, SOURCE_SIGNALS, 0) == -1 ||
	    prctl(PR_SET_CHILD_SUBREAPER, 1) == -1)
		fail("prepare to watch");
	follow_parent();
	if (proc_read(getpid(), format("task/%d/children", getpid())) == NULL)
		fail("measure processes (mount /proc, from a kernel with "
		     "CONFIG_PROC_CHILDREN)");
	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

/* The command is about to run, or its set-up has failed and said so. */
static int
on_lifeline(const struct jail *j)
{
	struct fds fds;
	pid_t command;
	char byte;

	epoll_ctl(events, EPOLL_CTL_DEL, j->lifeline, NULL);
	if (msg_recv(j->lifeline, &byte, 1, &fds) != 1 || fds.count == 0)
		return EXIT_SETUP;
	if ((command = proc_of_pidfd(fds.fd[0])) <= 0)
		return RUNNING; /* the keeper will say how it ended */
	close(fds.fd[0]);
	if (fds.count > 1 &&
	    events_add(new_threads = fds.fd[1], SOURCE_THREADS, 0) == -1)
		fail("count threads");
	if (j->watch_fd != -1 && events_add(j->watch_fd, SOURCE_HELLO, 0) == -1)
		fail("--watch-fd %d", j->watch_fd);
	pidfile_publish(command);
	if (confine(ROLE_SUPERVISOR, NULL) == -1)
		return EXIT_SETUP;
	if (parent != -1 && proc_ended(parent))
		return KILLED;
	msg_send(j->lifeline, "", 1, NULL);
	if (!j->check)
		next_census = now_ms() + 4;
	return RUNNING;
}

/* Those that would stop us are ignored: the jail would run on unwatched. */
static bool
fatal(int signo)
{
	switch (signo) {
	case SIGCHLD:
	case SIGCONT:
	case SIGTSTP:
	case SIGTTIN:
	case SIGTTOU:
	case SIGURG:
	case SIGWINCH:
		return false;
	default:
		return signo != SIGHUP || !nohup;
	}
}

static int
on_signals(const struct jail *j)
{
	struct signalfd_siginfo all[32], *s;
	ssize_t n;
	int status;

	n = read(signals, all, sizeof(all));
	for (s = all; n > 0; s++, n -= (ssize_t)sizeof(*s))
		if ((int)s->ssi_signo == SIGBUDGET && s->ssi_code == SI_TIMER)
			budget_alarm(s->ssi_int);
		else if (fatal((int)s->ssi_signo))
			return EXIT_SIGNAL((int)s->ssi_signo);
		else if ((status = keeper_status(j)) != -1)
			return status;
	return RUNNING;
}

static int
dispatch(const struct jail *j, const struct epoll_event *e)
{
	pid_t pid = (pid_t)(uint32_t)e->data.u64;
	bool hung_up = (e->events & (EPOLLHUP | EPOLLERR)) != 0;

	switch ((enum source)(e->data.u64 >> 32)) {
	case SOURCE_SIGNALS:
		return on_signals(j);
	case SOURCE_PARENT:
		return KILLED;
	case SOURCE_LIFELINE:
		return on_lifeline(j);
	case SOURCE_THREADS:
		if (hung_up)
			events_close(new_threads);
		else
			threads_answer(new_threads);
		break;
	case SOURCE_HELLO:
		if (budget_hello(j) == -1 && hung_up)
			events_close(j->watch_fd);
		break;
	case SOURCE_CHANNEL:
		budget_request(pid);
		break;
	case SOURCE_PIDFD:
		budget_ended(pid);
		break;
	}
	return RUNNING;
}

/* The status to exit with.  What is left of the jail has yet to be ended. */
int
watchdog_run(const struct jail *j)
{
	struct epoll_event ready[64];
	int64_t due, now;
	int i, n, status = RUNNING;

	if (events_add(j->lifeline, SOURCE_LIFELINE, 0) == -1)
		fail("watch the keeper");
	while (status == RUNNING) {
		if ((now = now_ms()) >= next_census &&
		    census_take(j, &next_census) == -1)
			return KILLED;
		if ((due = budget_patrol(now)) > next_census)
			due = next_census;
		n = epoll_wait(events, ready, nitems(ready), (int)(due - now));
		if (n == -1 && errno != EINTR) {
			warn("cannot watch the jail");
			return KILLED;
		}
		for (i = 0; i < n && status == RUNNING; i++)
			status = dispatch(j, &ready[i]);
	}
	return status;
}

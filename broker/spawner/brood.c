/* The spawner's children: each is reaped and reported, and none is left. */

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../config.h"
#include "internal.h"
#include "io.h"
#include "proofgate.h"

#define GRACE_MS 5000 /* from asking a child to end, to killing it */
#define BROOD_MAX (2 * WORKERS_MAX + 1024)
#define OTHERS_MAX 2 /* descriptors that brood_wait() takes */

static struct member {
	enum spawn kind;
	pid_t pid;
	int lifeline;	 /* -1 once it is dismissed */
	int64_t kill_at; /* 0 unless it is dismissed and not yet killed */
	char *pidfile;
} brood[BROOD_MAX];

static size_t count;
static int signals = -1;

/* Orphans come to us, so that brood_end() can wait for them too. */
int
brood_init(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigaddset(&set, SIGHUP);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	if (sigprocmask(SIG_BLOCK, &set, NULL) == -1 ||
	    (signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK)) == -1)
		return -1;
	return prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static int
start(struct member *m, struct fds *ends)
{
	struct command command = { 0 };
	char path[PATH_MAX];

	if (m->kind >= SPAWN_ENGINE && m->kind <= SPAWN_JUDGE_ENGINE &&
	    (rundir_name(path) == -1 ||
		asprintf(&m->pidfile, "%s", path) == -1))
		return -1;
	if (command_build(&command, m->kind, m->pidfile) == 0)
		m->pid = launch(m->kind, command.argv, ends);
	command_free(&command);
	return m->pid == -1 ? -1 : 0;
}

/* Start a child.  "ends" gets its lifeline and its other descriptors. */
int
brood_start(enum spawn kind, struct fds *ends)
{
	struct member m = { .kind = kind, .pid = -1 };
	int error, pair[2];

	if (count == BROOD_MAX) {
		errno = EAGAIN;
		return -1;
	}
	if (msg_pair(pair) == -1)
		return -1;
	*ends = (struct fds){ .fd = { pair[0] }, .count = 1 };
	m.lifeline = pair[1];
	if (start(&m, ends) == -1) {
		error = errno;
		fds_close(ends);
		close(m.lifeline);
		free(m.pidfile);
		errno = error;
		return -1;
	}
	brood[count++] = m;
	return 0;
}

/* A child leads a process group, unless it has yet to get that far. */
static void
send_signal(const struct member *m, int sig)
{
	if (kill(-m->pid, sig) == -1)
		kill(m->pid, sig);
}

/* The ledger is left to see the end of its input, and close its file. */
static void
dismiss(struct member *m)
{
	if (m->lifeline == -1)
		return;
	close(m->lifeline);
	m->lifeline = -1;
	m->kill_at = now_ms() + GRACE_MS;
	if (m->kind != SPAWN_LEDGER)
		send_signal(m, SIGTERM);
	send_signal(m, SIGCONT);
}

static void
bury(struct member *m, int status)
{
	if (m->pidfile != NULL)
		unlink(m->pidfile);
	free(m->pidfile);
	if (m->lifeline != -1) {
		msg_send(m->lifeline, &status, sizeof(status), NULL);
		close(m->lifeline);
	}
	*m = brood[--count];
}

/* Is any process left, orphans included? */
static bool
reap(void)
{
	size_t i;
	pid_t pid;
	int status;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		for (i = 0; i < count; i++)
			if (brood[i].pid == pid) {
				bury(&brood[i], status);
				break;
			}
	return pid == 0;
}

/* Kill those whose grace is over.  Returns the time until the next. */
static int
enforce(void)
{
	int64_t now = now_ms(), next = -1;
	struct member *m;

	for (m = brood; m < brood + count; m++)
		if (m->kill_at != 0 && m->kill_at <= now) {
			send_signal(m, SIGKILL);
			m->kill_at = 0;
		} else if (m->kill_at != 0 &&
		    (next == -1 || m->kill_at - now < next))
			next = m->kill_at - now;
	return (int)next;
}

/* Has anything but SIGCHLD come? */
static bool
told_to_end(void)
{
	struct signalfd_siginfo info;
	bool told = false;

	while (read(signals, &info, sizeof(info)) == sizeof(info))
		told |= info.ssi_signo != SIGCHLD;
	return told;
}

/* Poll "others" once, minding the children too.  -1 means it is time to end. */
int
brood_wait(struct pollfd *others, size_t n)
{
	static struct pollfd p[BROOD_MAX + OTHERS_MAX + 1];
	size_t i, total = 0;
	bool told;

	for (i = 0; i < count; i++)
		p[total++] = (struct pollfd){ brood[i].lifeline, POLLIN, 0 };
	for (i = 0; i < n; i++)
		p[total++] = (struct pollfd){ others[i].fd, POLLIN, 0 };
	p[total++] = (struct pollfd){ signals, POLLIN, 0 };
	if (poll(p, total, enforce()) == -1 && errno != EINTR)
		return -1;
	for (i = 0; i < n; i++)
		others[i].revents = p[count + i].revents;
	for (i = 0; i < count; i++)
		if (p[i].revents != 0)
			dismiss(&brood[i]);
	told = told_to_end();
	reap();
	return told ? -1 : 0;
}

/* Being our children, they keep their pids until we reap them. */
static void
kill_orphans(void)
{
	struct buf list = { 0 };
	char path[64], *p;
	long pid;

	snprintf(path, sizeof(path), "/proc/self/task/%d/children", getpid());
	if (read_file(path, MIB, &list) == 0)
		for (p = list.data; (pid = strtol(p, &p, 10)) > 0;)
			kill((pid_t)pid, SIGKILL);
	buf_free(&list);
}

/* Even SIGKILL waits for a stuck disk, so this gives up in the end. */
void
brood_end(void)
{
	struct pollfd p = { .fd = signals, .events = POLLIN };
	int64_t deadline = now_ms() + 2 * GRACE_MS;
	size_t i;

	for (i = 0; i < count; i++)
		dismiss(&brood[i]);
	while (reap() && now_ms() < deadline) {
		enforce();
		if (count == 0)
			kill_orphans();
		poll(&p, 1, 100);
		told_to_end();
	}
}

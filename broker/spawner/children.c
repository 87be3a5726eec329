/* The spawner's children: each is reaped and reported, and none is left. */

#include <sys/prctl.h>
#include <sys/wait.h>

#include <bsd/sys/queue.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/io.h"
#include "proc/loop.h"
#include "proc/signals.h"
#include "proc/spawn.h"
#include "internal.h"

#define GRACE_MS 5000 /* from asking a child to end, to killing it */
#define CHILDREN_MAX (2 * WORKERS_MAX + 1024)

struct process {
	LIST_ENTRY(process) link;
	enum child_kind kind;
	pid_t pid;
	int lifeline;	 /* -1 once it is dismissed */
	int64_t kill_at; /* NEVER unless it is dismissed and not yet killed */
	char pidfile[PATH_MAX];
};

static LIST_HEAD(, process) children = LIST_HEAD_INITIALIZER(children);
static size_t count;
static int signals = -1;

/* Orphans come to us, so that children_end() can wait for them too. */
int
children_init(void)
{
	signals = signals_hold(SIGNALS_STOP | SIGNALS_CHILD);
	return prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* A worker has no use for the environment, which may hold secrets. */
static const char *const *
bare_environment(void)
{
	static const char *const opted_out[] = { "PROOFGATE_JAIL=none", NULL };

	return getenv("PROOFGATE_JAIL") != NULL ? opted_out : opted_out + 1;
}

static int
start(struct process *p, struct fds *ends)
{
	struct spawn s = { 0 };
	int i;

	s.own_session = p->kind == CHILD_COMPILER;
	s.own_group = !s.own_session;
	if (p->kind >= CHILD_ENGINE && p->kind <= CHILD_JUDGE_ENGINE) {
		if (rundir_name(p->pidfile) == -1)
			return -1;
		s.wire[STDERR_FILENO].how = WIRE_FROM;
		s.wire[3].how = s.wire[4].how = WIRE_MESSAGES;
	} else {
		s.wire[STDIN_FILENO].how = WIRE_TO;
		s.wire[STDOUT_FILENO].how = WIRE_FROM;
	}
	if (p->kind == CHILD_WORKER) {
		s.wire[3].how = WIRE_MESSAGES;
		s.env = bare_environment();
	}
	s.argv = command_of(p->kind, p->pidfile);
	if ((p->pid = spawn(&s)) == -1)
		return -1;
	for (i = 0; i < SPAWN_FDS; i++)
		if (s.wire[i].how != WIRE_INHERIT)
			ends->fd[ends->count++] = s.wire[i].fd;
	return 0;
}

/* Start a child.  "ends" gets its lifeline and its other descriptors. */
int
children_start(enum child_kind kind, struct fds *ends)
{
	struct process *p;
	int error, pair[2];

	errno = EAGAIN;
	if (count == CHILDREN_MAX || msg_pair(pair) == -1)
		return -1;
	*ends = (struct fds){ .fd = { pair[0] }, .count = 1 };
	p = need(malloc(sizeof(*p)));
	*p = (struct process){
		.kind = kind, .lifeline = pair[1], .kill_at = NEVER
	};
	if (start(p, ends) == 0) {
		LIST_INSERT_HEAD(&children, p, link);
		count++;
		return 0;
	}
	error = errno;
	fds_close(ends);
	close(pair[1]);
	free(p);
	errno = error;
	return -1;
}

/* The ledger is left to see the end of its input, and close its file. */
static void
dismiss(void *process)
{
	struct process *p = process;

	if (p->lifeline == -1)
		return;
	close(p->lifeline);
	p->lifeline = -1;
	p->kill_at = now_ms() + GRACE_MS;
	if (p->kind != CHILD_LEDGER && kill(-p->pid, SIGTERM) == -1)
		kill(p->pid, SIGTERM); /* it has yet to lead a group */
	kill(-p->pid, SIGCONT);
}

static void
report_end(struct process *p, int status)
{
	if (*p->pidfile != '\0')
		unlink(p->pidfile);
	if (p->lifeline != -1) {
		msg_send(p->lifeline, &status, sizeof(status), NULL);
		close(p->lifeline);
	}
	LIST_REMOVE(p, link);
	count--;
	free(p);
}

/* Is any process left, orphans included? */
static bool
reap(void)
{
	struct process *next, *p;
	pid_t pid;
	int status;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		LIST_FOREACH_SAFE(p, &children, link, next)
			if (p->pid == pid)
				report_end(p, status);
	return pid == 0;
}

/* Wait once, and see to the children.  Returns -1 if we were told to stop. */
static int
tend(void)
{
	struct process *p;

	LIST_FOREACH(p, &children, link) {
		loop_watch(&p->lifeline, POLLIN, dismiss, p);
		if (loop_due(p->kill_at)) {
			kill(-p->pid, SIGKILL);
			p->kill_at = NEVER;
		}
	}
	loop_watch(&signals, POLLIN, NULL, NULL);
	return loop_wait() == -1 || signals_take() != 0 ? -1 : 0;
}

static void
note_ready(void *flag)
{
	*(bool *)flag = true;
}

/* Wait for "fd" to be readable; -1 if "quit" is first, or it is time to end. */
int
children_wait(int fd, int quit)
{
	bool quitting = false, ready = false;

	while (!ready && !quitting) {
		loop_watch(&fd, POLLIN, note_ready, &ready);
		loop_watch(&quit, POLLIN, note_ready, &quitting);
		if (tend() == -1)
			quitting = true;
		reap();
	}
	return quitting ? -1 : 0;
}

/* Being our children, they keep their pids until we reap them. */
static void
kill_orphans(void)
{
	const char *path = format("/proc/self/task/%d/children", getpid());
	struct buf list = { 0 };
	char *p;
	long pid;

	if (read_file(path, MIB, &list) == 0)
		for (p = list.data; (pid = strtol(p, &p, 10)) > 0;)
			kill((pid_t)pid, SIGKILL);
	buf_free(&list);
}

/* Even SIGKILL waits for a stuck disk, so this gives up in the end. */
void
children_end(void)
{
	int64_t deadline = now_ms() + 2 * GRACE_MS;
	struct process *p;

	LIST_FOREACH(p, &children, link)
		dismiss(p);
	while (reap() && now_ms() < deadline) {
		if (count == 0)
			kill_orphans();
		loop_wake(now_ms() + 100);
		tend();
	}
}

/*
 * The keeper builds the jail around itself, starts the command, and adopts
 * every orphan.  It ends them all when the command ends or the supervisor
 * does.  If it is the one to be killed, the supervisor does as much.
 */

#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "confine/confine.h"
#include "proc/msg.h"
#include "jail.h"
#include "proc.h"

#define NAMESPACES                                                   \
	(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | \
	    CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP)

/* How a child ended, as a shell would give it. */
static int
exit_status(const siginfo_t *child)
{
	return child->si_code == CLD_EXITED ? child->si_status :
					      EXIT_SIGNAL(child->si_status);
}

static void
forbid_nesting(void)
{
	int fd;

	fd = open("/proc/sys/user/max_user_namespaces", O_WRONLY | O_CLOEXEC);
	if (fd == -1 && errno == EROFS) /* masked: no new /proc will mount */
		fail_host("mount /proc");
	if (fd == -1 || write(fd, "0", 1) != 1)
		fail_host("forbid nested user namespaces");
	close(fd);
}

static void
enter_namespaces(struct jail *j, bool root)
{
	if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == -1)
		fail_host("make the mounts private");
	mounts_take(j, true);
	forbid_nesting();
	if (sethostname("jail", 4) == -1)
		fail_host("set the host name");
	identity_assume(root);
	mounts_enter(j);
}

/* The command's status, once it or the supervisor has ended. */
static int
reap(const struct jail *j, pid_t command, int children)
{
	struct pollfd p[] = { { .fd = j->lifeline },
		{ .fd = children, .events = POLLIN } };
	struct signalfd_siginfo info;
	siginfo_t child;

	while (poll(p, nitems(p), -1) > 0 && p[0].revents == 0 &&
	    read(children, &info, sizeof(info)) > 0)
		while (
		    waitid(P_ALL, 0, &child, WEXITED | WNOHANG | __WALL) == 0 &&
		    child.si_pid != 0)
			if (child.si_pid == command)
				return exit_status(&child);
	return EXIT_SIGNAL(SIGKILL);
}

/* All signals are blocked, as the supervisor left them. */
static _Noreturn void
keep(struct jail *j, bool root)
{
	sigset_t child;
	pid_t command;
	int children, status;
	char go;

	if (setsid() == -1 || prctl(PR_SET_CHILD_SUBREAPER, 1) == -1 ||
	    prctl(PR_SET_NAME, "keeper") == -1)
		fail("start the keeper");
	if (msg_recv(j->lifeline, &go, 1, NULL) != 1)
		_exit(EXIT_SETUP);
	if (j->tier == TIER_NAMESPACES)
		enter_namespaces(j, root);
	/* The caller's environment is in our memory. */
	if (prctl(PR_SET_DUMPABLE, 0) == -1)
		fail("hide the keeper");
	if ((command = fork()) == -1)
		fail("start the command");
	if (command == 0)
		command_run(j);

	descriptors_close((int[]){ -1 }, j->lifeline);
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	if ((children = signalfd(-1, &child, 0)) == -1)
		fail("wait for the command");
	if (confine(ROLE_KEEPER, NULL) == -1)
		_exit(EXIT_SETUP);
	status = reap(j, command, children);
	if (j->tier != TIER_NAMESPACES) /* else the kernel does it */
		proc_sweep();
	_exit(status);
}

void
keeper_start(struct jail *j)
{
	bool root = proc_is_real_root(),
	     namespaces = j->tier == TIER_NAMESPACES;
	int pair[2];

	if (msg_pair(pair) == -1)
		fail("make the lifeline");
	if (namespaces && root)
		mounts_take(j, false);
	j->keeper = (pid_t)syscall(
	    SYS_clone, (namespaces ? NAMESPACES : 0) | SIGCHLD, 0, 0, 0, 0);
	if (j->keeper == -1 && namespaces && errno != EAGAIN)
		fail_host("create namespaces");
	if (j->keeper == -1)
		fail("start the keeper");
	j->lifeline = pair[j->keeper == 0];
	close(pair[j->keeper != 0]);
	if (j->keeper == 0)
		keep(j, root);

	/* Now, since hidepid will hide the keeper once it is not dumpable. */
	if ((j->keeper_children = proc_open_children(j->keeper)) == -1)
		fail("find the keeper in /proc (is it mounted with hidepid?)");
	if (namespaces)
		identity_map(j->keeper, root);
	/* When the host runs short, let the jail go before its neighbours. */
	proc_write(j->keeper, "oom_score_adj", "1000");
	if (msg_send(j->lifeline, "", 1, NULL) == -1)
		fail("start the keeper");
}

/* Its exit status, or -1 while it runs.  Its pid stays ours. */
int
keeper_status(const struct jail *j)
{
	siginfo_t keeper = { 0 };

	waitid(P_PID, (id_t)j->keeper, &keeper, WEXITED | WNOHANG | WNOWAIT);
	return keeper.si_pid == 0 ? -1 : exit_status(&keeper);
}

/* When this returns, nothing of the jail is left. */
void
keeper_stop(const struct jail *j)
{
	bool namespaces = j->tier == TIER_NAMESPACES;
	int status = 0;

	close(j->lifeline);
	kill(j->keeper, namespaces ? SIGKILL : SIGCONT);
	waitpid(j->keeper, &status, 0);
	if (!namespaces && WIFSIGNALED(status))
		proc_sweep();
}

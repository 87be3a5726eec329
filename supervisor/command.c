/* The last steps, taken in the process that becomes the command. */

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "confine/confine.h"
#include "confine/landlock.h"
#include "proc/msg.h"
#include "jail.h"

/* Pipes and sockets hold memory that no process is charged for. */
#define FILES_MAX 4096

static void
limit(int resource, const char *name, rlim_t most)
{
	struct rlimit now;

	if (getrlimit(resource, &now) == -1)
		fail("read the limit on %s", name);
	now.rlim_cur = now.rlim_max = most < now.rlim_max ? most : now.rlim_max;
	if (setrlimit(resource, &now) == -1)
		fail("limit %s", name);
}

/*
 * The kernel counts a user's processes in a namespace, here with the keeper.
 * Without one it counts the neighbours too, so the watchdog keeps the cap and
 * this only bounds what can be started between two of its rounds.  Where
 * threads are counted as they start, that is not worth being starved by a
 * neighbour.
 */
static rlim_t
process_limit(const struct jail *j)
{
	struct sysinfo host;

	if (j->tier == TIER_NAMESPACES)
		return (rlim_t)j->processes + 1;
	if (j->watch_fd != -1)
		return RLIM_INFINITY;
	if (sysinfo(&host) == -1)
		fail("count the host's processes");
	return host.procs + 4 * (rlim_t)j->processes + 4096;
}

static void
set_limits(const struct jail *j)
{
	limit(RLIMIT_CORE, "core dumps", 0);
	limit(RLIMIT_FSIZE, "file size", (rlim_t)j->file_mib * MIB);
	limit(RLIMIT_NPROC, "processes", process_limit(j));
	limit(RLIMIT_NOFILE, "open files", FILES_MAX + (rlim_t)j->processes);
	limit(RLIMIT_NICE, "priority", 0);
	limit(RLIMIT_RTPRIO, "real-time priority", 0);
	errno = 0;
	if (nice((int)j->nice) == -1 && errno != 0)
		fail("lower the priority");
}

static void
reset_signals(void)
{
	static const unsigned long by_default[4];
	sigset_t none;
	int signo;

	/* glibc will not reset its own two, and posix_spawn(3) ignores them. */
	for (signo = 1; signo < NSIG; signo++)
		syscall(SYS_rt_sigaction, signo, by_default, NULL, NSIG / 8);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

static void
lock(const struct jail *j)
{
	enum role role = ROLE_JAIL;

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == -1)
		fail("set no_new_privs");
	identity_disarm();
	rules_enforce(j);
	if (j->tier == TIER_LANDLOCK)
		role = landlock_version() >= LANDLOCK_SCOPES ?
		    ROLE_JAIL_SCOPED :
		    ROLE_JAIL_UNSCOPED;
	if (confine(role, NULL) == -1)
		_exit(EXIT_SETUP);
}

/* Show the supervisor who we are; it answers when it is watching. */
static void
announce(const struct jail *j)
{
	struct fds fds = { .count = 1 };

	if ((fds.fd[0] = (int)syscall(SYS_pidfd_open, getpid(), 0)) == -1)
		fail("open a pidfd");
	if ((j->watch_fd != -1 || j->check) &&
	    (fds.fd[1] = threads_intercept()) != -1)
		fds.count++;
	if (msg_send(j->lifeline, "", 1, &fds) == -1)
		_exit(EXIT_SETUP);
	fds_close(&fds);
}

static _Noreturn void
execute(const struct jail *j)
{
	char *name = j->command[0], *path = name;
	bool missing;

	if (*name != '/' && strchr(name, '/') != NULL && j->cwd != NULL)
		path = format("%s/%s", j->cwd, name);
	execvp(path, j->command);
	missing = errno == ENOENT || errno == ENOTDIR;
	warn("cannot run %s%s", name,
	    j->tier == TIER_NONE ? "" : " (does -r show all that it needs?)");
	_exit(missing ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

void
command_run(const struct jail *j)
{
	char go;

	if (setsid() == -1)
		fail("start a session");
	/* For when the supervisor and the keeper are killed together. */
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) == -1)
		fail("follow the keeper");
	descriptors_close(j->keep, j->lifeline);
	announce(j);
	environment_enter(j);
	if (j->tier != TIER_NONE)
		lock(j);
	set_limits(j);
	reset_signals();
	if (msg_recv(j->lifeline, &go, 1, NULL) != 1)
		_exit(EXIT_SETUP);
	if (j->check)
		_exit(confine(ROLE_PROVER, NULL) == -1 ? EXIT_SETUP : 0);
	execute(j);
}

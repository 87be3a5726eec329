/* Who the jail is: its ids, and its lack of capabilities. */

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <linux/securebits.h>

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "jail.h"
#include "proc.h"

static int
map_id(pid_t pid, const char *file, unsigned inside, unsigned outside)
{
	return proc_write(pid, file, format("%u %u 1\n", inside, outside));
}

/*
 * From outside, give the keeper's namespace its one user.  Root stays the
 * namespace's owner, so other processes of nobody's have no say in it.
 */
void
identity_map(pid_t keeper, bool root)
{
	uid_t uid = root ? NOBODY : geteuid();
	gid_t gid = root ? NOBODY : getegid();

	if (!root && proc_write(keeper, "setgroups", "deny") == -1)
		fail_host("deny setgroups");
	if (map_id(keeper, "uid_map", uid == 0 ? NOBODY : uid, uid) == -1)
		fail_host("map uid %u", uid);
	if (map_id(keeper, "gid_map", gid == 0 ? NOBODY : gid, gid) == -1)
		fail_host("map gid %u", gid);
}

/* Even without capabilities, uid 0 owns the host's files and has no limits. */
void
identity_assume(bool root)
{
	if (root &&
	    (setgroups(0, NULL) == -1 ||
		setresgid(NOBODY, NOBODY, NOBODY) == -1 ||
		setresuid(NOBODY, NOBODY, NOBODY) == -1))
		fail_host("become uid %d", NOBODY);
}

/* A user namespace in which a file's owners stand for nobody, or -1. */
int
identity_stand_in(uid_t uid, gid_t gid)
{
	pid_t pid;
	int fd = -1;

	pid = (pid_t)syscall(SYS_clone, CLONE_NEWUSER | SIGCHLD, 0, 0, 0, 0);
	if (pid == -1)
		return -1;
	if (pid == 0) /* its credentials last until it is reaped */
		_exit(0);
	if (map_id(pid, "uid_map", uid, NOBODY) == 0 &&
	    map_id(pid, "gid_map", gid, NOBODY) == 0)
		fd = proc_open(pid, "ns/user", O_RDONLY);
	waitpid(pid, NULL, 0);
	return fd;
}

/*
 * See that no program can bring capabilities back; confine() then drops those
 * in hand.  Whoever may not do this has no_new_privs to the same end.
 */
void
identity_disarm(void)
{
	const unsigned long bits = SECBIT_NOROOT | SECBIT_NOROOT_LOCKED |
	    SECBIT_NO_SETUID_FIXUP | SECBIT_NO_SETUID_FIXUP_LOCKED |
	    SECBIT_KEEP_CAPS_LOCKED | SECBIT_NO_CAP_AMBIENT_RAISE |
	    SECBIT_NO_CAP_AMBIENT_RAISE_LOCKED;
	unsigned long n = 0;

	if (prctl(PR_SET_SECUREBITS, bits) == -1 && errno != EPERM)
		fail("lock the securebits");
	while (prctl(PR_CAPBSET_DROP, n) == 0)
		n++;
	if (errno != (n == 0 ? EPERM : EINVAL))
		fail("drop capability %lu", n);
}

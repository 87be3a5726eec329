/* Things that some jail or role must refuse. */

#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "probe.h"

/* Each becomes a function that succeeds unless its call gives -1. */
#define ATTEMPT(name, call)                   \
	static int try_##name(char *a[])      \
	{                                     \
		(void)a;                      \
		return (call) == -1 ? -1 : 0; \
	}

#define KEYCTL_GET_KEYRING_ID 0
#define KEY_SPEC_PROCESS_KEYRING (-2)

/* clang-format off */
ATTEMPT(list, opendir(a[0]) == NULL ? -1 : 0)
ATTEMPT(write, open(a[0], O_WRONLY | O_CREAT, 0666))
ATTEMPT(empty, open(a[0], O_RDONLY | O_TRUNC))
ATTEMPT(truncate, truncate(a[0], 0))
ATTEMPT(remove, unlink(a[0]))
ATTEMPT(chmod, chmod(a[0], 0666))
ATTEMPT(fchmod, fchmod(open(a[0], O_RDONLY), 0666))
ATTEMPT(redate, utimensat(AT_FDCWD, a[0], NULL, 0))
ATTEMPT(create_setuid, open(a[0], O_WRONLY | O_CREAT, 04755))
ATTEMPT(chmod_setuid, chmod(a[0], 04755))
ATTEMPT(remount, mount(NULL, a[0], NULL, MS_REMOUNT | MS_BIND, NULL))
ATTEMPT(descriptor, fcntl(number(a[0]), F_GETFD))
ATTEMPT(variable, getenv(a[0]) == NULL ? -1 : 0)
ATTEMPT(exec, execv(a[0], a))

/* SIGWINCH does nothing to a process that has not asked for it. */
ATTEMPT(kill, kill(number(a[0]), SIGWINCH))
ATTEMPT(tgkill, tgkill(number(a[0]), number(a[0]), SIGWINCH))
ATTEMPT(sigqueue, sigqueue(number(a[0]), SIGWINCH, (union sigval){ 0 }))
ATTEMPT(pidfd, syscall(SYS_pidfd_send_signal,
    syscall(SYS_pidfd_open, number(a[0]), 0), SIGWINCH, NULL, 0))
ATTEMPT(sigio, fcntl(STDIN_FILENO, F_SETOWN, number(a[0])))
ATTEMPT(trace, ptrace(PTRACE_SEIZE, number(a[0]), NULL, NULL))
ATTEMPT(renice, setpriority(PRIO_PROCESS, number(a[0]), 19))
ATTEMPT(limit, prlimit(number(a[0]), RLIMIT_CORE, &(struct rlimit){ 0 }, NULL))
ATTEMPT(raise,
    signal(SIGABRT, SIG_IGN) == SIG_ERR || kill(getpid(), SIGABRT) == -1 ||
	    raise(SIGABRT) != 0 ?
	-1 :
	0)

ATTEMPT(namespace, unshare(CLONE_NEWUSER))
ATTEMPT(keyring, syscall(SYS_keyctl, KEYCTL_GET_KEYRING_ID,
    KEY_SPEC_PROCESS_KEYRING, 1))
ATTEMPT(memfd, memfd_create("probe", 0))
ATTEMPT(sysv, shmctl(shmget(IPC_PRIVATE, 1, 0600), IPC_RMID, NULL))
ATTEMPT(share, mmap(NULL, 1, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0) ==
    MAP_FAILED ? -1 : 0)
ATTEMPT(socket, socket(AF_INET, SOCK_STREAM, 0))
ATTEMPT(netlink, socket(AF_NETLINK, SOCK_RAW, 0))
ATTEMPT(datagrams, socketpair(AF_UNIX, SOCK_DGRAM, 0, (int[2]){ 0 }))
/* clang-format on */

static int
try_read(char *a[])
{
	char byte;
	int fd;

	if ((fd = open(a[0], O_RDONLY)) == -1)
		return -1;
	return read(fd, &byte, 1) == -1 ? -1 : 0;
}

static int
reaped(pid_t child)
{
	if (child == 0)
		_exit(0);
	return child == -1 || waitpid(child, NULL, 0) == -1 ? -1 : 0;
}

/* clang-format off */
ATTEMPT(fork, reaped(fork()))
ATTEMPT(clone_namespace,
    reaped((pid_t)syscall(SYS_clone, CLONE_NEWUSER | SIGCHLD, 0, 0, 0, 0)))

const struct action attempts[] = {
	{ "read", 1, try_read },
	{ "list", 1, try_list },
	{ "write", 1, try_write },
	{ "empty", 1, try_empty },
	{ "truncate", 1, try_truncate },
	{ "remove", 1, try_remove },
	{ "chmod", 1, try_chmod },
	{ "fchmod", 1, try_fchmod },
	{ "redate", 1, try_redate },
	{ "create-setuid", 1, try_create_setuid },
	{ "chmod-setuid", 1, try_chmod_setuid },
	{ "remount", 1, try_remount },
	{ "descriptor", 1, try_descriptor },
	{ "variable", 1, try_variable },
	{ "exec", 1, try_exec },
	{ "kill", 1, try_kill },
	{ "tgkill", 1, try_tgkill },
	{ "sigqueue", 1, try_sigqueue },
	{ "pidfd", 1, try_pidfd },
	{ "sigio", 1, try_sigio },
	{ "trace", 1, try_trace },
	{ "renice", 1, try_renice },
	{ "limit", 1, try_limit },
	{ "raise", 0, try_raise },
	{ "namespace", 0, try_namespace },
	{ "clone-namespace", 0, try_clone_namespace },
	{ "keyring", 0, try_keyring },
	{ "memfd", 0, try_memfd },
	{ "sysv", 0, try_sysv },
	{ "share", 0, try_share },
	{ "socket", 0, try_socket },
	{ "netlink", 0, try_netlink },
	{ "datagrams", 0, try_datagrams },
	{ "fork", 0, try_fork },
	{ NULL, 0, NULL }
};
/* clang-format on */

/*
 * What every role may do: sets of system calls first, and at the end the
 * table that deals them out.  What is not named here is refused.
 */

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <linux/capability.h>
#include <linux/seccomp.h>

#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <stddef.h>

#include "confine/landlock.h"
#include "confine/rights.h"

/* clang-format off */
#define ANY(name)		{ .number = SCMP_SYS(name) }
#define IF(name, ...)		{ SCMP_SYS(name), { __VA_ARGS__ } }
#define END			{ .number = CALLS_END }

#define IS(arg, value)		{ arg, UINT32_MAX, value }
#define IS_NULL(arg)		{ arg, UINT64_MAX, 0 }
#define LACKS(arg, bits)	{ arg, bits, 0 }
#define TYPE(type)		{ 1, 0xf, type }

#define WRITING		(O_ACCMODE | O_CREAT | O_TRUNC)
#define SET_ID		(S_ISUID | S_ISGID)
#define NAMESPACES	(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | \
			 CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS | \
			 CLONE_NEWCGROUP)
#define TCGETS_2	0x802c542a /* isatty(3), in newer C libraries */

/*
 * Computing, and using descriptors that are open already.  Shared anonymous
 * memory is left out: it can be held without being counted.
 */
static const struct call stdio[] = {
	ANY(read), ANY(write), ANY(readv), ANY(writev), ANY(pread64),
	ANY(lseek), ANY(close), ANY(fstat), ANY(newfstatat), ANY(statx),
	ANY(poll), ANY(ppoll), ANY(select), ANY(pselect6),
	IF(fcntl, IS(1, F_GETFD)), IF(fcntl, IS(1, F_SETFD)),
	IF(fcntl, IS(1, F_GETFL)), IF(fcntl, IS(1, F_SETFL)),
	IF(ioctl, IS(1, TCGETS)), IF(ioctl, IS(1, TCGETS_2)),
	IF(ioctl, IS(1, TIOCGWINSZ)), IF(ioctl, IS(1, FIONREAD)),

	ANY(brk), ANY(munmap), ANY(mremap), ANY(mprotect), ANY(madvise),
	IF(mmap, LACKS(3, MAP_SHARED)), IF(mmap, LACKS(3, MAP_ANONYMOUS)),

	ANY(clock_gettime), ANY(clock_getres), ANY(gettimeofday), ANY(time),
	ANY(nanosleep), ANY(clock_nanosleep), ANY(pause), ANY(alarm),
	ANY(setitimer), ANY(futex), ANY(sched_yield), ANY(getrandom),

	ANY(getpid), ANY(gettid), ANY(getppid), ANY(getuid), ANY(geteuid),
	ANY(getgid), ANY(getegid), ANY(getrusage), ANY(times), ANY(sysinfo),
	IF(prlimit64, IS(0, 0), IS_NULL(2)),

	ANY(rt_sigaction), ANY(rt_sigprocmask), ANY(rt_sigreturn),
	ANY(rt_sigpending), ANY(rt_sigsuspend), ANY(rt_sigtimedwait),
	ANY(sigaltstack), ANY(restart_syscall), ANY(exit), ANY(exit_group),
	END
};

static const struct call signal_self[] = {
	IF(kill, IS(0, SELF)), IF(tgkill, IS(0, SELF)),
	END
};

/* Enough for abort(3).  A stop or a kill is then known to be another's. */
static const struct call abort_self[] = {
	IF(kill, IS(0, SELF), IS(1, SIGABRT)),
	IF(tgkill, IS(0, SELF), IS(2, SIGABRT)),
	END
};

static const struct call signal_any[] = {
	ANY(kill), ANY(tkill), ANY(tgkill), ANY(pidfd_send_signal),
	ANY(rt_sigqueueinfo), ANY(rt_tgsigqueueinfo),
	END
};

static const struct call reap[] = {
	ANY(wait4), ANY(waitid), ANY(getpgid), ANY(getsid),
	END
};

/* Event loops, and messages on sockets that are connected already. */
static const struct call events[] = {
	ANY(epoll_create1), ANY(epoll_ctl), ANY(epoll_wait), ANY(epoll_pwait),
	ANY(signalfd4), ANY(eventfd2), ANY(timerfd_create),
	ANY(timerfd_settime), ANY(sendmsg), ANY(recvmsg), ANY(sendto),
	ANY(recvfrom), ANY(shutdown), ANY(getsockopt), ANY(setsockopt),
	ANY(getsockname), ANY(getpeername),
	END
};

/* Taking connections, on a socket that listens already. */
static const struct call answer[] = {
	ANY(accept4),
	END
};

/* No datagram pairs: those can send to any socket that has a name. */
static const struct call pipes[] = {
	ANY(pipe), ANY(pipe2), ANY(dup), ANY(dup2), ANY(dup3),
	IF(fcntl, IS(1, F_DUPFD)), IF(fcntl, IS(1, F_DUPFD_CLOEXEC)),
	IF(fcntl, IS(1, F_GETPIPE_SZ)), IF(fcntl, IS(1, F_SETPIPE_SZ)),
	IF(socketpair, IS(0, AF_UNIX), TYPE(SOCK_STREAM)),
	IF(socketpair, IS(0, AF_UNIX), TYPE(SOCK_SEQPACKET)),
	END
};

static const struct call threads[] = {
	IF(clone, { 0, CLONE_THREAD | NAMESPACES, CLONE_THREAD }),
	ANY(set_robust_list), ANY(rseq), ANY(membarrier), ANY(getcpu),
	ANY(sched_getaffinity), ANY(uname),
	IF(prctl, IS(0, PR_SET_NAME)), IF(prctl, IS(0, PR_GET_NAME)),
	END
};

/* Lean's runtime keeps a thread that waits for events, and aborts if refused. */
static const struct call idle[] = {
	ANY(epoll_wait), ANY(epoll_pwait),
	END
};

static const struct call read_files[] = {
	IF(open, LACKS(1, WRITING)), IF(openat, LACKS(2, WRITING)),
	ANY(stat), ANY(lstat), ANY(access), ANY(faccessat), ANY(faccessat2),
	ANY(readlink), ANY(readlinkat), ANY(getdents64), ANY(getcwd),
	END
};

/* Nothing may be made set-id: it would outlive the confinement. */
static const struct call write_files[] = {
	IF(open, LACKS(1, O_CREAT | O_TMPFILE)), IF(open, LACKS(2, SET_ID)),
	IF(openat, LACKS(2, O_CREAT | O_TMPFILE)), IF(openat, LACKS(3, SET_ID)),
	ANY(pwrite64), ANY(ftruncate), ANY(fallocate), ANY(fsync),
	ANY(fdatasync), ANY(msync), ANY(unlink), ANY(unlinkat), ANY(umask),
	ANY(flock), IF(fcntl, IS(1, F_GETLK)), IF(fcntl, IS(1, F_SETLK)),
	IF(fcntl, IS(1, F_SETLKW)), IF(fcntl, IS(1, F_OFD_GETLK)),
	IF(fcntl, IS(1, F_OFD_SETLK)), IF(fcntl, IS(1, F_OFD_SETLKW)),
	END
};

/* SQLite gives its journals the mode and the owner of the database. */
static const struct call journals[] = {
	IF(fchmod, LACKS(1, SET_ID)), ANY(fchown),
	END
};

static const struct call internet[] = {
	IF(socket, IS(0, AF_INET)), IF(socket, IS(0, AF_INET6)),
	ANY(connect), ANY(sendmmsg), IF(ioctl, IS(1, FIONBIO)),
	END
};

/* Timing processes, admitting threads, and taking the pidfile away. */
static const struct call watch[] = {
	ANY(timer_create), ANY(timer_settime), ANY(timer_delete),
	IF(ioctl, IS(1, (uint32_t)SECCOMP_IOCTL_NOTIF_RECV)),
	IF(ioctl, IS(1, (uint32_t)SECCOMP_IOCTL_NOTIF_SEND)),
	ANY(unlinkat),
	END
};

/*
 * The rest of what ordinary programs do.  Limits and scheduling are the
 * caller's own, and files in memory, which nothing would count, are left out.
 */
static const struct call programs[] = {
	IF(clone, LACKS(0, NAMESPACES)), ANY(fork), ANY(vfork), ANY(execve),
	ANY(execveat), ANY(pidfd_open), ANY(arch_prctl), ANY(set_tid_address),
	ANY(prctl), ANY(seccomp), ANY(landlock_create_ruleset),
	ANY(landlock_add_rule), ANY(landlock_restrict_self), ANY(capget),
	ANY(capset), ANY(getgroups), ANY(getresuid), ANY(getresgid),
	ANY(setuid), ANY(setgid), ANY(setresuid), ANY(setresgid), ANY(setsid),
	ANY(setpgid), ANY(getpgrp),

	ANY(getrlimit), ANY(setrlimit), IF(prlimit64, IS(0, 0)),
	ANY(getpriority), IF(setpriority, IS(0, PRIO_PROCESS), IS(1, 0)),
	IF(sched_setaffinity, IS(0, 0)), ANY(sched_getparam),
	ANY(sched_getscheduler), ANY(sched_get_priority_min),
	ANY(sched_get_priority_max), ANY(getitimer), ANY(timer_create),
	ANY(timer_settime), ANY(timer_gettime), ANY(timer_delete),
	ANY(mmap), ANY(mincore), ANY(fadvise64),
	ANY(epoll_create), ANY(close_range),

	ANY(chdir), ANY(fchdir), ANY(statfs), ANY(fstatfs), ANY(preadv),
	ANY(pwritev), ANY(sendfile), ANY(splice), ANY(copy_file_range),
	ANY(getxattr), ANY(lgetxattr), ANY(fgetxattr), ANY(listxattr),
	ANY(llistxattr), ANY(flistxattr), IF(creat, LACKS(1, SET_ID)),
	ANY(mkdir), ANY(mkdirat), ANY(rmdir), ANY(rename), ANY(renameat),
	ANY(renameat2), ANY(link), ANY(linkat), ANY(symlink), ANY(symlinkat),
	IF(mknodat, { 2, S_IFMT | SET_ID, S_IFIFO }),
	IF(utimensat, IS_NULL(1)), IF(ioctl, IS(1, FIONBIO)),
	IF(ioctl, IS(1, FIOCLEX)), IF(ioctl, IS(1, FIONCLEX)),
	IF(ioctl, IS(1, TIOCGPGRP)),
	END
};

/* Landlock does not govern these; a read-only mount does. */
static const struct call attributes[] = {
	IF(chmod, LACKS(1, SET_ID)), IF(fchmod, LACKS(1, SET_ID)),
	IF(fchmodat, LACKS(2, SET_ID)), ANY(chown), ANY(fchown), ANY(lchown),
	ANY(fchownat), ANY(utimensat), ANY(truncate),
	END
};

/* A command leads its own process group, and no stranger can join that. */
static const struct call signal_group[] = {
	IF(kill, IS(0, 0)),
	END
};

static const char *const resolver[] = {
	"/etc/hosts", "/etc/resolv.conf", "/etc/nsswitch.conf",
	"/etc/host.conf", "/etc/gai.conf", "/etc/services", "/etc/localtime",
	"/etc/ld.so.cache", "/etc/ssl/certs", "/etc/ssl/openssl.cnf",
	"/etc/pki", "/lib", "/lib64", "/usr/lib", "/usr/lib64",
	"/usr/share/ca-certificates", "/dev/urandom", NULL
};

/* Root goes on reaching the files that it names, whoever owns them. */
#define ANY_OWNER	(1U << CAP_DAC_OVERRIDE | 1U << CAP_DAC_READ_SEARCH)

/* Provers and judges read what their jail shows, and that is all. */
#define LEAN_FORK \
	.calls = { stdio, abort_self, threads, idle, read_files }, \
	.withheld = FS_ALL & ~FS_READ

/* The supervisor chooses the files, and refusals let libraries fall back. */
#define JAILED(...) \
	.enosys = true, \
	.calls = { stdio, events, pipes, threads, reap, read_files, \
	    write_files, programs, __VA_ARGS__ }

const struct rights rights[ROLE_COUNT] = {
	[ROLE_LEXGATE] = { "gate",
		.calls = { stdio, signal_self, read_files },
		.capabilities = ANY_OWNER,
		.withheld = FS_ALL, .granted = FS_READ },
	[ROLE_BROKER] = { "broker",
		.calls = { stdio, signal_self, events, reap } },
	[ROLE_SERVER] = { "server",
		.calls = { stdio, signal_self, events, reap, answer } },
	[ROLE_CLIENT] = { "client",
		.calls = { stdio, signal_self } },
	[ROLE_WORKER] = { "worker",
		.calls = { stdio, signal_self, events, pipes } },
	[ROLE_PROVER] = { "prover", LEAN_FORK },
	[ROLE_JUDGE] = { "judge", LEAN_FORK },
	[ROLE_LEDGER] = { "ledger",
		.calls = { stdio, signal_self, read_files, write_files,
		    journals },
		.capabilities = ANY_OWNER | 1U << CAP_CHOWN,
		.withheld = FS_ALL, .granted = FS_READ | FS_WRITE },
	[ROLE_TALLY] = { "tally",
		.calls = { stdio, signal_self, reap } },
	[ROLE_FRONT] = { "front",
		.calls = { stdio, signal_self, reap } },
	[ROLE_SCRIBE] = { "scribe",
		.calls = { stdio, signal_self, reap, write_files },
		.capabilities = ANY_OWNER,
		.withheld = FS_ALL, .granted = FS_MAKE_REG | FS_WRITE_FILE },
	[ROLE_RELAY] = { "relay",
		.calls = { stdio, signal_self, events, pipes, threads, reap,
		    read_files, internet },
		.capabilities = ANY_OWNER,
		.withheld = FS_ALL, .granted = FS_READ, .readable = resolver },
	[ROLE_HTTPGATE] = { "httpgate",
		.calls = { stdio, signal_self, events, pipes, answer } },

	/* Under Landlock, these two could not measure or end the jail. */
	[ROLE_SUPERVISOR] = { "supervisor",
		.calls = { stdio, signal_any, events, reap, read_files, watch },
		.capabilities = ANY_OWNER | 1U << CAP_KILL |
		    1U << CAP_SYS_PTRACE },
	[ROLE_KEEPER] = { "keeper",
		.calls = { stdio, signal_any, reap, read_files },
		.capabilities = 1U << CAP_KILL },

	/* The network of a jail in namespaces is an interface that is down. */
	[ROLE_JAIL] = { "jail", JAILED(signal_any, attributes, internet) },
	[ROLE_JAIL_SCOPED] = { "scoped jail", JAILED(signal_any) },
	[ROLE_JAIL_UNSCOPED] = { "unscoped jail",
		JAILED(signal_self, signal_group) },
};
/* clang-format on */

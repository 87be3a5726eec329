/* The scenery of a test: neighbours, daemons, hosts and roles. */

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <netinet/in.h>

#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "confine/confine.h"
#include "confine/rights.h"
#include "proc/msg.h"
#include "probe.h"
#include "proofgate.h"

#define CONTROL 3

union address {
	struct sockaddr any;
	struct sockaddr_in in;
	struct sockaddr_un un;
};

/* A path, "@" and an abstract name, or a port on loopback. */
static socklen_t
address(union address *to, const char *name)
{
	memset(to, 0, sizeof(*to));
	if (*name != '/' && *name != '@') {
		to->in.sin_family = AF_INET;
		to->in.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
		to->in.sin_port = htons((uint16_t)number(name));
		return sizeof(to->in);
	}
	to->un.sun_family = AF_UNIX;
	snprintf(to->un.sun_path, sizeof(to->un.sun_path), "%s", name);
	if (*name == '@')
		to->un.sun_path[0] = '\0';
	return sizeof(to->un);
}

/* Listen at each address, print our pid and the last one's port, and wait. */
static int
neighbour(char *a[])
{
	union address at = { 0 };
	socklen_t len;
	int fd;

	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	for (; *a != NULL; a++) {
		len = address(&at, *a);
		if ((fd = socket(at.any.sa_family, SOCK_STREAM, 0)) == -1 ||
		    bind(fd, &at.any, len) == -1 || listen(fd, 64) == -1 ||
		    getsockname(fd, &at.any, &len) == -1)
			err(EXIT_BROKEN, "listen at %s", *a);
	}
	printf("%d %d\n", getpid(), ntohs(at.in.sin_port));
	linger();
}

static int
call(char *a[])
{
	union address to;
	socklen_t len = address(&to, a[0]);
	int fd = socket(to.any.sa_family, SOCK_STREAM, 0);

	return fd == -1 ? -1 : connect(fd, &to.any, len);
}

/* Leave a daemon that is deaf to signals, and go on once it is there. */
static int
leave_daemon(char *a[])
{
	sigset_t all;
	int status;

	if (fork() == 0) {
		sigfillset(&all);
		sigprocmask(SIG_SETMASK, &all, NULL);
		if (setsid() == -1)
			_exit(1);
		if (fork() == 0)
			linger();
		_exit(0);
	}
	return wait(&status) == -1 || status != 0 ? -1 : perform(a);
}

static void *
spawn(void *a)
{
	char byte;

	if (fork() == 0) {
		execvp(*(char **)a, a);
		_exit(EXIT_BROKEN);
	}
	return read(CONTROL, &byte, 1) == 1 ? a : NULL;
}

/* Run a command from a thread, which exits at a byte on descriptor 3. */
static int
from_thread(char *a[])
{
	pthread_t thread;
	int status;

	if (pthread_create(&thread, NULL, spawn, a) != 0 ||
	    pthread_join(thread, NULL) != 0)
		errx(EXIT_BROKEN, "no thread");
	puts("thread gone");
	fflush(stdout);
	return wait(&status) == -1 || status != 0 ? -1 : 0;
}

static int
run_filtered(char *a[], uint32_t refuse)
{
	scmp_filter_ctx f = seccomp_init(SCMP_ACT_ALLOW);
	int error;

	if (strcmp(a[0], "namespaces") == 0)
		error = seccomp_rule_add(f, refuse, SCMP_SYS(unshare), 0) |
		    seccomp_rule_add(f, refuse, SCMP_SYS(mount), 0) |
		    seccomp_rule_add(f, refuse, SCMP_SYS(open_tree), 0) |
		    seccomp_rule_add(f, refuse, SCMP_SYS(clone), 1,
			SCMP_A0(
			    SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER));
	else if (strcmp(a[0], "scopes") == 0) /* the third word of the rules */
		error = seccomp_rule_add(f, SCMP_ACT_ERRNO(EINVAL),
		    SCMP_SYS(landlock_create_ruleset), 1,
		    SCMP_A1(SCMP_CMP_GT, 2 * sizeof(uint64_t)));
	else
		error = seccomp_rule_add(
		    f, refuse, seccomp_syscall_resolve_name(a[0]), 0);
	if (error != 0 || seccomp_load(f) != 0)
		errx(EXIT_BROKEN, "cannot do without %s", a[0]);
	execvp(a[1], a + 1);
	err(EXIT_BROKEN, "%s", a[1]);
}

/* Run a command without namespaces, Landlock's scopes, or one system call. */
static int
without(char *a[])
{
	return run_filtered(a, SCMP_ACT_ERRNO(EPERM));
}

/* ... or on one where the call does nothing, and reports success. */
static int
ignoring(char *a[])
{
	return run_filtered(a, SCMP_ACT_ERRNO(0));
}

/* as ROLE PATH ACTION... */
static int
as_role(char *a[])
{
	const char *paths[] = { a[1], NULL };
	int role = 0;

	while (strcmp(rights[role].name, a[0]) != 0)
		if (++role == ROLE_COUNT)
			errx(EXIT_BROKEN, "no role %s", a[0]);
	if (confine((enum role)role, paths) == -1)
		_exit(EXIT_SETUP);
	return perform(a + 2);
}

/* In a fork: each line on the socket is an action, answered with a byte. */
static _Noreturn void
obey(int sock)
{
	char line[512], *rest, *words[16] = { 0 };
	size_t count;
	ssize_t n;

	while ((n = read(sock, line, sizeof(line) - 1)) > 0) {
		line[n] = '\0';
		rest = line;
		for (count = 0; count < nitems(words) - 1; count++)
			words[count] = strsep(&rest, " ");
		if (write(sock, perform(words) == -1 ? "-" : "+", 1) != 1)
			break;
	}
	_exit(0);
}

/* As an engine does: fork for each socket sent, and return a pidfd. */
static int
serve(char *a[])
{
	struct fds in, out = { .count = 1 };
	pid_t pid;
	char byte;

	(void)a;
	signal(SIGCHLD, SIG_IGN);
	while (msg_recv(CONTROL, &byte, 1, &in) == 1 && in.count == 1) {
		if ((pid = fork()) == 0)
			obey(in.fd[0]);
		if ((out.fd[0] = (int)syscall(SYS_pidfd_open, pid, 0)) == -1 ||
		    msg_send(CONTROL, "", 1, &out) == -1)
			return -1;
		close(out.fd[0]);
		fds_close(&in);
	}
	return 0;
}

const struct action stages[] = {
	{ "neighbour", 0, neighbour },
	{ "call", 1, call },
	{ "daemon", 1, leave_daemon },
	{ "from-thread", 1, from_thread },
	{ "without", 2, without },
	{ "ignoring", 2, ignoring },
	{ "as", 3, as_role },
	{ "serve", 0, serve },
	{ NULL, 0, NULL },
};

/*
 * A scripted engine, for "broker --engine": it has the faults that real Lean
 * cannot produce on demand, and costs next to nothing.  It knows no Lean, and
 * accepts whatever it is not told to refuse.
 *
 * The engine obeys the names that a problem imports:
 *
 *	Script.Missing		the import fails
 *	Script.BadCanary	its own canary fails
 *	Script.Dies		it exits while importing
 *	Script.BadTactics	it aborts while importing, if given --load
 *	Script.Slow		it takes 300 ms to import
 *	Script.NoFork		it can never fork
 *	Script.NoForkOnce	its first fork fails
 *	Script.Stillborn	its forks exit before they are ready
 *	Script.Heavy		its forks take 96 MiB and 3 threads to start
 *	Script.Lax		its judges accept a false canary
 *	Script.Harsh		its judges refuse a true canary
 *	Script.NoExport		it can export nothing
 *
 * Its forks obey comments, each a list of words up to the end of the line:
 *
 *	-- script: WORD...	in the candidate: the prover
 *	-- judge: WORD...	in the candidate: the judge, by the certificate
 *	-- script: WORD...	in the problem: the judge, as it prepares
 *	-- header: WORD...	in the problem: the prover, as it prepares
 *
 * (A "continuation" holds the problem's text too; give such jobs a "proof".)
 * The words are obeyed in order.  For any fork:
 *
 *	spin[=MS] sleep[=MS]	use CPU time or none; for ever without MS
 *	eat[=MIB]		take memory and keep it; without MIB, no end
 *	threads=N		start N threads
 *	flood			write to stdout without end
 *	say=TEXT		write to stderr
 *	crash exit=N		abort, or exit
 *	hangup			close the conversation and sleep
 *	times=N			ignore the rest once this engine has met this
 *				script N times; "times=1 crash" crashes once
 *	signal=N		send itself that signal, if it may
 *	pid			add a message: its pid and request count
 *	canaries		add a message: how many the engine has seen
 *	teach			reply with a lesson for the engine
 *	lessons			add a message: how many the engine has had
 *	warn=N			add a message of N bytes
 *	forge			reply "accept", with a wrong nonce
 *	omit=KEY		leave a member out of the reply
 *	set=KEY:JSON		set a member of the reply (no spaces)
 *	garbage			reply with something that is not JSON
 *	endless			reply with a line that has no end
 *	half			send half of the reply, and exit
 *	double			send the reply twice
 *	late			send the reply again when the next request comes
 *	linger			reply, then write a stray byte and sleep
 *	leave			reply, then exit when the next request comes
 *	then=WORD		spin, sleep or eat at the next request
 *	spinner			leave a thread spinning
 *	poison			call every later problem invalid
 *
 * While preparing:	invalid
 * For a prover:	error sorry deferred certificate=MIB
 * For a judge:		reject[=REASON] axiom=NAME
 *			recheck (fail the kernel's check, if it was deferred)
 * With no arguments it makes one export, and obeys these words of the judge's:
 *			unexportable bulky (400 kB) assumes (an axiom)
 */

#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "confine/confine.h"
#include "proc/msg.h"
#include "proofgate.h"
#include "scripted.h"

#define CONTROL_FD 3
#define FORKS_MAX 8192

static struct {
	pid_t pid;
	int status;
} forks[FORKS_MAX];
static size_t nforks;

static bool
imports(const struct engine *e, const char *name)
{
	char line[64];

	snprintf(line, sizeof(line), "import Script.%s\n", name);
	return strstr(e->imports, line) != NULL;
}

static void
tell(int sock, const char *text, const struct fds *fds)
{
	msg_send(sock, text, strlen(text), fds);
}

static void
tell_number(int sock, const char *word, int n)
{
	char text[32];

	snprintf(text, sizeof(text), "%s %d", word, n);
	tell(sock, text, NULL);
}

static void
start_up(struct engine *e, bool native)
{
	static char text[65 * KIB];
	const char *refusal = NULL;

	if (msg_recv(CONTROL_FD, text, sizeof(text) - 1, NULL) <= 0)
		exit(0);
	e->imports = text;
	e->seen = mmap(NULL, SEEN_SIZE + 2, PROT_READ | PROT_WRITE,
	    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (e->seen == MAP_FAILED)
		err(EXIT_MACHINE, "mmap");
	if (imports(e, "Slow"))
		nap(300);
	if (imports(e, "Dies"))
		errx(1, "told to die while importing");
	if (imports(e, "BadTactics") && native)
		abort();
	if (imports(e, "Missing"))
		refusal = "import unknown module prefix 'Script'";
	if (imports(e, "BadCanary"))
		refusal = "canary the scripted canary is dead";
	tell(CONTROL_FD, refusal != NULL ? refusal : "ready", NULL);
	if (refusal != NULL)
		exit(EXIT_MACHINE);
}

static void
be_fork(const struct engine *e, bool judge, const struct fds *fds)
{
	if (dup2(fds->fd[1], STDOUT_FILENO) == -1 ||
	    dup2(fds->fd[1], STDERR_FILENO) == -1 ||
	    dup2(fds->fd[0], TALK_FD) == -1 ||
	    close_range(TALK_FD + 1, ~0U, 0) == -1 || imports(e, "Stillborn") ||
	    confine(judge ? ROLE_JUDGE : ROLE_PROVER, NULL) == -1)
		_exit(EXIT_SETUP);
	converse(e, judge);
	_exit(0);
}

static pid_t
try_fork(const struct engine *e)
{
	static unsigned tries;

	if (imports(e, "NoFork") || nforks == FORKS_MAX ||
	    (imports(e, "NoForkOnce") && tries++ == 0)) {
		errno = EAGAIN;
		return -1;
	}
	return fork();
}

static void
serve(const struct engine *e)
{
	struct fds fds, pidfd = { .count = 1 };
	char role[32] = "";
	ssize_t n;
	pid_t pid;

	if ((n = msg_recv(CONTROL_FD, role, sizeof(role) - 1, &fds)) == 0)
		exit(0);
	if (n > 0 && strcmp(role, "learn by heart") == 0) {
		e->seen[SEEN_LESSONS]++;
		return;
	}
	if (n == -1 || fds.count != 3)
		errx(EXIT_MACHINE, "bad request for a fork");
	if ((pid = try_fork(e)) == 0)
		be_fork(e, strcmp(role, "judge") == 0, &fds);
	if (pid == -1 ||
	    (pidfd.fd[0] = (int)syscall(SYS_pidfd_open, pid, 0)) == -1)
		tell_number(fds.fd[2], "failed", errno);
	else {
		tell(fds.fd[2], "forked", &pidfd);
		fds_close(&pidfd);
		forks[nforks].pid = pid;
		forks[nforks++].status = fds.fd[--fds.count];
	}
	fds_close(&fds);
}

static void
reap(int signals)
{
	struct signalfd_siginfo info;
	size_t i;
	pid_t pid;
	int status;

	if (read(signals, &info, sizeof(info)) == -1)
		err(EXIT_MACHINE, "signalfd");
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		for (i = 0; i < nforks; i++)
			if (forks[i].pid == pid) {
				tell_number(forks[i].status, "exit", status);
				close(forks[i].status);
				forks[i] = forks[--nforks];
				break;
			}
}

int
main(int argc, char *argv[])
{
	struct pollfd p[] = { { CONTROL_FD, POLLIN, 0 }, { -1, POLLIN, 0 } };
	struct engine engine;
	sigset_t child;

	if (argc == 2 && strcmp(argv[1], "--toolchain") == 0)
		return puts("scripted /") == EOF;
	if (argc == 1)
		return export_scripted();
	if (argc < 3 || strcmp(argv[1], "--serve") != 0)
		errx(EXIT_USAGE, "usage: scripted [--serve 3 | --toolchain]");
	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child, NULL);
	if ((p[1].fd = signalfd(-1, &child, 0)) == -1)
		err(EXIT_MACHINE, "signalfd");
	start_up(&engine, strcmp(argv[argc - 2], "--load") == 0);
	while (poll(p, nitems(p), -1) != -1 || errno == EINTR) {
		if (p[1].revents != 0)
			reap(p[1].fd);
		if (p[0].revents != 0)
			serve(&engine);
	}
	err(EXIT_MACHINE, "poll");
}

/*
 * The engine's end of its control socket: taking the import set, forking
 * provers and judges on request, and reporting how they end.  See engine(1).
 */

#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <bsd/sys/queue.h>
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/plan.h"
#include "proc/forker.h"
#include "proc/msg.h"
#include "proc/signals.h"

#define IMPORTS "imports "
#define ANSWER_MAX (16 * KIB)

/* The descriptors that come with a request. */
enum {
	FD_CONVERSATION,
	FD_OUTPUT,
	FD_STATUS,
	FD_COUNT
};

struct child {
	LIST_ENTRY(child) entry;
	pid_t pid;
	int status;
};

static LIST_HEAD(, child) children = LIST_HEAD_INITIALIZER(children);

/* Keep nothing of the engine's: not its socket, not another fork's status. */
static _Noreturn void
become(enum duty duty, const struct fds *fds, forker_fn *serve)
{
	signals_release();
	if (dup2(fds->fd[FD_OUTPUT], STDOUT_FILENO) == -1 ||
	    dup2(fds->fd[FD_OUTPUT], STDERR_FILENO) == -1 ||
	    dup2(fds->fd[FD_CONVERSATION], CONVERSATION_FD) == -1)
		_exit(EXIT_SETUP);
	closefrom(CONVERSATION_FD + 1);
	_exit(serve(duty));
}

/* A worker that has gone or will not listen is no concern of the engine's. */
static void
report(int status, const char *word, int number)
{
	char text[32];

	snprintf(text, sizeof(text), "%s %d", word, number);
	send(status, text, strlen(text), MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* The pidfd comes from here, where the pid cannot have been reused. */
static int
announce(const struct child *child)
{
	struct fds pidfd = { .count = 1 };
	int result;

	if ((pidfd.fd[0] = (int)syscall(SYS_pidfd_open, child->pid, 0)) == -1)
		return -1;
	result = msg_send(child->status, "forked", strlen("forked"), &pidfd);
	fds_close(&pidfd);
	return result;
}

/* On success the status descriptor is taken out of "fds". */
static void
start(enum duty duty, struct fds *fds, forker_fn *serve)
{
	struct child *child = need(malloc(sizeof(*child)));

	if ((child->pid = fork()) == -1) {
		report(fds->fd[FD_STATUS], "failed", errno);
		free(child);
		return;
	}
	if (child->pid == 0)
		become(duty, fds, serve);
	child->status = fds->fd[--fds->count];
	LIST_INSERT_HEAD(&children, child, entry);
	if (announce(child) == -1) {
		report(child->status, "failed", errno);
		kill(child->pid, SIGKILL);
	}
}

static void
reap(void)
{
	struct child *child, *next;
	int status;

	signals_take();
	LIST_FOREACH_SAFE(child, &children, entry, next) {
		if (waitpid(child->pid, &status, WNOHANG) != child->pid)
			continue;
		report(child->status, "exit", status);
		close(child->status);
		LIST_REMOVE(child, entry);
		free(child);
	}
}

/* False once the control socket has closed. */
static bool
take_request(int control, forker_fn *serve, lesson_fn *learn)
{
	static char word[LESSON_MAX + 1];
	struct fds fds;
	ssize_t n;

	if ((n = msg_recv(control, word, sizeof(word) - 1, &fds)) <= 0)
		return n == -1 && errno == EMSGSIZE;
	word[n] = '\0';
	if (fds.count == FD_COUNT && strcmp(word, "prover") == 0)
		start(DUTY_PROVER, &fds, serve);
	else if (fds.count == FD_COUNT && strcmp(word, "judge") == 0)
		start(DUTY_JUDGE, &fds, serve);
	else if (fds.count == 0 && learn != NULL &&
	    strncmp(word, LEARN, strlen(LEARN)) == 0)
		learn(word + strlen(LEARN));
	fds_close(&fds);
	return true;
}

void
forker_init(void)
{
	signals_hold(SIGNALS_CHILD);
}

const char *
forker_imports(int control)
{
	static char request[sizeof(IMPORTS) + IMPORTS_MAX];
	ssize_t n;

	if ((n = msg_recv(control, request, sizeof(request) - 1, NULL)) > 0 &&
	    strncmp(request, IMPORTS, strlen(IMPORTS)) == 0)
		return request + strlen(IMPORTS);
	if (n != 0)
		warnx("control socket: no import set");
	return NULL;
}

int
forker_answer(int control, const char *answer)
{
	if (msg_send(control, answer, strnlen(answer, ANSWER_MAX), NULL) == -1)
		return -1;
	return strcmp(answer, "ready") == 0 ? 0 : -1;
}

int
forker_serve(int control, forker_fn *serve, lesson_fn *learn)
{
	struct pollfd watched[2] = { { control, POLLIN, 0 },
		{ signals_hold(SIGNALS_CHILD), POLLIN, 0 } };

	for (;;) {
		if (poll(watched, nitems(watched), -1) == -1) {
			if (errno == EINTR)
				continue;
			warn("poll");
			return -1;
		}
		if (watched[1].revents != 0)
			reap();
		if (watched[0].revents != 0 &&
		    !take_request(control, serve, learn))
			return 0;
	}
}

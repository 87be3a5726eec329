/* Broker's end of the spawner; see spawner/spawner.h. */

#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "broker.h"
#include "msg.h"
#include "proofgate.h"

#define REAP_MS 1000 /* from a child's last word to its exit status */

static int spawner = -1;
static pid_t spawner_pid;

int
child_fork_spawner(void)
{
	int pair[2];

	if (msg_pair(pair) == -1 || (spawner_pid = fork()) == -1) {
		warn("start the spawner");
		return -1;
	}
	if (spawner_pid == 0) {
		close(pair[0]);
		_exit(spawner_main(pair[1]));
	}
	close(pair[1]);
	spawner = pair[0];
	return 0;
}

static void
on_spawner_gone(void *unused)
{
	(void)unused;
	stop(EXIT_MACHINE, "the spawner has died, and nothing can replace it");
}

static void
on_greeting(void *done)
{
	struct greeting *g = &run.toolchain;

	*(bool *)done = true;
	if (msg_recv(spawner, g, sizeof(*g), NULL) != sizeof(*g))
		on_spawner_gone(NULL);
}

/* Wait until the toolchain is found.  Returns 0, or a status to exit with. */
int
child_greeting(void)
{
	bool done = false;

	while (!done && !run.stopping) {
		loop_watch(&spawner, POLLIN, on_greeting, &done);
		loop_wait();
	}
	return run.stopping ? EXIT_MACHINE : run.toolchain.status;
}

/* Between requests it has nothing to say. */
void
child_watch_spawner(void)
{
	loop_watch(&spawner, POLLIN, on_spawner_gone, NULL);
}

/* When this returns, nothing that we started is left. */
void
child_end_spawner(void)
{
	close(spawner);
	while (waitpid(spawner_pid, NULL, 0) == -1 && errno == EINTR)
		continue;
}

/* On failure, errno says why. */
int
child_start(struct child *c, enum spawn kind)
{
	unsigned char request = kind;
	struct fds fds = { 0 };
	size_t i;
	int error;

	*c = CHILD_NONE;
	if (msg_send(spawner, &request, 1, NULL) == -1)
		return -1;
	errno = EPIPE;
	if (msg_recv(spawner, &error, sizeof(error), &fds) != sizeof(error))
		return -1;
	if ((errno = error) != 0)
		return -1;
	c->lifeline = fds.fd[0];
	for (i = 1; i < fds.count; i++)
		c->fd[i - 1] = fds.fd[i];
	return 0;
}

/* The wait status of a child that has shown signs of ending, or -1. */
int
child_status(const struct child *c)
{
	int status;

	if (!loop_ready(c->lifeline, POLLIN, REAP_MS) ||
	    msg_recv(c->lifeline, &status, sizeof(status), NULL) !=
		sizeof(status))
		return -1;
	return status;
}

void
child_close(struct child *c, int which)
{
	if (c->fd[which] != -1)
		close(c->fd[which]);
	c->fd[which] = -1;
}

/* Let go of a child; if it is still running, the spawner ends it. */
void
child_end(struct child *c)
{
	int i;

	if (c->lifeline != -1)
		close(c->lifeline);
	c->lifeline = -1;
	for (i = 0; i < (int)nitems(c->fd); i++)
		child_close(c, i);
}

/* A wait status as a predicate, good until the next call. */
const char *
child_describe(int status)
{
	static char text[40];

	if (status == -1)
		return "went away";
	if (WIFSIGNALED(status))
		snprintf(text, sizeof(text), "was killed by signal %d",
		    WTERMSIG(status));
	else
		snprintf(text, sizeof(text), "exited with status %d",
		    WEXITSTATUS(status));
	return text;
}

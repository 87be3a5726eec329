/* Broker's end of the spawner; see spawner.h. */

#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/diag.h"
#include "proc/loop.h"
#include "proc/spawn.h"
#include "internal.h"

#define REAP_MS 1000 /* from a child's last word to its exit status */

static int spawner = -1;
static pid_t spawner_pid;
static struct greeting greeting;
static bool greeted;

/* "listener" may be -1.  The spawner removes its name once broker has gone. */
int
spawner_start(const struct config *config, int listener)
{
	int pair[2];

	if (msg_pair(pair) == -1 || (spawner_pid = fork()) == -1) {
		warn("start the spawner");
		return -1;
	}
	if (spawner_pid == 0) {
		close(pair[0]);
		if (listener != -1)
			close(listener);
		_exit(spawner_main(config, pair[1]));
	}
	close(pair[1]);
	spawner = pair[0];
	return 0;
}

/* NULL until it has come. */
const struct greeting *
spawner_greeting(void)
{
	return greeted ? &greeting : NULL;
}

/* Apart from its greeting, it speaks only when it is asked. */
static void
on_spawner(void *unused)
{
	(void)unused;
	if (!greeted &&
	    msg_recv(spawner, &greeting, sizeof(greeting), NULL) ==
		sizeof(greeting))
		greeted = true;
	else
		stop(EXIT_MACHINE,
		    "the spawner has died, and nothing can replace it");
}

void
spawner_watch(void)
{
	loop_watch(&spawner, POLLIN, on_spawner, NULL);
}

/* When this returns, nothing that we started is left. */
void
spawner_end(void)
{
	close(spawner);
	spawn_wait(spawner_pid);
}

/* On failure, errno says why. */
int
child_start(struct child *c, enum child_kind kind)
{
	unsigned char request = kind;
	struct fds fds = { 0 };
	size_t i;
	int error;

	*c = (struct child)CHILD_NONE;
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

	if (!poll_one(c->lifeline, POLLIN, REAP_MS) ||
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

/* Words such as "exited with status 1", good until the next call. */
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

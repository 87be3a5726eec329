/* The spawner's life: find the toolchain, serve broker, clear up. */

#include <sys/prctl.h>
#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "io.h"
#include "proofgate.h"

/*
 * Let go of the plans and the verdicts, and leave broker's process group: a
 * signal to the whole pipeline must leave someone to clear up.
 */
static int
detach(void)
{
	int null;

	if ((null = open("/dev/null", O_RDWR | O_CLOEXEC)) == -1 ||
	    dup2(null, STDIN_FILENO) == -1 || dup2(null, STDOUT_FILENO) == -1 ||
	    close(null) == -1 || setsid() == -1 ||
	    prctl(PR_SET_NAME, "spawner") == -1 || brood_init() == -1) {
		warn("start the spawner");
		return -1;
	}
	return 0;
}

/* Wait for "fd" to be readable, unless broker goes first. */
static int
await(int fd, int broker)
{
	struct pollfd p[] = { { .fd = fd, .events = POLLIN },
		{ .fd = broker, .events = POLLIN } };

	do
		if (brood_wait(p, nitems(p)) == -1 || p[1].revents != 0)
			return -1;
	while (p[0].revents == 0);
	return 0;
}

/* All that a child prints, and its wait status. */
static int
collect(const struct fds *child, int broker, struct lines *out, int *status)
{
	while (!out->eof)
		if (out->in.len > out->max ||
		    await(child->fd[2], broker) == -1 ||
		    lines_fill(out, child->fd[2]) == -1)
			return -1;
	if (await(child->fd[0], broker) == -1 ||
	    msg_recv(child->fd[0], status, sizeof(*status), NULL) <= 0)
		return -1;
	return 0;
}

/* The exit status that the toolchain calls for.  It explains its own. */
static int
find_toolchain(int broker, struct greeting *greeting)
{
	struct lines out = { .max = 16 * MIB };
	struct fds child;
	int result = EXIT_MACHINE, status;

	if (brood_start(SPAWN_TOOLCHAIN, &child) == -1) {
		warn("start libexec/toolchain");
		return result;
	}
	if (collect(&child, broker, &out, &status) == 0) {
		if (WIFSIGNALED(status))
			warnx("libexec/toolchain: %s",
			    strsignal(WTERMSIG(status)));
		else if (WEXITSTATUS(status) == EXIT_USAGE)
			result = EXIT_USAGE;
		else if (status == 0 && command_learn(&out.in, greeting) == 0)
			result = 0;
	}
	fds_close(&child);
	lines_free(&out);
	return result;
}

/* Answer one request.  Anything but a request is the end. */
static int
serve(int broker)
{
	struct fds child = { 0 };
	unsigned char kind;
	int error = 0, sent;

	if (msg_recv(broker, &kind, 1, NULL) != 1 || kind >= SPAWN_TOOLCHAIN)
		return -1;
	if (brood_start(kind, &child) == -1)
		error = errno;
	sent = msg_send(broker, &error, sizeof(error), &child);
	fds_close(&child);
	return sent;
}

int
spawner_main(int broker)
{
	static struct greeting greeting;

	if (detach() == -1)
		return EXIT_MACHINE;
	greeting.status = find_toolchain(broker, &greeting);
	if (msg_send(broker, &greeting, sizeof(greeting), NULL) == 0 &&
	    greeting.status == 0)
		while (await(broker, -1) == 0 && serve(broker) == 0)
			continue;
	brood_end();
	rundir_remove();
	return 0;
}

/* Become libexec/toolchain, for --exam.  With no job to read, none is forked.
 */
int
spawner_exam(void)
{
	struct command command = { 0 };

	if (command_build(&command, SPAWN_TOOLCHAIN, NULL) == 0)
		execv(command.argv[0], command.argv);
	warn("run libexec/toolchain");
	command_free(&command);
	return EXIT_MACHINE;
}

/* The spawner's life: find the toolchain, serve broker, clear up. */

#include <sys/prctl.h>
#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "proc/socket.h"
#include "internal.h"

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
	    prctl(PR_SET_NAME, "spawner") == -1 || children_init() == -1) {
		warn("start the spawner");
		return -1;
	}
	return 0;
}

/* All that a child prints, and its wait status. */
static int
collect(const struct fds *child, int broker, struct lines *out, int *status)
{
	while (!out->eof)
		if (out->in.len > out->max ||
		    children_wait(child->fd[2], broker) == -1 ||
		    lines_fill(out, child->fd[2]) == -1)
			return -1;
	if (children_wait(child->fd[0], broker) == -1 ||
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

	if (children_start(CHILD_TOOLCHAIN, &child) == -1) {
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

	if (msg_recv(broker, &kind, 1, NULL) != 1 || kind >= CHILD_TOOLCHAIN)
		return -1;
	if (children_start(kind, &child) == -1)
		error = errno;
	sent = msg_send(broker, &error, sizeof(error), &child);
	fds_close(&child);
	return sent;
}

int
spawner_main(const struct config *config, int broker)
{
	static struct greeting greeting;

	command_init(config);
	if (detach() == -1)
		return EXIT_MACHINE;
	greeting.status = find_toolchain(broker, &greeting);
	if (msg_send(broker, &greeting, sizeof(greeting), NULL) == 0 &&
	    greeting.status == 0)
		while (children_wait(broker, -1) == 0 && serve(broker) == 0)
			continue;
	children_end();
	rundir_remove();
	if (config->listen != NULL)
		socket_remove(config->listen);
	return 0;
}

/* Become libexec/toolchain, for --exam and --prepare, which need no spawner. */
int
spawner_hand_over(const struct config *config)
{
	const char *const *argv;

	command_init(config);
	argv = command_of(CHILD_TOOLCHAIN, "");
	execv(argv[0], (char *const *)argv);
	warn("run %s", argv[0]);
	return EXIT_MACHINE;
}

/*
 * Once confined, relay can signal nobody.  So a minder, which reads nothing
 * and has no network, stands between it and broker: it ends broker when its
 * lifeline closes, as that does however relay dies, and passes on its status.
 */

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "child.h"
#include "conf.h"
#include "confine.h"
#include "relay.h"

/* As a shell would give it. */
static int
wait_for(pid_t pid)
{
	int status;

	while (waitpid(pid, &status, 0) == -1)
		if (errno != EINTR)
			return EXIT_MACHINE;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void
become_broker(int in, int out, char **options)
{
	char path[PATH_MAX], framed[] = "--framed", **argv;
	sigset_t none;
	size_t n = 0;

	while (options[n] != NULL)
		n++;
	if (own_path(path, "bin", "broker") == -1 ||
	    (argv = calloc(n + 3, sizeof(*argv))) == NULL)
		_exit(EXIT_MACHINE);
	argv[0] = path;
	argv[1] = framed;
	while (n-- > 0)
		argv[n + 2] = options[n];
	signal(SIGPIPE, SIG_DFL);
	sigemptyset(&none);
	if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 &&
	    sigprocmask(SIG_SETMASK, &none, NULL) == 0 &&
	    dup2(in, STDIN_FILENO) != -1 && dup2(out, STDOUT_FILENO) != -1)
		execv(path, argv);
	warn("%s", path);
	_exit(EXIT_MACHINE);
}

static int
mind(int lifeline, int in, int out, char **options)
{
	struct pollfd p[] = { { lifeline, POLLIN, 0 }, { -1, POLLIN, 0 } };
	pid_t pid;

	if ((pid = fork()) == 0)
		become_broker(in, out, options);
	close(in);
	close(out);
	if (pid == -1 ||
	    (p[1].fd = (int)syscall(SYS_pidfd_open, pid, 0)) == -1) {
		warn("cannot start broker");
		return EXIT_MACHINE;
	}
	if (confine(ROLE_KEEPER, NULL) == 0)
		while (poll(p, nitems(p), -1) == -1 && errno == EINTR)
			continue;
	kill(pid, SIGTERM);
	return wait_for(pid);
}

/* Call this before there is a socket to inherit.  Warns on failure. */
int
child_start(struct child *c, char **options)
{
	int in[2], lifeline[2], out[2];

	*c = (struct child){ .lines.max = VERDICT_MAX };
	signal(SIGCHLD, SIG_DFL);
	if (pipe2(lifeline, O_CLOEXEC) == -1 || pipe2(in, O_CLOEXEC) == -1 ||
	    pipe2(out, O_CLOEXEC) == -1 || set_nonblock(c->in = in[1]) == -1 ||
	    set_nonblock(c->out = out[0]) == -1 || (c->minder = fork()) == -1) {
		warn("cannot start broker");
		return -1;
	}
	c->lifeline = lifeline[1];
	if (c->minder == 0) {
		close(c->lifeline);
		close(c->in);
		close(c->out);
		_exit(mind(lifeline[0], in[0], out[1], options));
	}
	close(lifeline[0]);
	close(in[0]);
	close(out[1]);
	return 0;
}

static int64_t
end_line(struct child *c)
{
	buf_putc(&c->plans, '\n');
	if (c->plans.failed)
		halt(EXIT_MACHINE, "out of memory for a plan");
	return ++c->fed;
}

/*
 * Queue a plan, and return the number that its verdict will bear.  A line of
 * a submitter's must not pass for a request of ours.
 */
int64_t
child_feed(struct child *c, const struct buf *plan)
{
	if (strncmp(plan->data, CANCEL, strlen(CANCEL)) == 0)
		buf_putc(&c->plans, ' ');
	buf_add(&c->plans, plan->data, plan->len);
	return end_line(c);
}

/* Have broker give up the plan of this number.  It still writes a verdict. */
void
child_cancel(struct child *c, int64_t number)
{
	buf_printf(&c->plans, CANCEL "%" PRId64, number);
	end_line(c);
}

/* If broker reads no more, its output is about to end and will tell us so. */
void
child_write(struct child *c)
{
	ssize_t n;

	if (c->plans.len == 0)
		return;
	n = write(c->in, c->plans.data + c->sent, c->plans.len - c->sent);
	if (n != -1)
		c->sent += (size_t)n;
	else if (errno != EAGAIN && errno != EINTR)
		c->sent = c->plans.len;
	if (c->sent > c->plans.len / 2) {
		buf_drop(&c->plans, c->sent);
		c->sent = 0;
	}
}

/* Ask broker to write the verdicts that it has in hand, and to end. */
void
child_stop(struct child *c)
{
	if (c->lifeline != -1)
		close(c->lifeline);
	c->lifeline = -1;
	buf_free(&c->plans);
	c->sent = 0;
}

/* Its status, once its output has ended or is of no more use. */
int
child_wait(struct child *c)
{
	int status;

	close(c->out);
	close(c->in);
	c->out = c->in = -1;
	status = wait_for(c->minder);
	c->minder = 0;
	return status;
}

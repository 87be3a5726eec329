/*
 * Once confined, relay can signal nobody.  So a minder, which reads nothing
 * and has no network, stands between it and broker: it ends broker when its
 * lifeline closes, as that does however relay dies, and passes on its status.
 */

#include <sys/syscall.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "confine/confine.h"
#include "proc/spawn.h"
#include "child.h"
#include "relay.h"

static int
mind(int lifeline, int in, int out, const char *const *argv)
{
	struct pollfd p[] = { { lifeline, POLLIN, 0 }, { -1, POLLIN, 0 } };
	pid_t pid;

	pid = spawn(&(struct spawn){
	    argv, .wire = { { WIRE_GIVE, in }, { WIRE_GIVE, out } } });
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
	return spawn_wait(pid);
}

/* Call this before there is a socket to inherit.  Warns on failure. */
int
child_start(struct child *c, const char *const *argv)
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
		_exit(mind(lifeline[0], in[0], out[1], argv));
	}
	close(lifeline[0]);
	close(in[0]);
	close(out[1]);
	return 0;
}

/*
 * Queue a plan, and return the number that its verdict will bear.  A line of
 * a submitter's must not pass for a request of ours.
 */
int64_t
child_feed(struct child *c, const struct buf *plan)
{
	if (has_prefix(plan->data, CANCEL))
		buf_putc(&c->plans.buf, ' ');
	buf_add(&c->plans.buf, plan->data, plan->len);
	buf_putc(&c->plans.buf, '\n');
	return ++c->fed;
}

/* Have broker give up the plan of this number.  It still writes a verdict. */
void
child_cancel(struct child *c, int64_t number)
{
	buf_printf(&c->plans.buf, CANCEL "%" PRId64 "\n", number);
	c->fed++;
}

/* If broker reads no more, its output is about to end and will tell us so. */
void
child_write(struct child *c)
{
	if (outbox_write(&c->plans, c->in) == -1)
		outbox_free(&c->plans);
}

/* Ask broker to write the verdicts that it has in hand, and to end. */
void
child_stop(struct child *c)
{
	if (c->lifeline != -1)
		close(c->lifeline);
	c->lifeline = -1;
	outbox_free(&c->plans);
}

/* Its status, once its output has ended or is of no more use. */
int
child_wait(struct child *c)
{
	int status;

	close(c->out);
	close(c->in);
	c->out = c->in = -1;
	status = spawn_wait(c->minder);
	c->minder = 0;
	return status;
}

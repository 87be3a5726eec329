#include <errno.h>
#include <unistd.h>

#include "cli/diag.h"
#include "format/verdict.h"
#include "proc/loop.h"
#include "proc/msg.h"
#include "child.h"

#define LAST_WORDS_MAX 1024

static int parent = -1;

void
child_init(int sock)
{
	parent = sock;
}

static void
on_parent_gone(void *unused)
{
	(void)unused;
	stop_once(EXIT_MACHINE, "the server has lost its parent");
}

/* The parent never speaks first, so any event is its end. */
void
child_watch_parent(void)
{
	loop_watch(&parent, POLLIN, on_parent_gone, NULL);
}

static struct receipt
ask(struct order order, struct fds *fds)
{
	struct receipt r;

	if (msg_send(parent, &order, sizeof(order), NULL) == 0 &&
	    msg_recv(parent, &r, sizeof(r), fds) == sizeof(r))
		return r;
	on_parent_gone(NULL);
	return (struct receipt){ -1, EXIT_MACHINE };
}

int
child_start(struct child *c, enum program program)
{
	struct fds fds = { 0 };
	struct receipt r;

	r = ask((struct order){ ORDER_START, .program = program }, &fds);
	if (r.pid == -1)
		return -1;
	c->pid = r.pid;
	set_nonblock(c->in = fds.fd[0]);
	set_nonblock(c->out = fds.fd[1]);
	c->err = fds.count > 2 ? fds.fd[2] : -1;
	c->output.max = program == PROGRAM_BROKER ? JUDGED_MAX : PLAN_MAX;
	c->starved = true;
	return 0;
}

static void
close_once(int *fd)
{
	if (*fd != -1)
		close(*fd);
	*fd = -1;
}

static void
on_readable(void *child)
{
	struct child *c = child;

	if (lines_fill(&c->output, c->out) == -1 && errno != EAGAIN)
		c->output.eof = true;
	c->starved = false;
}

/* Write what it will take.  Its output is read only when a line is wanted. */
void
child_watch(struct child *c)
{
	if (c->pid == 0)
		return;

	/* If it reads no more, its output is about to end and will tell us. */
	if (outbox_write(&c->input, c->in) == -1)
		outbox_free(&c->input);
	if (outbox_pending(&c->input) > 0)
		loop_watch(&c->in, POLLOUT, NULL, NULL);
	else if (c->last_input)
		close_once(&c->in);
	if (c->starved)
		loop_watch(&c->out, POLLIN, on_readable, c);
}

/* As lines_next(), but a line that the child died writing is no line. */
enum line
child_line(struct child *c, const char **line, size_t *len)
{
	enum line got = lines_next(&c->output, line, len);

	if ((c->starved = got == LINE_AGAIN))
		lines_trim(&c->output);
	return got == LINE_READY && (*line)[*len] != '\n' ? LINE_END : got;
}

/*
 * End it if need be, and return its status.  Unless "said" is NULL, append how
 * a gate's standard error begins.
 */
int
child_end(struct child *c, struct buf *said)
{
	int status = 0;
	ssize_t n;

	if (c->pid != 0) {
		close_once(&c->in);
		status = ask((struct order){ ORDER_END, .pid = c->pid }, NULL)
			     .status;
		if (said != NULL &&
		    (n = pread(c->err, buf_reserve(said, LAST_WORDS_MAX),
			 LAST_WORDS_MAX, 0)) > 0)
			buf_commit(said, (size_t)n);
		close_once(&c->out);
		close_once(&c->err);
	}
	outbox_free(&c->input);
	lines_free(&c->output);
	*c = (struct child){ 0 };
	return status;
}

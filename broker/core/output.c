/* Writing a client's verdicts. */

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cli/diag.h"
#include "proc/loop.h"
#include "clients.h"

#define OUTPUT_MAX MIB /* unwritten, before we stop making more */

void
output_add(const struct job *job)
{
	struct client *c = job->client;
	struct buf *b = &c->outbox.buf;

	if (c->out == -1)
		return;
	if (c->config->framed)
		buf_printf(b, "%" PRIu64 " %c ", job->number, job->mark);
	buf_add(b, job->verdict.data, job->verdict.len);
	buf_putc(b, '\n');
}

size_t
output_pending(const struct client *c)
{
	return outbox_pending(&c->outbox);
}

bool
output_stalled(const struct client *c)
{
	return output_pending(c) > OUTPUT_MAX;
}

static void
fail(struct client *c, int error)
{
	c->out = -1;
	outbox_free(&c->outbox);
	if (c->config->listen != NULL) {
		c->left = true;
		loop_wake(0);
	} else
		stop(EXIT_MACHINE, "standard output: %s; verdicts are lost",
		    strerror(error));
}

static void
on_closed(void *client)
{
	if (!stopping())
		fail(client, EPIPE);
}

static int
flush(struct client *c)
{
	if (c->config->listen != NULL)
		return outbox_write(&c->outbox, c->out);
	if (output_pending(c) > 0 && isatty(c->out))
		say_status(NULL);
	return outbox_write_lines(&c->outbox, c->out, 0);
}

/* A reader that has gone is noticed at once, not after the next long proof. */
void
output_step(struct client *c)
{
	if (flush(c) == -1)
		fail(c, errno);
	if (output_pending(c) > 0)
		loop_watch(&c->out, POLLOUT, NULL, NULL);
	else if (!TAILQ_EMPTY(&c->jobs) && !stopping())
		loop_watch(&c->out, 0, on_closed, c);
}

/*
 * Writing verdicts.  Standard output may be shared with a shell, so it keeps
 * its blocking mode; instead, no write is larger than poll(2) promises to fit.
 */

#include <sys/stat.h>

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "broker.h"
#include "proofgate.h"

static int output = STDOUT_FILENO; /* -1 once it has failed */
static struct outbox box;
static bool is_file;

size_t
outbox_pending(const struct outbox *o)
{
	return o->buf.len - o->sent;
}

/* Bytes move only once half have gone, which keeps the cost linear. */
void
outbox_sent(struct outbox *o, size_t n)
{
	if ((o->sent += n) < outbox_pending(o))
		return;
	buf_drop(&o->buf, o->sent);
	o->sent = 0;
	if (o->buf.len == 0 && o->buf.cap > 4 * MIB && !o->buf.failed)
		buf_free(&o->buf);
}

void
output_init(void)
{
	struct stat st;

	is_file = fstat(output, &st) == 0 && S_ISREG(st.st_mode);
	if (!config.framed)
		return;
	buf_printf(&box.buf, "{\"workers\":%lld", config.workers);
	outcome_put_setting(&box.buf);
	buf_puts(&box.buf, "}\n");
}

void
output_add(const struct job *job)
{
	if (output == -1)
		return;
	if (config.framed)
		buf_printf(
		    &box.buf, "%" PRIu64 " %c ", job->number, job->frame);
	buf_add(&box.buf, job->text.data, job->text.len);
	buf_putc(&box.buf, '\n');
}

size_t
output_pending(void)
{
	return output == -1 ? 0 : outbox_pending(&box);
}

static void
fail(int error)
{
	output = -1;
	stop(EXIT_MACHINE, "standard output: %s; verdicts are lost",
	    strerror(error));
}

/* Whole lines where they fit, so that a sudden death leaves no half of one. */
static size_t
portion(const char *data, size_t len)
{
	const char *newline;

	if (is_file || len <= PIPE_BUF)
		return len;
	newline = memrchr(data, '\n', PIPE_BUF);
	return newline != NULL ? (size_t)(newline - data) + 1 : PIPE_BUF;
}

static void
flush(void)
{
	const char *data;
	ssize_t n;

	if (output != -1 && box.buf.failed)
		fail(ENOMEM);
	while (output_pending() > 0 &&
	    (is_file || loop_ready(output, POLLOUT, 0))) {
		progress_make_way();
		data = box.buf.data + box.sent;
		if ((n = write(
			 output, data, portion(data, output_pending()))) != -1)
			outbox_sent(&box, (size_t)n);
		else if (errno == EAGAIN)
			return;
		else if (errno != EINTR)
			fail(errno);
	}
}

static void
on_closed(void *unused)
{
	(void)unused;
	if (!run.stopping)
		fail(EPIPE);
}

/* A reader that has gone is noticed at once, not after the next long proof. */
void
output_step(void)
{
	flush();
	if (output_pending() > 0)
		loop_watch(&output, POLLOUT, NULL, NULL);
	else if (jobs_in_hand() && !run.stopping)
		loop_watch(&output, 0, on_closed, NULL);
}

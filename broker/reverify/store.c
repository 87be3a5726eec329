/* Asking the helper that holds the ledger.  Failures are said here, once. */

#include <sys/wait.h>

#include <err.h>
#include <fcntl.h>
#include <unistd.h>

#include "launch.h"
#include "plain.h"
#include "proofgate.h"
#include "reverify.h"

#define UNANSWERED_MAX 256 /* their replies fit the smallest pipe */

void
store_start(struct store *s, const char *file)
{
	const char *argv[] = { "ledger", "--existing", "--", file, NULL };
	int from[2], to[2];

	s->status = EXIT_MACHINE;
	if (pipe2(to, O_CLOEXEC) == -1 || pipe2(from, O_CLOEXEC) == -1) {
		warn("pipe");
		return;
	}
	s->pid =
	    launch("libexec", argv, (int[]){ to[0], from[1], STDERR_FILENO });
	close(to[0]);
	close(from[1]);
	s->to = to[1];
	s->from = from[0];
	s->replies.max = JUDGED_MAX;
	if (s->pid != -1)
		s->status = 0;
}

/* Begin a request.  The caller adds members, and then sends it. */
struct buf *
store_request(struct store *s, const char *op)
{
	buf_reset(&s->request);
	buf_printf(&s->request, "{\"op\":\"%s\"", op);
	return &s->request;
}

static void
failed(struct store *s, const struct json *reply)
{
	const struct json *error = json_get(reply, "error");
	struct buf text = { 0 };
	long long status;

	if (error != NULL)
		plain_put_value(&text, error, 2 * KIB);
	else
		buf_puts(&text, "the ledger's helper does not answer");
	warnx("%s", buf_str(&text));
	buf_free(&text);
	s->status = EXIT_MACHINE;
	if (json_integer(json_get(reply, "status"), EXIT_USAGE, EXIT_USAGE,
		&status) == 0)
		s->status = EXIT_USAGE;
}

/* Wait for every reply.  The last is returned, and is good until the next. */
const struct json *
store_reply(struct store *s)
{
	const struct json *reply = NULL;
	const char *line;
	size_t len;

	for (; s->status == 0 && s->unanswered > 0; s->unanswered--) {
		reply = NULL;
		if (lines_read(&s->replies, s->from, &line, &len) == LINE_READY)
			reply = json_parse(&s->doc, line, len, JSON_WRAPPED);
		if (!json_true(json_get(reply, "ok")))
			failed(s, reply);
	}
	return s->status == 0 ? reply : NULL;
}

/* If the helper has gone, the reason is in its last reply. */
void
store_send(struct store *s)
{
	if (s->unanswered == UNANSWERED_MAX)
		store_reply(s);
	if (s->status != 0)
		return;
	buf_puts(&s->request, "}\n");
	if (s->request.failed) {
		warnx("out of memory");
		s->status = EXIT_MACHINE;
		return;
	}
	s->unanswered++;
	if (write_all(s->to, s->request.data, s->request.len) == -1)
		store_reply(s);
}

const struct json *
store_ask(struct store *s)
{
	store_send(s);
	return store_reply(s);
}

void
store_end(struct store *s)
{
	if (s->pid <= 0)
		return;
	close(s->to);
	close(s->from);
	waitpid(s->pid, NULL, 0);
}

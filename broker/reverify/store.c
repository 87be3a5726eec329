/* Asking the helper that holds the ledger.  Failures are said here, once. */

#include <err.h>
#include <unistd.h>

#include "cli/conf.h"
#include "proc/spawn.h"
#include "reverify.h"

#define UNANSWERED_MAX 256 /* their replies fit the smallest pipe */

void
store_start(struct store *s, const char *file)
{
	const char *argv[] = { own_file("libexec", "ledger"), "--existing",
		"--", file, NULL };
	struct spawn helper = { argv,
		.wire = { { .how = WIRE_TO }, { .how = WIRE_FROM } } };

	if ((s->pid = spawn(&helper)) == -1) {
		warn("run %s", argv[0]);
		s->status = EXIT_MACHINE;
	}
	s->to = helper.wire[STDIN_FILENO].fd;
	s->from = helper.wire[STDOUT_FILENO].fd;
	s->replies.max = JUDGED_MAX;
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

	say("%s",
	    error != NULL ? string_of(error) :
			    "the ledger's helper does not answer");
	s->status = (int)json_number(
	    json_get(reply, "status"), EXIT_USAGE, EXIT_USAGE, EXIT_MACHINE);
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
	spawn_wait(s->pid);
}

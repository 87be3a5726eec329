/*
 * Requests and replies, a line each and in order.  The requests that are in
 * hand share a transaction, and none is answered until that has committed.
 */

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "ledger.h"

#define GROUP_MS 100	      /* others wait while a group is open */
#define GROUP_BYTES (4 * MIB) /* of replies */

static const struct op {
	const char *name;
	op_fn *serve;
	bool writes;
	bool needs_setting;
} ops[] = {
	{ "open", op_open, false, false },
	{ "begin", op_begin, false, true },
	{ "lookup", op_lookup, false, true },
	{ "record", op_record, true, true },
	{ "end", op_end, true, true },
	{ "lock", op_lock, false, false },
	{ "survey", op_survey, false, false },
	{ "fetch", op_fetch, false, false },
	{ "recheck", op_recheck, true, true },
	{ "release", op_release, true, false },
	{ "confirm", op_confirm, true, false },
};

static void
answer(struct ledger *l, const char *line, size_t len, struct buf *replies)
{
	static struct json_doc doc;
	const struct json *request;
	const struct op *op = ops;

	if ((request = json_parse(&doc, line, len, JSON_WRAPPED)) == NULL) {
		fail(l, EXIT_MACHINE, "a bad request: %s", doc.error);
		return;
	}
	while (!json_streq(json_get(request, "op"), op->name))
		if (++op == ops + nitems(ops)) {
			fail(l, EXIT_MACHINE, "an unknown request");
			return;
		}
	if (op->needs_setting && l->setting.json == NULL) {
		fail(l, EXIT_MACHINE, "\"%s\" came before \"open\"", op->name);
		return;
	}
	sql_begin(l, op->writes);
	buf_puts(replies, "{\"ok\":true");
	op->serve(l, request, replies);
	buf_puts(replies, "}\n");
}

/* The next line, if it can be had without waiting. */
static enum line
line_in_hand(struct lines *in, const char **line, size_t *len)
{
	struct pollfd p = { .fd = STDIN_FILENO, .events = POLLIN };
	enum line result;

	while ((result = lines_next(in, line, len)) == LINE_AGAIN)
		if (poll(&p, 1, 0) != 1 || lines_fill(in, STDIN_FILENO) == -1)
			break;
	return result;
}

/* Wait for a request, and serve it with those behind it.  False at the end. */
static bool
serve_group(struct ledger *l, struct lines *in, struct buf *replies)
{
	const char *line;
	size_t len;
	enum line got = lines_read(in, STDIN_FILENO, &line, &len);
	int64_t deadline = 0;

	for (; got == LINE_READY; got = line_in_hand(in, &line, &len)) {
		answer(l, line, len, replies);
		if (deadline == 0)
			deadline = now_ms() + GROUP_MS;
		if (l->status != 0 || replies->len > GROUP_BYTES ||
		    now_ms() > deadline)
			break;
	}
	if (got == LINE_TOO_LONG)
		fail(l, EXIT_MACHINE, "a request is too long");
	else if (got == LINE_ERROR)
		fail(l, EXIT_MACHINE, "requests: %s", strerror(errno));
	sql_end(l);
	return got != LINE_END;
}

/* A failure takes the place of every reply not yet written, and is the last. */
void
serve(struct ledger *l)
{
	struct lines in = { .max = JUDGED_MAX };
	struct buf replies = { 0 };
	bool more = true;

	while (more) {
		if (l->status == 0)
			more = serve_group(l, &in, &replies);
		if (l->status != 0) {
			buf_free(&replies);
			buf_printf(
			    &replies, "{\"ok\":false,\"status\":%d", l->status);
			json_add_string(&replies, "error", l->error);
			buf_puts(&replies, "}\n");
			more = false;
		}
		if (write_all(STDOUT_FILENO, replies.data, replies.len) == -1)
			break;
		buf_reset(&replies);
	}
	buf_free(&replies);
	lines_free(&in);
}

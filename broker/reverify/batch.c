/*
 * Some jobs of one lane, through lexgate and broker.  Nothing is believed
 * until broker has ended well: a toolchain that is broken flips nothing.
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "plain.h"
#include "proofgate.h"
#include "reverify.h"
#include "verdict.h"

#define BATCH_BYTES (64 * MIB) /* of jobs */

/*
 * Broker takes it for a broken toolchain when no import set loads.  A batch
 * of problems that never did load gets this job, to show the difference.
 */
static const char witness[] =
    "{\"id\":\"witness\",\"statement\":\"theorem t : True := by sorry\","
    "\"proof\":\"theorem t : True := trivial\"}\n";

/* A job's id, as lexgate and broker see it, is its place in the batch. */
struct item {
	struct check *check;
	struct buf was;
	struct buf plan;
	struct buf verdict;
};

struct batch {
	struct run *run;
	struct lane *lane;
	struct item *items;
	size_t count;
	struct json_doc doc;
	struct json_doc was_doc;
};

static void
give_up(struct batch *b, const char *why)
{
	fault(b->run, EXIT_MACHINE, "%s; jobs were left unchecked", why);
	b->lane->broken = true;
}

static bool
sound(const struct batch *b)
{
	return !b->lane->broken && b->run->store.status == 0;
}

/*
 * Copy JSON, making its bytes of invalid UTF-8 bare again, and its tabs and
 * returns short.  A plan spends six bytes on each, and lexgate limits a string
 * as it is written: it would refuse as too large a text that it once took.
 */
static void
put_unescaped(struct buf *out, const char *p, size_t len)
{
	const char *end = p + len, *escape;
	char digits[5] = "";
	unsigned long c;

	while ((escape = memchr(p, '\\', (size_t)(end - p))) != NULL) {
		buf_add(out, p, (size_t)(escape - p));
		p = escape + 2;
		c = 0;
		if (escape[1] == 'u') {
			c = strtoul(memcpy(digits, p, 4), NULL, 16);
			p += 4;
		}
		if ((c & 0xfc00) == 0xd800 && strncmp(p, "\\u", 2) == 0)
			p += 6; /* the second of a pair is no byte */
		if (c >= 0xdc80 && c <= 0xdcff)
			buf_putc(out, (char)(c & 0xff));
		else if (c == '\t' || c == '\r')
			buf_puts(out, c == '\t' ? "\\t" : "\\r");
		else
			buf_add(out, escape, (size_t)(p - escape));
	}
	buf_add(out, p, (size_t)(end - p));
}

/* Take as many of the checks as fit, and write their jobs to "fd". */
static void
fetch(struct batch *b, struct check **checks, size_t count, int fd)
{
	struct store *s = &b->run->store;
	struct buf jobs = { 0 };
	struct item *item;
	const struct json *job, *reply;

	while (b->count < count && jobs.len < BATCH_BYTES && sound(b)) {
		item = &b->items[b->count];
		item->check = checks[b->count];
		item->check->taken = true;
		buf_printf(store_request(s, "fetch"), ",\"verdict\":%lld",
		    (long long)item->check->last);
		if ((job = json_get(reply = store_ask(s), "job")) == NULL)
			break;
		json_put_raw(&item->was, json_get(reply, "was"));
		put_unescaped(&jobs, job->raw, job->len - 1);
		json_put_key(&jobs, "id");
		buf_printf(&jobs, "%zu}\n", b->count++);
	}
	buf_puts(&jobs, witness);
	if (jobs.failed || write_all(fd, jobs.data, jobs.len) == -1)
		give_up(b, strerror(jobs.failed ? ENOMEM : errno));
	buf_free(&jobs);
}

/* Deal the lines of "fd" out to their items.  Returns how many there were. */
static size_t
collect(struct batch *b, int fd, bool verdicts)
{
	struct lines in = { .max = JUDGED_MAX };
	const struct json *v;
	struct buf *slot;
	const char *line;
	size_t len, n = 0;
	long long id;

	while (lines_read(&in, fd, &line, &len) == LINE_READY) {
		v = json_parse(&b->doc, line, len, JSON_WRAPPED);
		if (json_integer(json_get(v, "id"), 0, (long long)b->count - 1,
			&id) == -1)
			continue;
		slot = verdicts ? &b->items[id].verdict : &b->items[id].plan;
		n += slot->len == 0;
		buf_reset(slot);
		buf_add(slot, line, len);
	}
	lines_free(&in);
	return n;
}

static const struct json *
parse(struct json_doc *doc, const struct buf *text)
{
	return json_parse(doc, text->data, text->len, JSON_WRAPPED);
}

/* One verdict that tells of a sick machine puts all the others in doubt. */
static void
examine(struct batch *b, const struct item *item)
{
	const struct json *v = parse(&b->doc, &item->verdict);
	const struct json *message = json_first(json_get(v, "messages"));
	struct buf why = { 0 };

	if (item->was.failed || item->plan.failed ||
	    verdict_check(v) == VERDICT_INVALID)
		give_up(b, "a verdict cannot be read");
	else if (!json_streq(
		     json_get(json_get(v, "pin"), "hash"), b->lane->pin.data))
		give_up(b, "the pin changed during the run");
	else if (json_streq(
		     json_first(json_get(v, "reasons")), "infrastructure")) {
		buf_puts(&why, "the machine is at fault: ");
		plain_put_value(&why, json_get(message, "data"), KIB);
		give_up(b, buf_str(&why));
	}
	buf_free(&why);
}

/* Drop the witness, whose plan is the last, unless it is needed. */
static int
dismiss_witness(struct batch *b, int plans)
{
	const struct item *item;
	bool needed = true;
	off_t size = 0;

	for (item = b->items; item < b->items + b->count; item++) {
		size += (off_t)item->plan.len + 1;
		if (needed && json_get(parse(&b->doc, &item->plan), "plan"))
			needed = verdict_check(parse(
				     &b->was_doc, &item->was)) == VERDICT_ERROR;
	}
	return needed ? 0 : ftruncate(plans, size);
}

static void
judge(struct batch *b, int jobs, int plans, int verdicts)
{
	struct run *r = b->run;
	size_t i;

	if (run_lexgate(r, b->lane, jobs, plans) == -1 || r->over)
		return;
	if (collect(b, plans, false) != b->count ||
	    dismiss_witness(b, plans) == -1) {
		give_up(b, "lexgate lost a job");
		return;
	}
	if (run_broker(r, b->lane, NULL, plans, verdicts) == -1)
		return;
	if (collect(b, verdicts, true) != b->count && !r->over)
		give_up(b, "broker lost a job");
	for (i = 0; i < b->count && sound(b); i++)
		if (b->items[i].verdict.len > 0)
			examine(b, &b->items[i]);
}

/*
 * A flip is held back until it has been reported.  Were it recorded first, a
 * run that then died would leave the next with no change to see.
 */
static void
record(struct batch *b, const struct item *item)
{
	struct store *s = &b->run->store;
	struct buf *request = store_request(s, "recheck");
	bool flipped;

	flipped = flip_note(b->run, item->check, parse(&b->was_doc, &item->was),
	    parse(&b->doc, &item->verdict));
	buf_printf(request,
	    ",\"job\":%lld,\"hold\":%s,\"plan\":%s,\"verdict\":%s",
	    (long long)item->check->job, flipped ? "true" : "false",
	    item->plan.data, item->verdict.data);
	store_send(s);
	b->run->judged++;
}

static void
record_all(struct batch *b)
{
	static const char *const members[] = { "pin", "jail", "project",
		"all_errors", "limits" };
	struct store *s = &b->run->store;
	struct buf *request = store_request(s, "open");
	const struct json *settings = parse(&b->doc, &b->lane->settings);
	size_t i;

	for (i = 0; i < nitems(members); i++)
		json_put_member(request, settings, members[i]);
	store_send(s);
	for (i = 0; i < b->count && sound(b); i++)
		if (b->items[i].verdict.len > 0)
			record(b, &b->items[i]);
	store_reply(s);
}

void
batch_run(struct run *r, struct check **checks, size_t count)
{
	struct batch b = { .run = r,
		.lane = &ITEMS(r->lanes, struct lane)[checks[0]->lane],
		.items = calloc(count, sizeof(*b.items)) };
	int fds[3] = { scratch(r), scratch(r), scratch(r) };
	size_t i;

	if (b.items == NULL || fds[0] == -1 || fds[1] == -1 || fds[2] == -1)
		give_up(&b, "out of memory");
	else
		fetch(&b, checks, count, fds[0]);
	if (sound(&b))
		judge(&b, fds[0], fds[1], fds[2]);
	if (sound(&b))
		record_all(&b);
	for (i = 0; i < nitems(fds); i++)
		if (fds[i] != -1)
			close(fds[i]);
	for (i = 0; i < b.count; i++) {
		buf_free(&b.items[i].was);
		buf_free(&b.items[i].plan);
		buf_free(&b.items[i].verdict);
	}
	free(b.items);
	json_free(&b.doc);
	json_free(&b.was_doc);
}

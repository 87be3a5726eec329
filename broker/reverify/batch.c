/*
 * Some jobs of one group, through lexgate and broker.  Nothing is believed
 * until broker has ended well, so a broken toolchain changes no stored verdict.
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "proc/spawn.h"
#include "reverify.h"

#define BATCH_BYTES (64 * MIB) /* of jobs */

/*
 * Broker takes it for a broken toolchain when no import set loads.  A batch
 * of problems that never did load gets this job, to show the difference.
 */
static const char control[] =
    "{\"id\":\"control\",\"statement\":\"theorem t : True := by sorry\","
    "\"proof\":\"theorem t : True := trivial\"}\n";

/* A job's id, as lexgate and broker see it, is its place among the items. */
struct batch {
	struct review *review;
	struct group *group;
	struct item *items;
	size_t count;
	struct json_doc doc;
	struct json_doc was_doc;
};

static bool
sound(const struct batch *b)
{
	return !b->group->broken && b->review->store.status == 0;
}

/*
 * Copy JSON, undoing a plan's six-byte escapes of invalid bytes, tabs and
 * returns.  lexgate limits a string as it is written, so it would otherwise
 * refuse as too large a text that it once took.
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
	struct store *s = &b->review->store;
	struct buf jobs = { 0 };
	struct item *item;
	const struct json *job, *reply;

	while (b->count < count && jobs.len < BATCH_BYTES && sound(b)) {
		item = &b->items[b->count];
		item->check = checks[b->count];
		item->check->taken = true;
		json_add_number(
		    store_request(s, "fetch"), "verdict", item->check->last);
		if ((job = json_get(reply = store_ask(s), "job")) == NULL)
			break;
		json_put_raw(&item->was, json_get(reply, "was"));
		put_unescaped(&jobs, job->raw, job->len - 1);
		json_put_key(&jobs, "id");
		buf_printf(&jobs, "%zu}\n", b->count++);
	}
	buf_puts(&jobs, control);
	if (write_all(fd, jobs.data, jobs.len) == -1)
		group_give_up(b->group, strerror(errno));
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
		id = json_number(
		    json_get(v, "id"), 0, (long long)b->count - 1, -1);
		if (id == -1)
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

static struct verdict
view(struct json_doc *doc, const struct buf *text)
{
	struct verdict v;

	verdict_read(&v, parse(doc, text));
	return v;
}

/* One verdict that tells of a sick machine puts all the others in doubt. */
static void
examine(struct batch *b, const struct item *item)
{
	struct verdict v = view(&b->doc, &item->verdict);
	struct buf why = { 0 };

	if (v.kind == VERDICT_INVALID)
		group_give_up(b->group, "a verdict cannot be read");
	else if (!pin_is(v.pin, b->group->pin))
		group_give_up(b->group, "the pin changed during the run");
	else if (verdict_has_reason(&v, "infrastructure")) {
		buf_puts(&why, "the machine is at fault: ");
		message_first_error(v.messages, &why);
		group_give_up(b->group, format("%.1024s", buf_str(&why)));
	}
	buf_free(&why);
}

/* Drop the control, whose plan is the last, unless it is needed. */
static int
drop_control(struct batch *b, int plans)
{
	const struct item *item;
	struct plan plan;
	bool needed = true;
	off_t size = 0;

	for (item = b->items; item < b->items + b->count; item++) {
		size += (off_t)item->plan.len + 1;
		plan_read(&plan, parse(&b->doc, &item->plan));
		if (plan.work != NULL)
			needed &=
			    view(&b->was_doc, &item->was).kind == VERDICT_ERROR;
	}
	return needed ? 0 : ftruncate(plans, size);
}

/* Write the plans anew.  These jobs were accepted, so they need no control. */
static int
ask_for_receipts(struct batch *b, int plans)
{
	struct buf line = { 0 };
	size_t i;
	int result = ftruncate(plans, 0);

	for (i = 0; i < b->count && result == 0; i++) {
		buf_reset(&line);
		receipt_ask(&line, &b->items[i]);
		result = write_all(plans, line.data, line.len);
	}
	buf_free(&line);
	return result;
}

static void
judge(struct batch *b, int jobs, int plans, int verdicts)
{
	struct review *r = b->review;
	size_t i;

	if (run_lexgate(r, b->group, jobs, plans) == -1 || r->over)
		return;
	if (collect(b, plans, false) != b->count ||
	    (r->opt.exports ? ask_for_receipts(b, plans) :
			      drop_control(b, plans)) == -1) {
		group_give_up(b->group, "lexgate lost a job");
		return;
	}
	if (run_broker(r, b->group, plans, verdicts) == -1)
		return;
	if (collect(b, verdicts, true) != b->count && !r->over)
		group_give_up(b->group, "broker lost a job");
	for (i = 0; i < b->count && sound(b); i++)
		if (b->items[i].verdict.len > 0)
			examine(b, &b->items[i]);
}

/*
 * Judging gets half of what is left of the budget, or none might be left for
 * delivering.  The jobs that this cuts short go in the next batch.
 */
static void
judge_for_export(struct batch *b, int jobs, int plans, int verdicts)
{
	struct review *r = b->review;
	struct item *item;
	int64_t deadline = r->opt.deadline;

	r->opt.deadline -= (deadline - now_ms()) / 2;
	judge(b, jobs, plans, verdicts);
	r->opt.deadline = deadline;
	wait_a_while(r, 0);
	for (item = b->items; item < b->items + b->count; item++)
		if ((item->check->taken = item->verdict.len > 0))
			receipt_take(item);
}

/* It is due for export, and the judge gave no receipt. */
static void
note_missing(struct review *r, const struct item *item, bool accepted)
{
	finding_note(r, item,
	    &(struct finding){ FOUND_NOTHING, .who = "the judge",
		.what = accepted ?
		    "gave no receipt; one may take half of --messages" :
		    "no longer reaches a verdict on it" });
}

/*
 * A flip is held back until it has been reported.  Were it recorded first, a
 * run that then died would leave the next with no change to see.
 */
static void
record(struct batch *b, struct item *item)
{
	struct store *s = &b->review->store;
	struct buf *request = store_request(s, "recheck");
	struct verdict was = view(&b->was_doc, &item->was);
	struct verdict now = view(&b->doc, &item->verdict);
	bool flipped = flip_note(b->review, item->check, &was, &now);

	if (b->review->opt.exports && item->receipt.len == 0 &&
	    (now.kind == VERDICT_ACCEPT || !flipped))
		note_missing(b->review, item, now.kind == VERDICT_ACCEPT);
	item->held = flipped;
	json_add_number(request, "job", item->check->job);
	json_add_bool(request, "hold", flipped);
	buf_printf(request, ",\"plan\":%s,\"verdict\":%s", item->plan.data,
	    item->verdict.data);
	store_send(s);
	b->review->judged++;
}

static void
record_all(struct batch *b)
{
	static const char *const members[] = { "pin", "jail", "project",
		"all_errors", "limits" };
	struct store *s = &b->review->store;
	struct buf *request = store_request(s, "open");
	const struct json *settings = parse(&b->doc, &b->group->settings);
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
batch_run(struct review *r, struct check **checks, size_t count)
{
	struct batch b = { .review = r,
		.group = &ITEMS(r->groups, struct group)[checks[0]->group],
		.items = need(calloc(count, sizeof(*b.items))) };
	int fds[3] = { memory_file(""), memory_file(""), memory_file("") };
	size_t i;

	fetch(&b, checks, count, fds[0]);
	if (sound(&b) && r->opt.exports)
		judge_for_export(&b, fds[0], fds[1], fds[2]);
	else if (sound(&b))
		judge(&b, fds[0], fds[1], fds[2]);
	if (sound(&b))
		record_all(&b);
	for (i = 0; i < nitems(fds); i++)
		close(fds[i]);
	if (sound(&b) && r->opt.exports)
		deliver(r, b.group, b.items, b.count);
	for (i = 0; i < b.count; i++) {
		buf_free(&b.items[i].was);
		buf_free(&b.items[i].plan);
		buf_free(&b.items[i].verdict);
		buf_free(&b.items[i].receipt);
		buf_free(&b.items[i].imports);
	}
	free(b.items);
	json_free(&b.doc);
	json_free(&b.was_doc);
}

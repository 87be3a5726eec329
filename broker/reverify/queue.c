/* What is due, in what order, and in which batches. */

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "proofgate.h"
#include "reverify.h"

/* Each batch starts Lean anew and ends on its slowest job, so few are best. */
#define BATCH_JOBS 8192

/* Learn from broker the pin and the limits that the lane has today. */
static void
probe(struct run *r, struct lane *lane)
{
	struct json_doc doc = { 0 };
	struct lines in = { .max = MIB };
	const struct json *settings = NULL;
	const char *line;
	size_t len;
	int fd;

	lane->broken = true;
	if ((fd = scratch(r)) == -1)
		return;
	if (run_broker(r, lane, "--print-settings", fd, fd) == 0 && !r->over) {
		if (lines_read(&in, fd, &line, &len) == LINE_READY)
			settings = json_parse(&doc, line, len, 0);
		json_put_raw(&lane->settings, settings);
		lane->broken = lane->settings.failed ||
		    json_string(json_get(json_get(settings, "pin"), "hash"),
			&lane->pin) == -1;
		if (lane->broken)
			fault(r, EXIT_MACHINE, "broker printed no pin");
	}
	close(fd);
	lines_free(&in);
	json_free(&doc);
}

static char *
copy_string(const struct json *v)
{
	struct buf text = { 0 };

	return json_string(v, &text) == 0 ? text.data : NULL;
}

/* Turn a lane's recorded options into broker's.  -1 for want of memory. */
static int
spell_options(struct lane *lane)
{
	static char no_project_options[] = "--no-project-options";
	const struct json *defines, *item, *pair;
	struct json_doc doc = { 0 };
	struct buf word;
	size_t n = 0;
	int result = 0;

	pair = json_parse(&doc, lane->options, strlen(lane->options), 0);
	defines = json_first(pair);
	if (defines != NULL && json_is(json_next(pair, defines), JSON_BOOL))
		lane->words[n++] = no_project_options;
	JSON_FOREACH(item, defines) {
		if (n == ARGS_MAX - 1)
			break;
		word = (struct buf){ 0 };
		buf_puts(&word, "--define=");
		result |= json_string(item, &word);
		lane->words[n++] = word.data;
	}
	result = doc.no_memory ? -1 : result;
	json_free(&doc);
	return result;
}

/* Find or add the lane of a check in a survey; NULL for want of memory. */
static struct lane *
lane_of(struct run *r, const struct json *item)
{
	const struct json *policy = json_get(item, "policy");
	const struct json *project = json_get(item, "project");
	const struct json *options = json_get(item, "options");
	bool self_stated = json_true(json_get(item, "self_stated"));
	struct lane *lane;
	size_t i;

	for (i = 0; i < COUNT(r->lanes, struct lane); i++) {
		lane = &ITEMS(r->lanes, struct lane)[i];
		if (json_streq(policy, lane->policy) &&
		    json_streq(project, lane->project) &&
		    json_streq(options, lane->options) &&
		    lane->self_stated == self_stated)
			return lane;
	}
	if ((lane = (void *)buf_reserve(&r->lanes, sizeof(*lane))) == NULL)
		return NULL;
	*lane = (struct lane){ .policy = copy_string(policy),
		.project = copy_string(project),
		.options = copy_string(options),
		.self_stated = self_stated };
	if (lane->policy == NULL || lane->project == NULL ||
	    lane->options == NULL || spell_options(lane) == -1)
		return NULL;
	buf_commit(&r->lanes, sizeof(*lane));
	probe(r, lane);
	return lane;
}

static int64_t
number(const struct json *object, const char *name)
{
	long long n;

	return json_integer(json_get(object, name), 0, INT64_MAX, &n) == 0 ? n :
									     0;
}

static void
add_check(struct run *r, const struct json *item)
{
	const struct lane *lane = lane_of(r, item);
	struct check c = { .job = number(item, "job"),
		.last = number(item, "last"),
		.checked = number(item, "checked"),
		.accepted = json_true(json_get(item, "accepted")) };

	if (lane == NULL)
		r->checks.failed = true;
	if (lane == NULL || lane->broken)
		return;
	c.lane = (size_t)(lane - ITEMS(r->lanes, struct lane));
	c.other_pin = !json_streq(json_get(item, "pin"), lane->pin.data);
	buf_add(&r->checks, &c, sizeof(c));
}

static int
most_due_first(const void *a, const void *b)
{
	const struct check *x = a, *y = b;

	if (x->other_pin != y->other_pin)
		return y->other_pin - x->other_pin;
	return (x->checked > y->checked) - (x->checked < y->checked);
}

static void
put_override(struct buf *request, const char *key, const char *value)
{
	if (value == NULL)
		return;
	json_put_key(request, key);
	json_put_cstring(request, value);
}

void
queue_build(struct run *r)
{
	const struct json *item, *list, *reply;
	struct buf *request;
	int64_t after = 0;

	do {
		request = store_request(&r->store, "survey");
		buf_printf(request, ",\"after\":%lld", (long long)after);
		put_override(request, "policy", r->opt.policy);
		put_override(request, "project", r->opt.project);
		put_override(
		    request, "options", r->opt.lean_options ? "[]" : NULL);
		reply = store_ask(&r->store);
		list = json_get(reply, "checks");
		JSON_FOREACH(item, list)
			add_check(r, item);
	} while ((after = number(reply, "next")) != 0 && rest(r, 0));
	if (r->checks.failed) {
		fault(r, EXIT_MACHINE, "out of memory");
		buf_free(&r->checks);
	}
	if (r->checks.len > 0)
		qsort(r->checks.data, COUNT(r->checks, struct check),
		    sizeof(struct check), most_due_first);
}

/* A batch is the job most due, and those of its lane that follow closely. */
void
queue_drain(struct run *r)
{
	static struct check *batch[BATCH_JOBS];
	struct check *checks = ITEMS(r->checks, struct check), *head;
	size_t count = COUNT(r->checks, struct check), first = 0, i, n;

	if (count > r->opt.sample)
		count = r->opt.sample;
	while (first < count && r->store.status == 0) {
		head = &checks[first];
		if (head->taken ||
		    ITEMS(r->lanes, struct lane)[head->lane].broken) {
			first++;
			continue;
		}
		if (!rest(r, 0))
			break;
		for (i = first, n = 0; i < count && i - first < BATCH_JOBS; i++)
			if (!checks[i].taken && checks[i].lane == head->lane &&
			    checks[i].other_pin == head->other_pin)
				batch[n++] = &checks[i];
		batch_run(r, batch, n);
	}
}

/* What is due, in what order, and in which batches. */

#include <stdlib.h>
#include <unistd.h>

#include "proc/spawn.h"
#include "reverify.h"

/* Each batch starts Lean anew and ends on its slowest job, so few are best. */
#define BATCH_JOBS 8192

/* Learn from broker the pin and the limits that the group has today. */
static void
probe(struct review *r, struct group *group)
{
	struct json_doc doc = { 0 };
	struct lines in = { .max = MIB };
	const struct json *settings = NULL;
	const char *line;
	size_t len;
	int fd = memory_file("");

	group->broken = true;
	if (run_broker(r, group, "--print-settings", fd, fd) == 0 && !r->over) {
		if (lines_read(&in, fd, &line, &len) == LINE_READY)
			settings = json_parse(&doc, line, len, 0);
		json_put_raw(&group->settings, settings);
		group->pin = string_of(pin_hash(json_get(settings, "pin")));
		group->broken = *group->pin == '\0';
		if (group->broken)
			stop(EXIT_MACHINE, "broker printed no pin");
	}
	close(fd);
	lines_free(&in);
	json_free(&doc);
}

/* Find or add the group of a check in a survey. */
static struct group *
group_of(struct review *r, const struct json *item)
{
	const struct json *policy = json_get(item, "policy");
	const struct json *project = json_get(item, "project");
	const struct json *options = json_get(item, "options");
	bool self_stated = json_true(json_get(item, "self_stated"));
	struct group *group;
	size_t i;

	for (i = 0; i < COUNT(r->groups, struct group); i++) {
		group = &ITEMS(r->groups, struct group)[i];
		if (json_streq(policy, group->policy) &&
		    json_streq(project, group->project) &&
		    json_streq(options, group->options) &&
		    group->self_stated == self_stated)
			return group;
	}
	group = (void *)buf_reserve(&r->groups, sizeof(*group));
	*group = (struct group){ .policy = string_of(policy),
		.project = string_of(project),
		.options = string_of(options),
		.self_stated = self_stated };
	buf_commit(&r->groups, sizeof(*group));
	probe(r, group);
	return group;
}

static int64_t
number(const struct json *object, const char *name)
{
	return json_number(json_get(object, name), 0, INT64_MAX, 0);
}

static void
add_check(struct review *r, const struct json *item)
{
	const struct group *group = group_of(r, item);
	struct check c = { .job = number(item, "job"),
		.last = number(item, "last"),
		.checked = number(item, "checked"),
		.accepted = json_true(json_get(item, "accepted")) };

	if (group->broken)
		return;
	c.group = (size_t)(group - ITEMS(r->groups, struct group));
	c.other_pin = !json_streq(json_get(item, "pin"), group->pin);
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

void
queue_build(struct review *r)
{
	const struct json *item, *list, *reply;
	struct buf *request;
	int64_t after = 0;

	do {
		request = store_request(&r->store, "survey");
		json_add_number(request, "after", after);
		json_add_string(request, "policy", r->opt.policy);
		json_add_string(request, "project", r->opt.project);
		json_add_string(
		    request, "options", r->opt.lean_options ? "[]" : NULL);
		reply = store_ask(&r->store);
		list = json_get(reply, "checks");
		JSON_FOREACH(item, list)
			add_check(r, item);
	} while ((after = number(reply, "next")) != 0 && wait_a_while(r, 0));
	if (r->checks.len > 0)
		qsort(r->checks.data, COUNT(r->checks, struct check),
		    sizeof(struct check), most_due_first);
}

/* A batch is the job most due, and those of its group that follow closely. */
void
queue_drain(struct review *r)
{
	static struct check *batch[BATCH_JOBS];
	struct check *checks = ITEMS(r->checks, struct check), *head;
	size_t count = COUNT(r->checks, struct check), first = 0, i, n;

	if (r->opt.sample != 0 && count > (size_t)r->opt.sample)
		count = (size_t)r->opt.sample;
	while (first < count && r->store.status == 0) {
		head = &checks[first];
		if (head->taken ||
		    ITEMS(r->groups, struct group)[head->group].broken) {
			first++;
			continue;
		}
		if (!wait_a_while(r, 0))
			break;
		for (i = first, n = 0; i < count && i - first < BATCH_JOBS; i++)
			if (!checks[i].taken &&
			    checks[i].group == head->group &&
			    checks[i].other_pin == head->other_pin)
				batch[n++] = &checks[i];
		batch_run(r, batch, n);
	}
}

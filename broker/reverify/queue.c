/* What is due, in what order, and in which batches. */

#include <stdlib.h>

#include "reverify.h"

/* Each batch starts Lean anew and ends on its slowest job, so few are best. */
#define BATCH_JOBS 8192

/* Receipts are large, and are held until their batch has been delivered. */
#define EXPORT_JOBS 1024

/* Learn what the group is judged with today, and try any checker. */
static void
probe(struct review *r, struct group *group)
{
	const struct json *settings;

	if (run_settings(r, group, &group->settings) == -1)
		return;
	settings =
	    parse_for_good(buf_str(&group->settings), group->settings.len);
	group->pin = string_of(pin_hash(json_get(settings, "pin")));
	if (*group->pin == '\0')
		group_give_up(group, "broker printed no pin");
	if (!group->broken && r->opt.exports)
		jail_open(r, group, settings);
	if (!group->broken && r->opt.kernel != NULL)
		group->broken = command_resolve(&group->checker, &r->opt,
				    &group->lean) == -1 ||
		    !checker_is_sound(r, group);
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

/* Has the group's checker confirmed or refused it, under today's pin? */
static bool
is_settled(const struct group *group, const struct json *checkers)
{
	const struct json *said;

	JSON_FOREACH(said, checkers)
		if (json_streq(json_get(said, "hash"), group->checker.hash) &&
		    json_streq(json_get(said, "pin"), group->pin))
			return true;
	return false;
}

static void
add_check(struct review *r, const struct json *item)
{
	const struct group *group;
	struct check c = { .job = number(item, "job"),
		.last = number(item, "last"),
		.checked = number(item, "checked"),
		.accepted = json_true(json_get(item, "accepted")) };

	if (r->opt.exports && !c.accepted)
		return;
	group = group_of(r, item);
	if (group->broken || is_settled(group, json_get(item, "checkers")))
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
		json_add_flag(request, "checkers", r->opt.kernel != NULL);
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
	size_t span = r->opt.exports ? EXPORT_JOBS : BATCH_JOBS;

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
		for (i = first, n = 0; i < count && i - first < span; i++)
			if (!checks[i].taken &&
			    checks[i].group == head->group &&
			    checks[i].other_pin == head->other_pin)
				batch[n++] = &checks[i];
		batch_run(r, batch, n);
	}
}

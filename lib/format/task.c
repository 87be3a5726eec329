#include <stdio.h>
#include <string.h>

#include "base/list.h"
#include "format/task.h"

#define NAMES_BYTES (64 * KIB) /* of one list */
#define LIMIT_MAX 1e12

/* A choice's values are in the order of its enum. */
static const struct {
	const char *name;
	enum json_type type;
	const char *usage;
	const char *values[5];
} keys[TASK_KEYS] = {
	[TASK_TARGETS] = { "targets", JSON_ARRAY,
	    .usage = "a list of full names" },
	[TASK_ASSUME] = { "assume", JSON_ARRAY,
	    .usage = "a list of full names" },
	[TASK_HOLES] = { "holes", JSON_STRING, "given, find or free",
	    { "given", "find", "free" } },
	[TASK_GOAL] = { "goal", JSON_STRING,
	    "prove, disprove, either or statement",
	    { "prove", "disprove", "either", "statement" } },
	[TASK_REPORT] = { "report", JSON_BOOL, .usage = "true or false" },
	[TASK_TIME] = { "time", JSON_NUMBER,
	    .usage = "a number of seconds, from 0.001" },
	[TASK_MEMORY] = { "memory", JSON_NUMBER,
	    .usage = "a number of MiB, from 1" },
	[TASK_HEARTBEATS] = { "heartbeats", JSON_NUMBER,
	    .usage = "a number, from 1" },
};

const char *
task_key_name(enum task_key key)
{
	return keys[key].name;
}

/* The number of a choice's value, or -1. */
static int
choice(enum task_key key, const struct json *v)
{
	int i;

	for (i = 0; keys[key].values[i] != NULL; i++)
		if (json_streq(v, keys[key].values[i]))
			return i;
	return -1;
}

static bool
suits(enum task_key key, const struct json *v)
{
	const struct json *name;

	if (v->type != keys[key].type)
		return false;
	if (v->type == JSON_STRING)
		return choice(key, v) != -1;
	if (v->type == JSON_NUMBER)
		return json_real(v, 0) >= (key == TASK_TIME ? 0.001 : 1) &&
		    json_real(v, 0) <= LIMIT_MAX;
	JSON_FOREACH(name, v)
		if (name->type != JSON_STRING || json_streq(name, ""))
			return false;
	return v->len <= NAMES_BYTES && (key != TASK_TARGETS || v->count > 0);
}

/*
 * Let the members of an object replace what was chosen before.  Tables fill
 * their gaps with null, so that is no choice.  Returns NULL, or what is wrong;
 * good until the next call.
 */
const char *
task_merge(struct task_options *t, const struct json *object)
{
	static char why[256];
	const struct json *name;
	enum task_key key;

	if (object == NULL || object->type == JSON_NULL)
		return NULL;
	if (!json_unique(object))
		return "the options must be an object with no key repeated";
	JSON_FOREACH_MEMBER(name, object) {
		for (key = 0;
		     key < TASK_KEYS && !json_streq(name, keys[key].name);)
			key++;
		if (key == TASK_KEYS)
			snprintf(why, sizeof(why),
			    "%.*s is no option; there are targets, assume, holes, "
			    "goal, report, time, memory and heartbeats",
			    (int)(name->len < 64 ? name->len : 64), name->raw);
		else if (name[1].type == JSON_NULL)
			continue;
		else if (suits(key, name + 1)) {
			t->value[key] = name + 1;
			continue;
		} else
			snprintf(why, sizeof(why), "%s must be %s",
			    keys[key].name, keys[key].usage);
		return why;
	}
	return NULL;
}

/* Take KEY=VALUE from a command line, as the "check" of a cli_option. */
const char *
task_set(void *options, const char *setting)
{
	const char *value = strchr(setting, '='), *name;
	struct buf text = { 0 };
	struct list names;
	enum task_key key;

	if (value++ == NULL)
		return "must be KEY=VALUE";
	name = format("%.*s", (int)(value - 1 - setting), setting);
	for (key = 0; key < TASK_KEYS && strcmp(name, keys[key].name) != 0;)
		key++;
	buf_putc(&text, '{');
	if (key < TASK_KEYS && keys[key].type == JSON_ARRAY) {
		names = list_split(value, ",");
		list_put(&text, name, &names);
	} else {
		json_put_cstring(&text, name);
		buf_putc(&text, ':');
		if (key < TASK_KEYS && keys[key].type != JSON_STRING &&
		    json_is(
			parse_for_good(value, strlen(value)), keys[key].type))
			buf_puts(&text, value);
		else
			json_put_cstring(&text, value);
	}
	buf_putc(&text, '}');
	return task_merge(options, parse_for_good(text.data, text.len));
}

/* A member that holds what was chosen, if anything was. */
void
task_put(struct buf *b, const char *member, const struct task_options *t)
{
	size_t start = b->len, empty;
	enum task_key key;

	json_open(b, member, '{');
	empty = b->len;
	for (key = 0; key < TASK_KEYS; key++)
		if (t->value[key] != NULL) {
			json_put_key(b, keys[key].name);
			json_put(b, t->value[key]);
		}
	if (b->len == empty)
		buf_truncate(b, start);
	else
		buf_putc(b, '}');
}

/* Text that differs if the problem asks something else; none by default. */
void
task_put_question(struct buf *b, const struct task_options *t)
{
	struct task_options question = { { t->value[TASK_TARGETS] } };

	if (json_first(t->value[TASK_ASSUME]) != NULL)
		question.value[TASK_ASSUME] = t->value[TASK_ASSUME];
	if (task_holes(t) != HOLES_GIVEN)
		question.value[TASK_HOLES] = t->value[TASK_HOLES];
	if (task_goal(t) != GOAL_PROVE)
		question.value[TASK_GOAL] = t->value[TASK_GOAL];
	task_put(b, "task", &question);
}

enum holes
task_holes(const struct task_options *t)
{
	return t->value[TASK_HOLES] != NULL ?
	    choice(TASK_HOLES, t->value[TASK_HOLES]) :
	    HOLES_GIVEN;
}

enum goal
task_goal(const struct task_options *t)
{
	return t->value[TASK_GOAL] != NULL ?
	    choice(TASK_GOAL, t->value[TASK_GOAL]) :
	    GOAL_PROVE;
}

bool
task_reports(const struct task_options *t)
{
	return json_true(t->value[TASK_REPORT]) ||
	    task_goal(t) == GOAL_STATEMENT;
}

/* The job's limit, within broker's "most".  For either, 0 is none. */
double
task_limit(const struct task_options *t, enum task_key key, double most)
{
	double own = json_real(t->value[key], most);

	return most == 0 || own < most ? own : most;
}

bool
task_has_limits(const struct task_options *t)
{
	return t->value[TASK_TIME] != NULL || t->value[TASK_MEMORY] != NULL ||
	    t->value[TASK_HEARTBEATS] != NULL;
}

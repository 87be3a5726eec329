/* The options of a job, as in proofgate-task(7). */

#ifndef FORMAT_TASK_H
#define FORMAT_TASK_H

#include "base/json.h"

/* The first four change what the problem is. */
enum task_key {
	TASK_TARGETS,
	TASK_ASSUME,
	TASK_HOLES,
	TASK_GOAL,
	TASK_REPORT,
	TASK_TIME,
	TASK_MEMORY,
	TASK_HEARTBEATS,
	TASK_KEYS
};

enum holes {
	HOLES_GIVEN,
	HOLES_FIND,
	HOLES_FREE
};

enum goal {
	GOAL_PROVE,
	GOAL_DISPROVE,
	GOAL_EITHER,
	GOAL_STATEMENT
};

/* Checked values, which lie in their documents.  NULL is "not chosen". */
struct task_options {
	const struct json *value[TASK_KEYS];
};

const char *task_merge(struct task_options *, const struct json *);
const char *task_set(void *, const char *);
const char *task_key_name(enum task_key);
void task_put(struct buf *, const char *, const struct task_options *);
void task_put_question(struct buf *, const struct task_options *);
enum holes task_holes(const struct task_options *);
enum goal task_goal(const struct task_options *);
bool task_reports(const struct task_options *);
bool task_has_limits(const struct task_options *);
double task_limit(const struct task_options *, enum task_key, double);

#endif

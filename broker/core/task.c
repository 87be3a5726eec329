/*
 * Work that is asked for twice is done once.  A task is known by the exact
 * text of its plan and code, and is remembered for a while after it ends,
 * since a problem's samples arrive together.
 */

#include <sys/param.h>

#include <stdlib.h>
#include <string.h>

#include "base/io.h"
#include "cli/diag.h"
#include "queue.h"

#define REMEMBERED_MAX MIB /* bytes; no one outcome may take an eighth */

static RB_HEAD(task_tree, task) tasks = RB_INITIALIZER(&tasks);
static struct task_list finished = TAILQ_HEAD_INITIALIZER(finished);
static size_t remembered;
static uint64_t retries;
static bool used;

static int
compare(const struct task *a, const struct task *b)
{
	return strcmp(a->key, b->key);
}

RB_GENERATE_PRIVATE(task_tree, task, tree, compare)

static void
task_free(struct task *t)
{
	RB_REMOVE(task_tree, &tasks, t);
	outcome_free(&t->outcome);
	free(t);
}

static void
remember(struct task *t)
{
	TAILQ_INSERT_TAIL(&finished, t, link);
	remembered += sizeof(*t) + outcome_size(&t->outcome);
	while (remembered > REMEMBERED_MAX) {
		t = TAILQ_FIRST(&finished);
		TAILQ_REMOVE(&finished, t, link);
		remembered -= sizeof(*t) + outcome_size(&t->outcome);
		task_free(t);
	}
}

static void
answer_requests(struct task *t)
{
	struct request *r;

	while ((r = STAILQ_FIRST(&t->requests)) != NULL) {
		STAILQ_REMOVE_HEAD(&t->requests, link);
		r->done(r, t);
	}
}

/* Its problem is invalid, as another task has found. */
static void
finish_as(struct task *t, const struct outcome *o)
{
	outcome_copy(&t->outcome, o);
	t->mark = MARK_LOADED;
	t->began = now_ms();
	answer_requests(t);
	task_free(t);
}

/*
 * Give its requests the task's outcome.  Only what Lean decided is remembered:
 * anything else may go better next time.
 */
void
task_finish(struct task *t)
{
	struct task_list alike = TAILQ_HEAD_INITIALIZER(alike);
	const struct outcome *o = &t->outcome;
	struct task *next, *other;

	answer_requests(t);
	problem_leave(t, &alike);
	TAILQ_FOREACH_SAFE(other, &alike, link, next)
		finish_as(other, o);
	t->set = NULL;
	t->account = NULL;
	if (t->mark == MARK_LOADED && outcome_size(o) < REMEMBERED_MAX / 8 &&
	    (o->verdict == VERDICT_ACCEPT || o->verdict == VERDICT_REJECT))
		remember(t);
	else
		task_free(t);
}

/* A fault took it.  One that struck before it began costs it no try. */
void
task_lose(struct task *t, const char *why, bool begun)
{
	struct buf text = { 0 };

	outcome_free(&t->outcome);
	if ((t->losses += begun) < t->set->config->tries) {
		retries++;
		waiting_add(t);
		return;
	}
	buf_printf(
	    &text, "lost %lld times to faults; the last: %s", t->losses, why);
	outcome_fail(
	    &t->outcome, "infrastructure", FAULT_LOST, "limit", buf_str(&text));
	buf_free(&text);
	task_finish(t);
	strikes_job_ended(true);
}

/* Nobody wants it any more, and it neither runs nor waits. */
void
task_give_up(struct task *t)
{
	outcome_fail(&t->outcome, "infrastructure", FAULT_CANCELLED, "limit",
	    "the job was cancelled");
	task_finish(t);
}

static uint32_t
problem_hint(const struct json *problem)
{
	uint32_t hint = 0;
	size_t i;

	for (i = 0; i < problem->len; i++)
		hint = hint * 31 + (unsigned char)problem->raw[i];
	return hint | 1U << 31;
}

static struct task *
task_new(const char key[HASH_SIZE], struct account *a, const struct plan *plan)
{
	struct import_set *s = imports_find(plan);
	struct task *t = need(malloc(sizeof(*t)));

	*t = (struct task){ .number = waiting_number(a),
		.account = a,
		.set = s,
		.self_stated = plan->self_stated,
		.problem = problem_hint(plan->problem),
		.mark = MARK_UNTRIED };
	s->newest = s->waiting > 0 ? MAX(s->newest, t->number) : t->number;
	memcpy(t->key, key, sizeof(t->key));
	STAILQ_INIT(&t->requests);
	RB_INSERT(task_tree, &tasks, t);
	return t;
}

/* The request may be done before this returns, as it is if it was cancelled. */
void
queue_submit(struct request *r, const struct plan *plan)
{
	const struct outcome *known;
	struct task *t, wanted;
	struct hash h;

	used = true;
	hash_init(&h);
	hash_field(&h, &r->account->serial, sizeof(r->account->serial));
	plan_hash_work(&h, plan);
	hash_end(&h, wanted.key);
	r->repeats = (t = RB_FIND(task_tree, &tasks, &wanted)) != NULL;
	if (t == NULL)
		t = task_new(wanted.key, r->account, plan);
	r->task = t;
	t->wanted += !r->cancelled;
	STAILQ_INSERT_TAIL(&t->requests, r, link);
	if (t->set == NULL) { /* it was remembered */
		t->began = now_ms();
		answer_requests(t);
	} else if (!r->repeats && (known = problem_enter(t, plan)) != NULL)
		finish_as(t, known);
	else if (r->cancelled)
		queue_cancel(r);
}

/* The work stops once all who share it cancel.  The pool stops what runs. */
void
queue_cancel(struct request *r)
{
	struct task *t = r->task;

	t->wanted -= !r->cancelled;
	r->cancelled = true;
	if (t->wanted > 0 || t->running)
		return;
	if (t->held == NULL)
		waiting_remove(t);
	task_give_up(t);
}

bool
queue_was_used(void)
{
	return used;
}

uint64_t
queue_retries(void)
{
	return retries;
}

/* Finish the tasks whose imports will not load. */
void
queue_step(void)
{
	struct lane *lane;
	struct task *t;

	while (!stopping() && (lane = waiting_most_due(SET_BAD)) != NULL) {
		t = TAILQ_FIRST(&lane->tasks);
		if (!blame_job(t->set, t->self_stated, &t->outcome))
			return;
		t->mark = t->self_stated ? MARK_UNTRIED : MARK_FAILED;
		t->began = now_ms();
		waiting_remove(t);
		task_finish(t);
	}
}

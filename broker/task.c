/*
 * Work that is asked for twice is done once.  A task is known by the exact
 * text of its plan and code, and is remembered for a while after it ends,
 * since a problem's samples arrive together.
 */

#include <stdlib.h>
#include <string.h>

#include "broker.h"
#include "io.h"
#include "proofgate.h"

#define REMEMBERED_MAX MIB /* bytes; no one outcome may take an eighth */

static RB_HEAD(task_tree, task) tasks = RB_INITIALIZER(&tasks);
static struct task_queue finished = TAILQ_HEAD_INITIALIZER(finished);
static size_t remembered;

static int
compare(const struct task *a, const struct task *b)
{
	return memcmp(a->key, b->key, sizeof(a->key));
}

RB_PROTOTYPE(task_tree, task, tree, compare)
RB_GENERATE(task_tree, task, tree, compare)

static void
make_key(char key[HASH_SIZE], const struct plan *p)
{
	struct hash h;

	hash_init(&h);
	hash_field(&h, p->work.raw, p->work.len);
	hash_field(&h, p->code.raw, p->code.len);
	hash_field(&h, &p->self_stated, sizeof(p->self_stated));
	hash_end(&h, key);
}

/* Never 0, which is a worker that has seen no problem. */
static uint32_t
problem_hint(const struct json *problem)
{
	uint32_t hint = 0;
	size_t i;

	for (i = 0; i < problem->len; i++)
		hint = hint * 31 + (unsigned char)problem->raw[i];
	return hint | 1U << 31;
}

static void
task_free(struct task *t)
{
	RB_REMOVE(task_tree, &tasks, t);
	outcome_free(&t->outcome);
	free(t);
}

static void
task_new(const char key[HASH_SIZE], struct job *job)
{
	struct task *t;

	if ((t = calloc(1, sizeof(*t))) == NULL ||
	    (t->imports = imports_find(&job->plan)) == NULL) {
		free(t);
		stop(EXIT_MACHINE, "out of memory");
		job_abandon(job);
		return;
	}
	memcpy(t->key, key, sizeof(t->key));
	t->number = job->number;
	t->problem = problem_hint(&job->plan.problem);
	STAILQ_INIT(&t->jobs);
	STAILQ_INSERT_TAIL(&t->jobs, job, queue);
	RB_INSERT(task_tree, &tasks, t);
	pool_want();
	problem_submit(t);
}

void
task_submit(struct job *job)
{
	struct task *t, wanted;

	job->state = JOB_WAITING;
	if (run.stopping) {
		job_abandon(job);
		return;
	}
	make_key(wanted.key, &job->plan);
	if ((t = RB_FIND(task_tree, &tasks, &wanted)) == NULL) {
		task_new(wanted.key, job);
		return;
	}
	run.repeats++;
	if (STAILQ_EMPTY(&t->jobs))
		job_finish(job, &t->outcome, now_ms());
	else
		STAILQ_INSERT_TAIL(&t->jobs, job, queue);
}

static void
remember(struct task *t)
{
	TAILQ_INSERT_TAIL(&finished, t, queue);
	remembered += sizeof(*t) + outcome_size(&t->outcome);
	while (remembered > REMEMBERED_MAX) {
		t = TAILQ_FIRST(&finished);
		TAILQ_REMOVE(&finished, t, queue);
		remembered -= sizeof(*t) + outcome_size(&t->outcome);
		task_free(t);
	}
}

/*
 * Give its jobs the task's outcome.  Only what Lean decided is remembered:
 * anything else may go better next time.
 */
void
task_finish(struct task *t)
{
	const struct outcome *o = &t->outcome;
	struct job *job;

	while ((job = STAILQ_FIRST(&t->jobs)) != NULL) {
		STAILQ_REMOVE_HEAD(&t->jobs, queue);
		job_finish(job, o, t->assigned_at);
	}
	problem_leave(t);
	t->imports = NULL;
	if (o->imports == IMPORTS_LOADED &&
	    outcome_size(o) < REMEMBERED_MAX / 8 &&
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
	if ((t->losses += begun) < config.tries) {
		run.retries++;
		schedule_add(t);
		return;
	}
	buf_printf(
	    &text, "lost %lld times to faults; the last: %s", t->losses, why);
	outcome_make(&t->outcome, "infrastructure", "limit", buf_str(&text));
	buf_free(&text);
	task_finish(t);
	fault_job_ended(true);
}

/* Mark the job of this line, if it is one of the task's.  Are all marked? */
static bool
cancel_job(struct task *t, uint64_t number)
{
	struct job *job;
	bool all = !STAILQ_EMPTY(&t->jobs);

	STAILQ_FOREACH(job, &t->jobs, queue)
		all &= job->cancelled |= job->number == number;
	return all;
}

/* The work stops once none of the jobs that share it is wanted. */
void
task_cancel(uint64_t number)
{
	struct task *t;

	RB_FOREACH(t, task_tree, &tasks)
		if (cancel_job(t, number))
			break;
	if (t == NULL)
		return;
	if (!pool_recall(t) && !problem_recall(t))
		schedule_remove(t);
	outcome_make(
	    &t->outcome, "infrastructure", "limit", "the job was cancelled");
	task_finish(t);
}

void
task_abandon(struct task *t)
{
	struct job *job;

	while ((job = STAILQ_FIRST(&t->jobs)) != NULL) {
		STAILQ_REMOVE_HEAD(&t->jobs, queue);
		job_abandon(job);
	}
	problem_abandon(t);
	task_free(t);
}

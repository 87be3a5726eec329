/*
 * Which task a free worker gets.  Its forks have elaborated its last problem
 * and belong to one engine, so it prefers that problem, then a problem that
 * nobody else has begun, then that engine.  No preference reaches far past
 * the oldest task, and none leaves a worker idle.
 */

#include "broker.h"

#define BUCKETS 8192

/* By problem: the tasks that wait, and how many workers were last on it. */
static struct bucket {
	struct task_queue tasks;
	unsigned workers;
} buckets[BUCKETS];

static struct bucket *
bucket(uint32_t problem)
{
	struct bucket *b = &buckets[problem % BUCKETS];

	if (TAILQ_EMPTY(&b->tasks))
		TAILQ_INIT(&b->tasks);
	return b;
}

/* Queues stay in the order of the input, so a retry goes near the front. */
void
schedule_add(struct task *t)
{
	struct imports *s = t->imports;
	struct task *later = TAILQ_LAST(&s->queue, task_queue);

	if (later == NULL || later->number < t->number) {
		TAILQ_INSERT_TAIL(&s->queue, t, queue);
		TAILQ_INSERT_TAIL(&bucket(t->problem)->tasks, t, kin);
	} else {
		later = TAILQ_FIRST(&s->queue);
		while (later->number < t->number)
			later = TAILQ_NEXT(later, queue);
		TAILQ_INSERT_BEFORE(later, t, queue);
		TAILQ_INSERT_HEAD(&bucket(t->problem)->tasks, t, kin);
	}
	if (s->unbegun == NULL || t->number < s->unbegun->number)
		s->unbegun = t;
	imports_touch(s);
}

void
schedule_remove(struct task *t)
{
	if (t->imports->unbegun == t)
		t->imports->unbegun = TAILQ_NEXT(t, queue);
	TAILQ_REMOVE(&t->imports->queue, t, queue);
	TAILQ_REMOVE(&bucket(t->problem)->tasks, t, kin);
}

/* A worker goes from one problem to another; either may be 0, for none. */
void
schedule_move(uint32_t from, uint32_t to)
{
	bucket(from)->workers -= from != 0;
	bucket(to)->workers += to != 0;
}

static bool
runnable(const struct imports *s)
{
	return s != NULL && s->state == IMPORTS_READY && !s->yielding &&
	    !TAILQ_EMPTY(&s->queue);
}

static uint64_t
head(const struct imports *s)
{
	return TAILQ_FIRST(&s->queue)->number;
}

/* The import set of the oldest task that could run now, or NULL. */
struct imports *
schedule_oldest(void)
{
	struct imports *oldest = NULL, *s;

	TAILQ_FOREACH(s, &live_imports, live)
		if (runnable(s) && (oldest == NULL || head(s) < head(oldest)))
			oldest = s;
	return oldest;
}

static struct task *
same_problem(const struct imports *s, uint32_t problem, uint64_t horizon)
{
	struct task *t;

	TAILQ_FOREACH(t, &bucket(problem)->tasks, kin)
		if (t->number >= horizon)
			break;
		else if (t->problem == problem && t->imports == s)
			return t;
	return NULL;
}

static struct task *
fresh_problem(struct imports *s, uint64_t horizon)
{
	struct task *t;

	while ((t = s->unbegun) != NULL && t->number < horizon) {
		if (bucket(t->problem)->workers == 0)
			return t;
		s->unbegun = TAILQ_NEXT(t, queue);
	}
	return TAILQ_FIRST(&s->queue);
}

/* For a worker that was last on "own" and "problem"; NULL if none is as near.
 */
struct task *
schedule_pick(struct imports *own, uint32_t problem, enum affinity near)
{
	struct imports *oldest;
	uint64_t horizon;

	if ((oldest = schedule_oldest()) == NULL)
		return NULL;
	horizon = head(oldest) + (uint64_t)(64 + 8 * config.workers);
	if (near == ANY_TASK)
		return fresh_problem(oldest, horizon);
	if (!runnable(own) || head(own) >= horizon)
		return NULL;
	if (near == SAME_PROBLEM)
		return same_problem(own, problem, horizon);
	return fresh_problem(own, horizon);
}

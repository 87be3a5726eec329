/*
 * Which task a free worker gets.  Its forks have elaborated its last problem
 * and belong to one engine, so it prefers that problem, then a problem that
 * nobody else has begun, then that engine.  No preference reaches far past
 * the oldest task, and none leaves a worker idle.
 */

#include "broker.h"

#define BUCKETS 8192

/* Tasks queued, and workers last on it, by problem; collisions cost little. */
static unsigned queued[BUCKETS], held[BUCKETS];

/* Queues stay in the order of the input, so a retry goes near the front. */
void
schedule_add(struct task *t)
{
	struct task_queue *queue = &t->imports->queue;
	struct task *later = TAILQ_LAST(queue, task_queue);

	if (later == NULL || later->number < t->number)
		TAILQ_INSERT_TAIL(queue, t, queue);
	else {
		later = TAILQ_FIRST(queue);
		while (later->number < t->number)
			later = TAILQ_NEXT(later, queue);
		TAILQ_INSERT_BEFORE(later, t, queue);
	}
	queued[t->problem % BUCKETS]++;
	imports_touch(t->imports);
}

void
schedule_remove(struct task *t)
{
	TAILQ_REMOVE(&t->imports->queue, t, queue);
	queued[t->problem % BUCKETS]--;
}

/* A worker goes from one problem to another; either may be 0, for none. */
void
schedule_move(uint32_t from, uint32_t to)
{
	held[from % BUCKETS] -= from != 0;
	held[to % BUCKETS] += to != 0;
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

	if (queued[problem % BUCKETS] == 0)
		return NULL;
	for (t = TAILQ_FIRST(&s->queue); t != NULL && t->number < horizon;
	     t = TAILQ_NEXT(t, queue))
		if (t->problem == problem)
			return t;
	return NULL;
}

static struct task *
fresh_problem(const struct imports *s, uint64_t horizon)
{
	struct task *t;

	for (t = TAILQ_FIRST(&s->queue); t != NULL && t->number < horizon;
	     t = TAILQ_NEXT(t, queue))
		if (held[t->problem % BUCKETS] == 0)
			return t;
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

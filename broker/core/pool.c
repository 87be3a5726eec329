/*
 * Which task a free worker gets, of those of the client whose turn it is.  Its
 * forks have elaborated its last problem and belong to one engine, so it
 * prefers that problem, then a problem of that engine that nobody else has
 * begun.  No preference reaches far past the client's oldest task, and none
 * leaves a worker idle.  Only a want of memory does that; see floor.c.
 */

#include <stdlib.h>

#include "cli/diag.h"
#include "proc/loop.h"
#include "pool.h"

#define STARTS_AT_ONCE 8 /* before the rest of the loop gets a turn */

enum affinity {
	SAME_PROBLEM,
	SAME_ENGINE,
	ANY_TASK
};

static const struct config *config;
static struct worker *workers, *workers_end;
static bool some_free;

void
pool_init(const struct config *c)
{
	struct worker *w;

	config = c;
	floor_init(c);
	workers = need(calloc((size_t)c->workers, sizeof(*w)));
	workers_end = workers + c->workers;
	for (w = workers; w < workers_end; w++)
		*w = (struct worker){ .limits = &c->limits,
			.child = CHILD_NONE,
			.results.max =
			    (size_t)(2 * c->limits.messages + 1) * MIB };
}

/* The set's engines are about to go. */
void
pool_detach(struct import_set *s)
{
	struct worker *w;

	for (w = workers; w < workers_end; w++)
		if (w->set == s)
			worker_detach(w);
}

static struct task *
same_problem(const struct worker *w, const struct lane *lane, uint64_t horizon)
{
	struct task *t;

	TAILQ_FOREACH(t, &lane->tasks, link)
		if (t->number >= horizon)
			break;
		else if (t->problem == w->problem)
			return t;
	return NULL;
}

static bool
is_begun(uint32_t problem)
{
	const struct worker *w;

	for (w = workers; w < workers_end; w++)
		if (w->problem == problem)
			return true;
	return false;
}

static struct task *
fresh_problem(struct lane *lane, uint64_t horizon)
{
	struct task *t;

	while ((t = lane->unbegun) != NULL && t->number < horizon) {
		if (!is_begun(t->problem))
			return t;
		lane->unbegun = TAILQ_NEXT(t, link);
	}
	return TAILQ_FIRST(&lane->tasks);
}

/* NULL if no task is as near.  "due" has the client's oldest that could run. */
static struct task *
pick(const struct worker *w, struct lane *due, enum affinity near)
{
	uint64_t horizon =
	    waiting_oldest(due) + (uint64_t)(64 + 8 * config->workers);
	struct lane *own;

	if (near == ANY_TASK)
		return fresh_problem(due, horizon);
	if ((own = waiting_lane(due->account, w->set)) == NULL ||
	    own->set->yielding || waiting_oldest(own) >= horizon)
		return NULL;
	if (near == SAME_PROBLEM)
		return same_problem(w, own, horizon);
	return fresh_problem(own, horizon);
}

static bool
is_free(const struct worker *w, int64_t now)
{
	return w->task == NULL && w->child.lifeline != -1 &&
	    now >= w->rests_until;
}

/* The best matches are made first, while there is most to choose from. */
static void
dispatch(int64_t now)
{
	long long places = floor_places() - pool_busy();
	struct lane *due;
	enum affinity near;
	struct worker *w;
	struct task *t;

	for (near = SAME_PROBLEM; near <= ANY_TASK; near++)
		for (w = workers; w < workers_end; w++) {
			if (!is_free(w, now))
				continue;
			if (places <= 0 ||
			    (due = waiting_most_due(SET_READY)) == NULL)
				return;
			if ((t = pick(w, due, near)) != NULL) {
				worker_assign(w, t);
				places--;
			}
		}
}

/* End the forks of idle workers, but for one worker's if all are idle. */
static void
end_idle_forks(long long busy)
{
	struct worker *w;
	bool spare = busy == 0;

	for (w = workers; w < workers_end; w++) {
		if (w->task != NULL || w->set == NULL)
			continue;
		if (!spare)
			worker_detach(w);
		spare = false;
	}
}

/* It has the least work to lose; and so the oldest job is sure to finish. */
static struct worker *
last_to_begin(void)
{
	struct worker *last = NULL, *w;

	for (w = workers; w < workers_end; w++)
		if (w->task != NULL &&
		    (last == NULL || w->since >= last->since))
			last = w;
	return last;
}

static void
guard_floor(void)
{
	long long busy = pool_busy(), shortage;

	if (busy == 0 && waiting_most_due(SET_READY) == NULL)
		return;
	if ((shortage = floor_shortage(busy)) == 0)
		return;
	compiler_stop();
	end_idle_forks(busy);
	for (floor_yield(busy, shortage); busy > floor_places(); busy--)
		worker_recall(last_to_begin());
}

/* A run that the ledger can answer starts no worker. */
void
pool_step(void)
{
	int64_t now = now_ms();
	struct worker *w;
	int started = 0;

	if (stopping() || (config->ledger != NULL && !queue_was_used()))
		return;
	guard_floor();
	for (w = workers; w < workers_end; w++)
		if (w->child.lifeline == -1 && now >= w->rests_until &&
		    started++ < STARTS_AT_ONCE)
			worker_start(w);
	dispatch(now);
	some_free = false;
	for (w = workers; w < workers_end; w++) {
		worker_step(w);
		if (is_free(w, now))
			some_free = true;
		else if (w->task == NULL)
			loop_wake(w->rests_until);
	}
}

/* Would reading further perhaps find work for an idle worker? */
bool
pool_hungry(void)
{
	return some_free && imports_most_due(SET_READY) == NULL &&
	    imports_any_ready();
}

long long
pool_busy(void)
{
	const struct worker *w;
	long long busy = 0;

	for (w = workers; w < workers_end; w++)
		busy += w->task != NULL;
	return busy;
}

/* End every worker.  Their tasks are never finished. */
void
pool_stop(void)
{
	struct worker *w;

	for (w = workers; w < workers_end; w++)
		worker_dismiss(w);
}

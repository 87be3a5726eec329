/*
 * The tasks that wait for a worker, and whose turn it is.  The next worker goes
 * to the client that has the fewest, so clients share the pool's time, however
 * many or long their jobs.  Of equals, it goes to the one served longest ago.
 */

#include <sys/param.h>

#include <stdlib.h>

#include "proc/loop.h"
#include "queue.h"

static LIST_HEAD(, lane) lanes = LIST_HEAD_INITIALIZER(lanes);
static uint64_t turns;
static uint64_t highest; /* number of any task so far */

/* One of its tasks has begun or ended. */
void
account_served(struct account *a)
{
	a->served_at = ++turns;
}

/* A server's new client lines up behind those that are waiting already. */
void
account_open(struct account *a)
{
	account_served(a);
	a->serial = a->served_at;
}

uint64_t
waiting_oldest(const struct lane *lane)
{
	return TAILQ_FIRST(&lane->tasks)->number;
}

/* The lowest number that waits for this set, or for any if NULL; or 0. */
static uint64_t
oldest_of(const struct import_set *s)
{
	const struct lane *lane;
	const struct task *t;
	uint64_t oldest = 0;

	LIST_FOREACH(lane, &lanes, link)
		if ((s == NULL || lane->set == s) && !lane->account->paused &&
		    (t = TAILQ_FIRST(&lane->tasks)) != NULL &&
		    (oldest == 0 || t->number < oldest))
			oldest = t->number;
	return oldest;
}

void
account_pause(struct account *a, bool paused)
{
	struct lane *lane;

	if (a->paused == paused)
		return;
	a->paused = paused;
	LIST_FOREACH(lane, &lanes, link)
		if (lane->account == a)
			lane->set->oldest = oldest_of(lane->set);
	loop_wake(0);
}

/*
 * A client's tasks are numbered as they come, and import sets get engines in
 * the order of those numbers.  So a client that had no work starts from the
 * front of the others', and not from the back.
 */
uint64_t
waiting_number(struct account *a)
{
	if (a->waiting + a->running == 0 && (a->newest = oldest_of(NULL)) == 0)
		a->newest = highest;
	a->newest++;
	highest = MAX(highest, a->newest);
	return a->newest;
}

/* NULL if nothing of that client's waits for that set. */
struct lane *
waiting_lane(const struct account *a, const struct import_set *s)
{
	struct lane *lane;

	LIST_FOREACH(lane, &lanes, link)
		if (lane->account == a && lane->set == s)
			break;
	return lane;
}

static struct lane *
lane_new(const struct task *t)
{
	struct lane *lane = need(malloc(sizeof(*lane)));

	*lane = (struct lane){ .account = t->account, .set = t->set };
	TAILQ_INIT(&lane->tasks);
	LIST_INSERT_HEAD(&lanes, lane, link);
	return lane;
}

/* A retry goes near the front, so look from there unless it is the newest. */
void
waiting_add(struct task *t)
{
	struct lane *lane;
	struct task *later;

	if ((lane = waiting_lane(t->account, t->set)) == NULL)
		lane = lane_new(t);
	later = TAILQ_LAST(&lane->tasks, task_list);
	if (later == NULL || later->number < t->number)
		TAILQ_INSERT_TAIL(&lane->tasks, t, link);
	else {
		later = TAILQ_FIRST(&lane->tasks);
		while (later->number < t->number)
			later = TAILQ_NEXT(later, link);
		TAILQ_INSERT_BEFORE(later, t, link);
	}
	if (lane->unbegun == NULL || t->number < lane->unbegun->number)
		lane->unbegun = t;
	t->account->waiting++;
	t->set->waiting++;
	t->set->oldest = oldest_of(t->set);
	imports_touch(t->set);
}

void
waiting_remove(struct task *t)
{
	struct lane *lane = waiting_lane(t->account, t->set);

	if (lane->unbegun == t)
		lane->unbegun = TAILQ_NEXT(t, link);
	TAILQ_REMOVE(&lane->tasks, t, link);
	t->account->waiting--;
	t->set->waiting--;
	t->set->oldest = oldest_of(t->set);
	if (TAILQ_EMPTY(&lane->tasks)) {
		LIST_REMOVE(lane, link);
		free(lane);
	}
}

static bool
goes_before(const struct lane *a, const struct lane *b)
{
	if (a->account == b->account)
		return waiting_oldest(a) < waiting_oldest(b);
	if (a->account->running != b->account->running)
		return a->account->running < b->account->running;
	return a->account->served_at < b->account->served_at;
}

/* Of the lanes whose sets are in this state, the next to be served; or NULL. */
struct lane *
waiting_most_due(enum set_state state)
{
	struct lane *due = NULL, *lane;

	LIST_FOREACH(lane, &lanes, link)
		if (lane->set->state == state && !lane->set->yielding &&
		    !lane->account->paused &&
		    (due == NULL || goes_before(lane, due)))
			due = lane;
	return due;
}

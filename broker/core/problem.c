/*
 * A problem may take a whole budget to turn out invalid, and its samples come
 * by the dozen.  So one task tries a new problem while the others are held.
 * They go on as soon as it has been prepared; if it is invalid, they and any
 * that come later get the same outcome.  Each client finds that out for itself.
 */

#include <stdlib.h>
#include <string.h>

#include "base/io.h"
#include "queue.h"

struct problem {
	RB_ENTRY(problem) tree;
	TAILQ_ENTRY(problem) age;
	char key[HASH_SIZE];
	uint64_t client; /* the serial of its account */
	int64_t tried_at;
	struct cache *cache; /* NULL while it is being tried */
	struct task_list held;
	struct outcome outcome; /* if it is invalid */
};

/* Problems that have been tried, the least recently asked for first. */
struct cache {
	TAILQ_HEAD(, problem) problems;
	size_t bytes;
	size_t max;
};

/* Apart, so that a flood of valid ones does not push out the costly. */
static struct cache valid = { TAILQ_HEAD_INITIALIZER(valid.problems), 0, MIB };
static struct cache invalid = { TAILQ_HEAD_INITIALIZER(invalid.problems), 0,
	4 * MIB };
static RB_HEAD(problem_tree, problem) problems = RB_INITIALIZER(&problems);

static int
compare(const struct problem *a, const struct problem *b)
{
	if (a->client != b->client)
		return a->client < b->client ? -1 : 1;
	return strcmp(a->key, b->key);
}

RB_GENERATE_PRIVATE(problem_tree, problem, tree, compare)

static size_t
size_of(const struct problem *p)
{
	return sizeof(*p) + outcome_size(&p->outcome);
}

static void
problem_free(struct problem *p)
{
	RB_REMOVE(problem_tree, &problems, p);
	outcome_free(&p->outcome);
	free(p);
}

static void
forget(struct problem *p)
{
	TAILQ_REMOVE(&p->cache->problems, p, age);
	p->cache->bytes -= size_of(p);
	problem_free(p);
}

static void
remember(struct problem *p, struct cache *c)
{
	p->cache = c;
	p->tried_at = now_ms();
	TAILQ_INSERT_TAIL(&c->problems, p, age);
	c->bytes += size_of(p);
	while (c->bytes > c->max)
		forget(TAILQ_FIRST(&c->problems));
}

/*
 * A problem may have met its limit at a bad moment of the machine's, and a
 * server's client may stay for weeks.  So there it gets a new chance.
 */
static struct problem *
find(struct problem *wanted, const struct config *c)
{
	struct problem *p = RB_FIND(problem_tree, &problems, wanted);

	if (p == NULL || p->cache != &invalid || !c->keep_going ||
	    now_ms() < p->tried_at + c->engine_idle * 1000)
		return p;
	forget(p);
	return NULL;
}

/* Have a new task wait, or hold it; or return its invalid problem's outcome. */
const struct outcome *
problem_enter(struct task *t, const struct plan *plan)
{
	struct problem *p, wanted = { .client = t->account->serial };

	plan_hash_problem(plan, wanted.key);
	if ((p = find(&wanted, t->set->config)) == NULL) {
		t->trying = p = need(malloc(sizeof(*p)));
		*p = wanted;
		TAILQ_INIT(&p->held);
		RB_INSERT(problem_tree, &problems, p);
	} else if (p->cache == NULL) {
		t->held = p;
		TAILQ_INSERT_TAIL(&p->held, t, link);
		return NULL;
	} else {
		TAILQ_REMOVE(&p->cache->problems, p, age);
		TAILQ_INSERT_TAIL(&p->cache->problems, p, age);
		if (p->cache == &invalid)
			return &p->outcome;
	}
	waiting_add(t);
	return NULL;
}

static struct task *
let_go(struct task *t)
{
	TAILQ_REMOVE(&t->held->held, t, link);
	t->held = NULL;
	return t;
}

/* Release those that are held, last first: waiting_add() is quickest so. */
void
problem_is_valid(struct task *t)
{
	struct problem *p = t->trying;

	if (p == NULL)
		return;
	t->trying = NULL;
	while (!TAILQ_EMPTY(&p->held))
		waiting_add(let_go(TAILQ_LAST(&p->held, task_list)));
	remember(p, &valid);
}

static void
problem_is_invalid(
    struct problem *p, const struct outcome *o, struct task_list *alike)
{
	struct task *t;

	while (!TAILQ_EMPTY(&p->held)) {
		t = let_go(TAILQ_FIRST(&p->held));
		TAILQ_INSERT_TAIL(alike, t, link);
	}
	if (outcome_size(o) < invalid.max / 8) {
		outcome_copy(&p->outcome, o);
		remember(p, &invalid);
	} else
		problem_free(p);
}

/*
 * The task has its outcome.  If that is the problem's, the tasks that were held
 * move to "alike".  If it says nothing of the problem, the next one tries it.
 */
void
problem_leave(struct task *t, struct task_list *alike)
{
	struct problem *p = t->trying;
	struct task *next;

	if (t->held != NULL)
		let_go(t);
	if (p == NULL)
		return;
	if (t->outcome.verdict != VERDICT_ERROR && t->mark == MARK_LOADED)
		problem_is_valid(t);
	else if (t->outcome.lasting)
		problem_is_invalid(p, &t->outcome, alike);
	else if ((next = TAILQ_FIRST(&p->held)) != NULL) {
		next->trying = p;
		waiting_add(let_go(next));
	} else
		problem_free(p);
	t->trying = NULL;
}

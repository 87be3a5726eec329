/*
 * A problem may take a whole budget to turn out invalid, and its samples come
 * by the dozen.  So one task tries a new problem while the others wait.  They
 * go on as soon as it has been prepared; if it is invalid, they and any that
 * come later get the same outcome.
 */

#include <stdlib.h>
#include <string.h>

#include "broker.h"
#include "io.h"
#include "proofgate.h"

struct problem {
	RB_ENTRY(problem) tree;
	TAILQ_ENTRY(problem) age;
	char key[HASH_SIZE];
	struct shelf *shelf; /* NULL while it is being tried */
	struct task_queue waiting;
	struct outcome outcome; /* if it is invalid */
};

/* What is known, the least recently asked for first. */
struct shelf {
	TAILQ_HEAD(, problem) problems;
	size_t bytes;
	size_t max;
};

/* Apart, so that a flood of valid ones does not push out the costly. */
static struct shelf valid = { TAILQ_HEAD_INITIALIZER(valid.problems), 0, MIB };
static struct shelf invalid = { TAILQ_HEAD_INITIALIZER(invalid.problems), 0,
	4 * MIB };
static RB_HEAD(problem_tree, problem) problems = RB_INITIALIZER(&problems);

static int
compare(const struct problem *a, const struct problem *b)
{
	return memcmp(a->key, b->key, sizeof(a->key));
}

RB_PROTOTYPE(problem_tree, problem, tree, compare)
RB_GENERATE(problem_tree, problem, tree, compare)

/* All of a plan but what describes the candidate. */
static void
make_key(char key[HASH_SIZE], const struct job *job)
{
	static struct json_doc doc;
	const struct json *name, *work = &job->plan.work;
	const struct json *members = json_parse(&doc, work->raw, work->len, 0);
	struct hash h;

	hash_init(&h);
	if (members == NULL)
		hash_field(&h, work->raw, work->len);
	JSON_FOREACH_MEMBER(name, members) {
		if (json_streq(name, "steps") ||
		    json_streq(name, "runs_code") ||
		    json_streq(name, "meta_scan"))
			continue;
		hash_field(&h, name->raw, name->len);
		hash_field(&h, name[1].raw, name[1].len);
	}
	hash_end(&h, key);
}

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
shelve(struct problem *p, struct shelf *s)
{
	p->shelf = s;
	TAILQ_INSERT_TAIL(&s->problems, p, age);
	s->bytes += size_of(p);
	while (s->bytes > s->max) {
		p = TAILQ_FIRST(&s->problems);
		TAILQ_REMOVE(&s->problems, p, age);
		s->bytes -= size_of(p);
		problem_free(p);
	}
}

static void
answer(struct task *t, const struct outcome *o)
{
	if (outcome_copy(&t->outcome, o) == -1)
		stop(EXIT_MACHINE, "out of memory");
	t->assigned_at = now_ms();
	task_finish(t);
}

/* Stop holding the task back, if it is held. */
bool
problem_recall(struct task *t)
{
	if (t->held == NULL)
		return false;
	TAILQ_REMOVE(&t->held->waiting, t, queue);
	t->held = NULL;
	return true;
}

static struct task *
next_waiting(struct problem *p)
{
	struct task *t = TAILQ_FIRST(&p->waiting);

	if (t != NULL)
		problem_recall(t);
	return t;
}

/* Schedule a new task, hold it back, or finish it at once. */
void
problem_submit(struct task *t)
{
	struct problem *p, wanted = { 0 };

	make_key(wanted.key, STAILQ_FIRST(&t->jobs));
	if ((p = RB_FIND(problem_tree, &problems, &wanted)) == NULL) {
		if ((t->trying = p = malloc(sizeof(*p))) != NULL) {
			*p = wanted;
			TAILQ_INIT(&p->waiting);
			RB_INSERT(problem_tree, &problems, p);
		}
		schedule_add(t);
	} else if (p->shelf == NULL) {
		t->held = p;
		TAILQ_INSERT_TAIL(&p->waiting, t, queue);
	} else {
		TAILQ_REMOVE(&p->shelf->problems, p, age);
		TAILQ_INSERT_TAIL(&p->shelf->problems, p, age);
		if (p->shelf == &valid)
			schedule_add(t);
		else
			answer(t, &p->outcome);
	}
}

/* Release those that wait, last first: schedule_add() is quickest that way. */
void
problem_valid(struct task *t)
{
	struct problem *p = t->trying;

	if (p == NULL)
		return;
	t->trying = NULL;
	while ((t = TAILQ_LAST(&p->waiting, task_queue)) != NULL) {
		problem_recall(t);
		schedule_add(t);
	}
	shelve(p, &valid);
}

static void
problem_invalid(struct problem *p, const struct outcome *o)
{
	struct task *t;

	while ((t = next_waiting(p)) != NULL)
		answer(t, o);
	if (outcome_size(o) < invalid.max / 8 &&
	    outcome_copy(&p->outcome, o) == 0)
		shelve(p, &invalid);
	else
		problem_free(p);
}

/*
 * The task has its outcome.  If that says nothing of the problem, the next
 * sample tries it.
 */
void
problem_leave(struct task *t)
{
	struct problem *p = t->trying;
	struct task *next;

	if (p == NULL)
		return;
	if (t->outcome.verdict != VERDICT_ERROR &&
	    t->outcome.imports == IMPORTS_LOADED)
		problem_valid(t);
	else if (t->outcome.lasting)
		problem_invalid(p, &t->outcome);
	else if ((next = next_waiting(p)) != NULL) {
		next->trying = p;
		schedule_add(next);
	} else
		problem_free(p);
	t->trying = NULL;
}

/* The run is stopping, for the tasks that wait for this one too. */
void
problem_abandon(struct task *t)
{
	struct problem *p = t->trying;

	if (p == NULL)
		return;
	while ((t = next_waiting(p)) != NULL)
		task_abandon(t);
	problem_free(p);
}

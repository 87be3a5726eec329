/*
 * The layer above the engines.  Requests for the same work share a task, which
 * waits with its import set until the pool gives it to a worker.
 */

#ifndef QUEUE_H
#define QUEUE_H

#include <bsd/sys/tree.h>

#include "format/framed.h"
#include "engines.h"

/* A wish to have a plan judged.  Its owner fills in the first two members. */
struct request {
	struct buf line; /* the plan, with its newline */
	void (*done)(struct request *, const struct task *);
	STAILQ_ENTRY(request) link;
	struct task *task;
	bool repeats; /* another request */
	bool cancelled;
};

struct task {
	RB_ENTRY(task) tree;
	TAILQ_ENTRY(task) link; /* with its set, its problem, or the finished */
	char key[HASH_SIZE];
	STAILQ_HEAD(, request) requests; /* empty once it is finished */
	size_t wanted;			 /* by so many of those */
	uint64_t number;		 /* in the order of arrival, from 1 */
	struct import_set *set;
	bool self_stated;
	uint32_t problem; /* a hint, never 0: two problems may share one */
	struct problem *trying; /* its other samples wait for this one */
	struct problem *held;	/* it waits while another sample tries this */
	bool running;
	int64_t began;
	long long losses;
	struct outcome outcome;
	enum mark mark;
};

/* task.c */
void queue_submit(struct request *, const struct plan *);
void queue_cancel(struct request *);
bool queue_was_used(void);
uint64_t queue_retries(void);
void queue_step(void);
void task_finish(struct task *);
void task_lose(struct task *, const char *, bool);
void task_give_up(struct task *);

/* problem.c */
const struct outcome *problem_enter(struct task *, const struct plan *);
void problem_is_valid(struct task *);
void problem_leave(struct task *, struct task_list *);

/* waiting.c */
void waiting_add(struct task *);
void waiting_remove(struct task *);

#endif

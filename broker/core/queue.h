/*
 * The layer above the engines.  Requests for the same work share a task, which
 * waits in a lane until the pool gives it to a worker.  Clients share no task,
 * and so none waits in another's queue or gets a result of another's limits.
 */

#ifndef QUEUE_H
#define QUEUE_H

#include <bsd/sys/tree.h>

#include "format/framed.h"
#include "engines.h"

TAILQ_HEAD(task_list, task);

/* A client, as the queue knows it.  It must outlive its requests. */
struct account {
	uint64_t serial;    /* never used again; 0 where there is one client */
	struct buf terms;   /* its limits in JSON; empty for the pool's own */
	uint64_t newest;    /* the number of its last task */
	uint64_t served_at; /* in turns; see waiting.c */
	size_t waiting, running;
	bool paused; /* its tasks wait on, and are in nobody's way */
};

/* The tasks of one client that wait for one import set; never none. */
struct lane {
	LIST_ENTRY(lane) link;
	struct account *account;
	struct import_set *set;
	struct task_list tasks; /* the oldest first */
	struct task
	    *unbegun; /* all before it are of problems that were begun */
};

/* A wish to have a plan judged.  Its owner fills in the first three members. */
struct request {
	struct buf line; /* the plan, with its newline */
	void (*done)(struct request *, const struct task *);
	struct account *account;
	STAILQ_ENTRY(request) link;
	struct task *task;
	bool repeats; /* another request */
	bool cancelled;
};

struct task {
	RB_ENTRY(task) tree;
	TAILQ_ENTRY(task)
	link; /* with its lane, its problem, or the finished */
	char key[HASH_SIZE];
	STAILQ_HEAD(, request) requests; /* empty once it is finished */
	size_t wanted;			 /* by so many of those */
	uint64_t number;		 /* from waiting_number() */
	struct account *account;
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
void account_open(struct account *);
void account_served(struct account *);
void account_pause(struct account *, bool);
uint64_t waiting_number(struct account *);
void waiting_add(struct task *);
void waiting_remove(struct task *);
struct lane *waiting_lane(const struct account *, const struct import_set *);
uint64_t waiting_oldest(const struct lane *);
struct lane *waiting_most_due(enum set_state);

#endif

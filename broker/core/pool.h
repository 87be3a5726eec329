/* The layer above the queue: the workers, and which of them gets which task. */

#ifndef POOL_H
#define POOL_H

#include "base/io.h"
#include "queue.h"

struct worker {
	const struct limits *limits;
	struct child child;
	struct lines results;
	struct import_set *set; /* that it is attached to, or NULL */
	uint32_t problem;	/* of its last task there, or 0 */
	uint64_t client;	/* the serial of its last task's account */
	struct task *task;
	size_t sent;	    /* of the task's line */
	long long failures; /* in a row */
	int64_t since;	    /* it started, or was given its task */
	int64_t rests_until;
	struct countdown backstop; /* for its task */
};

/* floor.c */
void floor_init(const struct config *);
long long floor_places(void);
void floor_return_place(void);
long long floor_shortage(long long);
void floor_yield(long long, long long);

/* pool.c */
void pool_init(const struct config *);
void pool_detach(struct import_set *);
void pool_step(void);
bool pool_hungry(void);
long long pool_busy(void);
void pool_stop(void);

/* worker.c */
void worker_start(struct worker *);
void worker_assign(struct worker *, struct task *);
void worker_detach(struct worker *);
void worker_recall(struct worker *);
void worker_step(struct worker *);
void worker_dismiss(struct worker *);

#endif

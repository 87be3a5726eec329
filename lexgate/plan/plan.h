/* What gate.c calls to make the code, and to write a plan or a refusal. */

#ifndef PLAN_H
#define PLAN_H

#include "../policy/review.h"
#include "gate.h"

/* join.c */
void join(const struct problem *, const char *, size_t, struct buf *);
void join_nothing(const struct problem *, struct buf *);

/* steps.c */
bool put_plan(struct buf *, const struct review *, const struct task_options *,
    const struct buf *);

/* refusal.c */
void put_findings(struct buf *, const struct review *, const char *);

#endif

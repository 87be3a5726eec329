/* Private memory, in KiB. */

#ifndef MEMORY_H
#define MEMORY_H

#include <sys/types.h>

#include <stdbool.h>
#include <stdint.h>

#include "base/countdown.h"

enum sight {
	SIGHT_SEEN,
	SIGHT_GONE,  /* it has no memory any more */
	SIGHT_MISSED /* it may have; try again soon */
};

struct reading {
	pid_t thread;	 /* a living one, to read more through */
	int64_t threads; /* how many there are */
	int64_t tables;	 /* page tables */
	int64_t bound;	 /* no less than its private memory */
};

/* What is remembered between readings.  All zeroes is a new one. */
struct gauge {
	int64_t excess;		   /* of the bound over the exact figure */
	int64_t good_until;	   /* ... which holds for a while */
	bool missed;		   /* the last reading did */
	struct countdown patience; /* with an unbroken run of misses */
};

typedef int64_t exact_fn(void *);

enum sight memory_read(pid_t, struct reading *);
int64_t memory_exact(const struct reading *, bool);
int64_t memory_anonymous(int);
int64_t gauge_used(struct gauge *, int64_t, int64_t, exact_fn *, void *);
bool gauge_blind(struct gauge *, bool);
int64_t gauge_pace(int64_t);

#endif

/* A machine, and the jobs in its hands. */

#ifndef SERVE_H
#define SERVE_H

#include <bsd/sys/queue.h>

#include "child.h"
#include "feed.h"

enum stage {
	UNCLAIMED, /* too large for the queue, or delivered before */
	CLAIMING,  /* the submitter is being asked for it */
	RUNNING,
	CANCELLED, /* its run has gone, and broker has been told to stop */
	DOUBTED,   /* broker blames this machine, and may be about to stop */
	REPORTING  /* the verdict is being stored, a piece at a time */
};

/* A job that the queue has given to this machine. */
struct assignment {
	TAILQ_ENTRY(assignment) link;
	enum stage stage;
	int64_t run;
	int64_t job;
	int64_t ticket;	 /* of this attempt; plus an offset, of one exchange */
	int64_t line;	 /* of broker's input */
	int64_t due;	 /* when the stage times out */
	int64_t renewed; /* when JetStream last heard of it */
	bool suspect;	 /* machines have died with it */
	char imports;	 /* broker's mark on the verdict */
	struct buf text; /* the plan, and later the verdict */
	size_t stored;
	char receipt[SUBJECT_SIZE];
};

struct machine {
	struct bus bus;
	struct feed jobs;
	struct child broker;
	struct buf greeting; /* broker's: workers, jail, pin and limits */
	size_t workers;	     /* 0 until it has come */
	int64_t now;
	bool leaving;

	TAILQ_HEAD(, assignment) assignments;
	uint64_t verdicts[VERDICT_INVALID]; /* since it started */
	size_t finished;		    /* in this beat */
	int64_t stuck_since; /* when storing verdicts began to fail, or 0 */
	char trouble[256];   /* ... and why */
	struct json_doc doc;
};

/* assignment.c */
void assignment_take(struct machine *, const struct letter *);
void assignment_granted(struct machine *, const struct letter *);
int assignment_judged(struct machine *, const char *, size_t);
void assignment_stored(struct machine *, const struct letter *);
void assignments_tend(struct machine *, bool);
void assignments_return(struct machine *);
size_t assignments_unjudged(const struct machine *);

/* runs.c */
void run_heard(int64_t, bool, int64_t);
bool run_over(int64_t, int64_t);
bool run_abandoned(int64_t, const struct machine *);

#endif

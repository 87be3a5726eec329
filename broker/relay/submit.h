/* A run: the jobs of one submitter, and the machines that it knows of. */

#ifndef SUBMIT_H
#define SUBMIT_H

#include <bsd/sys/queue.h>
#include <bsd/sys/tree.h>

#include "base/outbox.h"
#include "feed.h"

/* A verdict that is arriving in pieces.  Two machines may both send one. */
struct draft {
	SLIST_ENTRY(draft) link;
	int64_t ticket;
	struct buf text;
};

/* A job, from its line of input to its verdict. */
struct submission {
	TAILQ_ENTRY(submission) link;
	RB_ENTRY(submission) node;
	int64_t number;	 /* its line in the input */
	struct buf text; /* the plan, and once it is settled the verdict */
	bool settled;
	bool judgeable; /* the gate let it through */
	SLIST_HEAD(, draft) drafts;

	int64_t sequence; /* in the stream; 0 until it is stored */
	int64_t stored;	  /* when that was */
	int64_t due;	  /* when to send it again, or 0 */
	int64_t holder;	  /* the machine last known to have it, or 0 */
	int64_t held;	  /* when that was */
	int losses;	  /* by the queue */
	int deaths;	  /* of machines that had it */
	int breakdowns;	  /* of brokers that had it */
};

enum presence {
	PRESENT,
	LEFT,
	BROKEN,
	DEAD
};

struct run {
	struct bus bus;
	struct feed jobs;
	struct feed verdicts;
	char pin[HASH_SIZE]; /* empty until it is chosen */
	size_t workers;	     /* that have it */
	int64_t now;

	TAILQ_HEAD(, submission) window; /* in the order of the input */
	RB_HEAD(by_number, submission)
	open; /* those of them that are unsettled */
	size_t unsettled;
	size_t bytes;	      /* of text in the window */
	struct outbox output; /* verdicts to be written */
	struct json_doc doc;

	int64_t stuck_since; /* when storing jobs began to fail, or 0 */
	char trouble[256];   /* ... and why */
	int64_t progress;    /* when the last verdict came */
	bool any_error;
	bool imports_loaded;
	bool imports_failed;
};

/* window.c */
bool window_has_room(const struct run *);
void window_add(struct run *, int64_t, const char *, size_t);
struct submission *window_find(struct run *, int64_t);
void window_stored(struct run *, const struct letter *);
void window_tend(struct run *, bool);
void window_settle(struct run *, struct submission *, struct buf);

/* collect.c */
void collect_own(struct run *, struct submission *, const char *, const char *,
    const char *, const struct json *);
void collect_gaps(struct run *);
void collect_piece(struct run *, const struct letter *);

/* claim.c */
void claim_answer(struct run *, const struct letter *);

/* withdraw.c */
void withdraw(struct run *);

/* roster.c */
void roster_call(struct run *, bool);
void roster_here(struct run *, const struct letter *);
void roster_left(struct run *, const struct letter *);
void roster_tend(struct run *);
enum presence roster_presence(const struct run *, int64_t);
const char *roster_trouble(const struct run *);

#endif

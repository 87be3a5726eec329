/*
 * Jobs in, verdicts out.  A batch is one input for lexgate, and has a lexgate
 * to itself: so it is read just as a file would be, and no client's text can
 * run on into another's.  The plans of all batches go to one broker.
 */

#ifndef VERIFIER_H
#define VERIFIER_H

#include <bsd/sys/queue.h>

#include "format/verdict.h"
#include "child.h"

/* What a batch has in hand. */
struct account {
	int64_t serial; /* never used again */
	size_t running; /* jobs that broker has */
	size_t bytes;	/* of verdicts that have not been taken */
};

struct job {
	TAILQ_ENTRY(job) running;
	STAILQ_ENTRY(job) link;
	struct account *account;
	int64_t number;	    /* of its line in broker's input; 0 once answered */
	struct buf id;	    /* its own, while relay knows it by that number */
	struct buf verdict; /* with no newline */
	enum verdict_kind kind;
};

enum batch_state {
	BATCH_WAITING, /* for a lexgate */
	BATCH_GATING,
	BATCH_GATED,
	BATCH_UNREADABLE, /* lexgate refused the input as a whole */
	BATCH_BROKEN	  /* the verifier failed */
};

struct batch {
	TAILQ_ENTRY(batch) link;
	enum batch_state state;
	enum program program;
	struct child gate;
	int show;		 /* SHOW_CODE and SHOW_FILE */
	STAILQ_HEAD(, job) jobs; /* in the order of the input */
	struct account account;
	struct buf why; /* it is unreadable or broken */
	int status;	/* of its lexgate */
};

/* broker.c */
int broker_start(bool);
void broker_watch(void);
bool broker_has_room(void);
size_t broker_share(void);
size_t broker_running(void);
void broker_send(struct job *, const char *, size_t, int);
void broker_cancel(struct job *);
int broker_read(void);
bool broker_take_doubt(void);
int broker_end(void);

/* batch.c */
struct batch *batch_start(struct buf *, enum program, int);
const struct job *batch_peek(const struct batch *);
void batch_drop(struct batch *);
bool batch_is_done(const struct batch *);
bool batch_has_failed(const struct batch *);
size_t batch_size(const struct batch *);
void batch_free(struct batch *);
void batches_feed(const struct batch *, bool);
void batches_watch(void);
void batches_break(const char *);

/* verifier.c */
enum health {
	HEALTH_DOWN,	 /* broker has failed, and will be started again */
	HEALTH_STARTING, /* batches wait until it has judged a canary */
	HEALTH_UP
};

void verifier_init(const struct options *);
void verifier_read(void);
void verifier_feed(bool);
void verifier_watch(void);
enum health verifier_health(void);
uint64_t verifier_failures(void);

#endif

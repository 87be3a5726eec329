/* The worker takes one plan at a time through a prover and a judge. */

#ifndef WORKER_H
#define WORKER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"
#include "base/json.h"
#include "format/limits.h"
#include "format/verdict.h"
#include "proc/watch.h"

#define NONCE_SIZE 33	  /* 128 bits in hexadecimal, and a NUL */
#define PATIENCE_MS 60000 /* for steps that should be instant */
#define TAIL_MAX 2048	  /* bytes kept of what a process wrote last */

/* What became of a request.  No job can cause KILLED or a later value. */
enum fate {
	FINE,
	OVER_CPU,
	OVER_WALL,
	OVER_MEMORY,
	OVER_THREADS,
	OVER_OUTPUT,
	DIED,
	BAD_REPLY,
	KILLED,	   /* by a signal that it cannot have sent or earned */
	NEGLECTED, /* its time ran out while the worker was stopped */
	NO_FORK,
	NO_ENGINE
};

struct reply {
	struct buf text;
	size_t scanned; /* no newline lies before this */
	bool whole;
	struct json_doc doc;
	const struct json *root;
};

/* Who wrote some messages, and how much of them may be passed on. */
struct speaker {
	const char *source;
	size_t max;
	bool withheld;
};

/* A place for a prover or a judge, and the process that now fills it. */
struct fork {
	const char *role;
	int control;	   /* to the engine, or -1 */
	int watch;	   /* to its supervisor */
	int patience_ms;   /* with the engine, which may be learning */
	struct buf lesson; /* for the engine, once the job is over */

	bool alive;
	bool used;    /* it has been given something of a candidate's */
	bool indexed; /* it may hold an index that a search tactic built */
	int talk;
	int output;
	int status;
	int channel;
	long long requests;
	uint64_t start_ms;  /* CPU time that it took to start */
	struct buf problem; /* the last that it prepared, as "env" */
	long long env;
	uint64_t debt_ms; /* of a candidate that may have built an index */
	struct buf code;  /* the last candidate, if there is a debt */

	/* Of the last request; these outlive the process. */
	struct reply reply;
	struct watch_report usage;
	struct buf tail; /* of its output */
	int exit;	 /* as from wait(2), or -1 */
	int error;	 /* why there was no fork, or 0 */
};

struct worker {
	struct limits most;	     /* from the command line */
	struct limits limits;	     /* the same, or a client's lower ones */
	char terms[TERMS_MAX];	     /* the order that lowered them */
	struct watch_request budget; /* of a problem */
	struct watch_request share;  /* of the job in hand, which may be less */
	struct watch_request start;  /* of a fork, up to its greeting */
	struct fork prover;
	struct fork judge;
	struct buf request;
	bool in_canary;	    /* the job in hand is our own */
	bool canary_passed; /* with these engines */
	bool new_problem;   /* one has been prepared, and not announced */
	bool lost_engine;   /* ever; an index may have been too much for it */
	void (*announce)(void);
};

/* One job on its way through a worker. */
struct trial {
	struct worker *w;
	const struct plan *plan;
	struct outcome *result;
	bool plain;	    /* the prover runs its own kernel checks */
	bool report;	    /* one is being made */
	bool deferred;	    /* it left them to the judge */
	bool in_debt;	    /* it is charged for an earlier job's index */
	bool may_borrow;    /* the judge may take the problem from the prover */
	bool unsure;	    /* it did, and will not refuse a proof on that */
	bool judged;	    /* a certificate has reached the judge */
	struct fork *at;    /* who was asked last */
	bool about_problem; /* ... and about nothing of the candidate's */
};

/* blame.c */
bool fate_is_limit(enum fate);
bool fate_is_fault(enum fate);
void blame(const struct trial *, enum fate);

/* fork.c */
enum fate fork_start(struct fork *, const struct watch_request *);
enum fate fork_ask(struct fork *, const struct buf *,
    const struct watch_request *, size_t, size_t);
bool fork_quiet(const struct fork *);
void fork_teach(struct fork *);
void fork_end(struct fork *);

/* index.c */
bool index_named(const struct buf *);
bool index_suspected(const struct buf *, uint64_t, uint64_t);
bool index_allows(const struct fork *, const struct json *);

/* job.c */
struct watch_request job_budget(const struct limits *);
void job_run(struct worker *, const struct plan *, struct outcome *);

/* reply.c */
void reply_reset(struct reply *);
enum fate reply_frame(struct reply *, size_t);
enum fate reply_open(struct reply *, const char *);
enum fate reply_prepared(
    const struct json *, const struct speaker *, struct outcome *, long long *);
enum fate reply_proved(const struct json *, const struct speaker *, size_t,
    struct outcome *, const struct json **);
enum fate reply_reported(const struct json *, const struct speaker *,
    struct outcome *, const struct json **);
enum fate reply_judged(
    const struct json *, const struct speaker *, struct outcome *);

/* talk.c */
enum fate talk_prepare(const struct trial *, struct fork *);
enum fate talk_prove(const struct trial *, const struct json **);
enum fate talk_judge(struct trial *, const struct json *, bool);

#endif

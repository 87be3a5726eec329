/* The worker takes one plan at a time through a prover and a judge. */

#ifndef WORKER_H
#define WORKER_H

#include <stdbool.h>
#include <stdint.h>

#include "buf.h"
#include "json.h"
#include "verdict.h"
#include "watch.h"

#define NONCE_SIZE 33	  /* 128 bits in hexadecimal, and a NUL */
#define PATIENCE_MS 60000 /* with what a sound verifier does at once */
#define TAIL_MAX 2048	  /* bytes kept of what a process wrote last */

/* What became of a request.  Those from KILLED on are never a job's doing. */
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
	NO_MEMORY, /* in the worker */
	NO_FORK,
	NO_ENGINE
};

struct limits {
	struct watch_request budget;
	struct watch_request start; /* of a fork, up to its greeting */
	size_t messages;
	size_t certificate;
	uint64_t requests;
	uint64_t growth_kib;
};

/* Its values point into the line that it was read from. */
struct plan {
	const struct json *code;
	const struct json *imports;
	const struct json *header;
	const struct json *statement;
	const struct json *steps;
	bool secret;
	bool has_hole;
	bool runs_code;
	bool meta_scan;
	bool canary; /* the text is ours */
};

/* The arrays are kept as JSON, without their brackets. */
struct result {
	enum verdict verdict;
	struct buf reasons;
	struct buf messages;
	struct buf axioms;
	const char *fault;
	bool lasting; /* every candidate for this problem would get the same */
	int64_t prove_ms;
	int64_t judge_ms;
	uint64_t cpu_ms;
};

struct reply {
	struct buf text;
	size_t scanned; /* no newline lies before this */
	bool whole;
	struct json_doc doc;
	const struct json *root;
};

/* Who wrote some messages, and how much of them may be passed on. */
struct voice {
	const char *source;
	size_t max;
	bool withheld;
};

/* A place for a prover or a judge, and the process that now fills it. */
struct fork {
	const char *role;
	int control; /* to the engine, or -1 */
	int watch;   /* to its supervisor */

	bool alive;
	bool used;    /* it has been given something of a candidate's */
	bool indexed; /* it may hold an index that a search tactic built */
	int talk;
	int output;
	int status;
	int channel;
	uint64_t requests;
	uint64_t start_ms;  /* CPU time that it took to start */
	struct buf problem; /* the last that it prepared, as "env" */
	long long env;

	/* Of the last request; these outlive the process. */
	struct reply reply;
	struct watch_report usage;
	struct buf tail; /* of its output */
	int exit;	 /* as from wait(2), or -1 */
	int error;	 /* why there was no fork, or 0 */
};

struct worker {
	struct limits limits;
	bool all_errors;
	struct fork prover;
	struct fork judge;
	struct buf request;
	bool canary_passed; /* with these engines */
	bool new_problem;   /* one has been prepared, and not announced */
	void (*announce)(void);
};

/* fork.c */
enum fate fork_start(struct fork *, const struct limits *);
enum fate fork_ask(struct fork *, const struct buf *,
    const struct watch_request *, size_t, size_t);
bool fork_quiet(const struct fork *);
void fork_end(struct fork *);

/* index.c */
bool index_suspected(const struct buf *, uint64_t, uint64_t);

/* job.c */
void job_run(struct worker *, const struct plan *, struct result *);

/* plan.c */
const char *plan_read(struct plan *, struct json_doc *, const char *, size_t);
int plan_canary(struct plan *, struct json_doc *, struct buf *,
    const struct json *, const char *);

/* reply.c */
void reply_reset(struct reply *);
enum fate reply_frame(struct reply *, size_t);
enum fate reply_open(struct reply *, const char *);
enum fate reply_prepared(
    const struct json *, const struct voice *, struct result *, long long *);
enum fate reply_proved(const struct json *, const struct voice *, size_t,
    struct result *, const struct json **);
enum fate reply_judged(
    const struct json *, const struct voice *, struct result *);

/* result.c */
void result_clear(struct result *);
void result_settle(struct result *, const char *);
void result_say(struct result *, const char *, const char *, size_t);
enum fate result_quote(
    struct result *, const struct json *, const struct voice *);
void result_put(struct buf *, const struct result *);
void result_free(struct result *);

/* talk.c */
enum fate talk_prepare(
    struct worker *, struct fork *, const struct plan *, struct result *);
enum fate talk_prove(struct worker *, const struct plan *, bool,
    struct result *, const struct json **);
enum fate talk_judge(struct worker *, const struct plan *, const struct json *,
    bool, struct result *);

#endif

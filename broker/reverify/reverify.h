/* Judging a ledger's jobs again.  See reverify(1). */

#ifndef REVERIFY_H
#define REVERIFY_H

#include <sys/types.h>

#include <stdbool.h>
#include <stdint.h>

#include "base/io.h"
#include "cli/diag.h"
#include "format/pin.h"
#include "format/verdict.h"

struct options {
	const char *ledger;
	const char *policy;  /* NULL for the recorded one */
	const char *project; /* the same */
	int64_t deadline;    /* by now_ms(), or NEVER */
	long long sample;    /* or 0 */
	bool lean_options;   /* some are given, in place of the recorded ones */
	struct list broker;  /* options to pass on */
};

/* The jobs that one lexgate and one broker can judge together. */
struct group {
	const char *policy;
	const char *project; /* "" for none */
	const char *options; /* Lean's, as the ledger spells them */
	bool self_stated;
	bool broken;
	struct buf settings; /* today's, as broker prints them */
	const char *pin;     /* their hash */
};

/* One job that is due in one group. */
struct check {
	int64_t job;
	int64_t last;	 /* the verdict to compare with */
	int64_t checked; /* lower is longer ago */
	size_t group;
	bool accepted;	/* when it was last decided */
	bool other_pin; /* than today's */
	bool taken;
};

/* The conversation with libexec/ledger. */
struct store {
	int to;
	int from;
	pid_t pid;
	struct buf request;
	struct lines replies;
	struct json_doc doc;
	size_t unanswered;
	int status; /* sticky: after a failure nothing more is asked */
};

/* In the order of the report. */
enum flip_kind {
	FLIP_LOST,
	FLIP_PROBLEM,
	FLIP_UNDECIDED,
	FLIP_GAINED,
	FLIP_OTHER,
	FLIP_KINDS
};

struct flip {
	enum flip_kind kind;
	bool accepted;
	size_t order;
	char *problem; /* its name, for FLIP_PROBLEM */
	char *text;
};

/* One run of this program. */
struct review {
	struct options opt;
	struct store store;
	struct buf groups; /* of struct group */
	struct buf checks; /* of struct check */
	struct buf flips;  /* of struct flip */
	size_t judged;
	bool over; /* the time is up, or we were told to stop */
};

/* batch.c */
void batch_run(struct review *, struct check **, size_t);

/* options.c */
void options_parse(struct options *, int, char *[]);

/* queue.c */
void queue_build(struct review *);
void queue_drain(struct review *);

/* report.c */
bool flip_note(struct review *, const struct check *, const struct verdict *,
    const struct verdict *);
int report_write(struct review *);

/* programs.c */
bool wait_a_while(struct review *, int64_t);
int run_lexgate(struct review *, struct group *, int, int);
int run_broker(struct review *, struct group *, const char *, int, int);

/* store.c */
void store_start(struct store *, const char *);
struct buf *store_request(struct store *, const char *);
void store_send(struct store *);
const struct json *store_reply(struct store *);
const struct json *store_ask(struct store *);
void store_end(struct store *);

#endif

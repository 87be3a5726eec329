/* Judging a ledger's jobs again.  See reverify(1). */

#ifndef REVERIFY_H
#define REVERIFY_H

#include <sys/types.h>

#include <stdbool.h>
#include <stdint.h>

#include "buf.h"
#include "io.h"
#include "json.h"

#define ARGS_MAX 128

struct options {
	const char *ledger;
	const char *policy;  /* NULL for the recorded one */
	const char *project; /* the same */
	int64_t deadline;    /* by now_ms(), or 0 */
	size_t sample;
	bool verbose;
	bool lean_options; /* some are given, in place of the recorded ones */
	const char *broker[ARGS_MAX]; /* options to pass on */
	size_t broker_count;
};

/* The jobs that one lexgate and one broker can judge together. */
struct lane {
	char *policy;
	char *project;	       /* "" for none */
	char *options;	       /* Lean's, as the ledger spells them */
	char *words[ARGS_MAX]; /* the same for broker, up to a NULL */
	bool self_stated;
	bool broken;
	struct buf settings; /* today's, as broker prints them */
	struct buf pin;	     /* their hash */
};

/* One job that is due in one lane. */
struct check {
	int64_t job;
	int64_t last;	 /* the verdict to compare with */
	int64_t checked; /* lower is longer ago */
	size_t lane;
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

struct run {
	struct options opt;
	struct store store;
	struct buf lanes;  /* of struct lane */
	struct buf checks; /* of struct check */
	struct buf flips;  /* of struct flip */
	size_t judged;
	int status; /* of the first failure */
	bool over;  /* the time is up, or we were told to stop */
	int signal; /* that told us */
};

#define ITEMS(b, type) ((type *)(b).data)
#define COUNT(b, type) ((b).len / sizeof(type))

/* batch.c */
void batch_run(struct run *, struct check **, size_t);

/* options.c */
int options_parse(struct options *, int, char *[]);

/* queue.c */
void queue_build(struct run *);
void queue_drain(struct run *);

/* report.c */
bool flip_note(struct run *, const struct check *, const struct json *,
    const struct json *);
int report_write(struct run *);

/* spawn.c */
void fault(struct run *, int, const char *, ...)
    __attribute__((format(printf, 3, 4)));
void signals_hold(void);
bool rest(struct run *, int64_t);
int scratch(struct run *);
int run_lexgate(struct run *, struct lane *, int, int);
int run_broker(struct run *, struct lane *, const char *, int, int);

/* store.c */
void store_start(struct store *, const char *);
struct buf *store_request(struct store *, const char *);
void store_send(struct store *);
const struct json *store_reply(struct store *);
const struct json *store_ask(struct store *);
void store_end(struct store *);

#endif

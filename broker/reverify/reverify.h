/* Judging a ledger's jobs again.  See reverify(1). */

#ifndef REVERIFY_H
#define REVERIFY_H

#include <sys/types.h>

#include <stdbool.h>
#include <stdint.h>

#include "base/io.h"
#include "cli/diag.h"
#include "format/limits.h"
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
	struct limits limits;

	bool exports;	    /* one of the next two is given */
	const char *export; /* a file */
	const char *kernel; /* a checker's command */
	struct list kernel_words;
	struct list kernel_read;
	long long kernel_time;
	long long kernel_memory;
	long long export_size;
};

/* The Lean that a group is judged with, and what a jail needs to run it. */
struct lean {
	const char *release;
	const char *prefix;
	const char *engine;
	const char *tier;
	struct list read;
	struct list env;
};

/* Another kernel. */
struct checker {
	struct list argv; /* less the export */
	struct list read; /* what its jail shows besides Lean */
	char hash[HASH_SIZE];
	bool nanoda;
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
	struct lean lean;    /* only for exports */
	struct checker checker;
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

/* A check on its way through a batch.  Each buffer holds JSON. */
struct item {
	struct check *check;
	struct buf was;
	struct buf plan;
	struct buf verdict;
	struct buf receipt; /* the judge's, if it is to be exported */
	struct buf imports; /* only with a receipt */
	bool held;	    /* its verdict is stored only after the report */
};

/* An export of some items.  See engine(1). */
struct exported {
	const char *text;
	size_t len;
	size_t mapped;
	size_t count;
	const struct json *assumed; /* the names of its problems' axioms */
	struct json_doc doc;
};

/* A command to run in a jail. */
struct jailed {
	const char *who;
	struct list argv, read, env;
	int in, out;
	long long seconds;
	long long memory, output; /* in MiB */
};

enum found {
	FOUND_GOOD,
	FOUND_BAD,
	FOUND_NOTHING, /* a crash, a limit, or a checker that declines */
	FOUND_STOP     /* the run or the group is at an end */
};

/* What came of asking the exporter or a checker. */
struct finding {
	enum found kind;
	const char *who, *what; /* these two make a sentence */
	char words[1024];	/* the first that it wrote */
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
	FLIP_UNSETTLED, /* an accept that was not delivered, and is no change */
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
	struct buf held;   /* see deliver.c */
	size_t judged;
	size_t delivered; /* confirmed, or saved */
	size_t unsettled; /* among the flips */
	size_t files;
	bool over; /* the time is up, or we were told to stop */
};

/* batch.c */
void batch_run(struct review *, struct check **, size_t);

/* checker.c */
void checker_ask(
    struct review *, struct group *, const struct exported *, struct finding *);
bool checker_is_sound(struct review *, struct group *);

/* command.c */
int command_resolve(
    struct checker *, const struct options *, const struct lean *);

/* deliver.c */
void deliver(struct review *, struct group *, struct item *, size_t);
void deliver_release(struct review *);

/* export.c */
void export_put_prefix(struct buf *, const struct item *);
void export_put_meta(struct buf *, const struct lean *);
void export_make(struct review *, const struct group *, const struct item *,
    size_t, struct exported *, struct finding *);
void export_free(struct exported *);

/* jail.c */
void jail_open(struct review *, struct group *, const struct json *);
int jail_run(struct review *, const struct lean *, const struct jailed *,
    struct finding *);
void finding_quote(struct finding *, int);

/* options.c */
void options_parse(struct options *, int, char *[]);

/* queue.c */
void queue_build(struct review *);
void queue_drain(struct review *);

/* receipt.c */
void receipt_ask(struct buf *, const struct item *);
void receipt_take(struct item *);

/* report.c */
void finding_note(struct review *, const struct item *, const struct finding *);
bool flip_note(struct review *, const struct check *, const struct verdict *,
    const struct verdict *);
int report_write(struct review *);

/* programs.c */
bool wait_a_while(struct review *, int64_t);
void group_give_up(struct group *, const char *);
int run_program(struct review *, const char *const *, const int[3], unsigned);
int run_lexgate(struct review *, struct group *, int, int);
int run_broker(struct review *, struct group *, int, int);
int run_settings(struct review *, struct group *, struct buf *);
int run_toolchain(struct review *, struct group *, bool, struct buf *);

/* save.c */
int save_begin(struct review *);
int save_export(struct review *, const struct exported *, const struct item *);
void save_end(const struct review *);

/* store.c */
void store_start(struct store *, const char *);
struct buf *store_request(struct store *, const char *);
void store_send(struct store *);
const struct json *store_reply(struct store *);
const struct json *store_ask(struct store *);
void store_end(struct store *);

#endif

/*
 * A job is a line of input.  Jobs that ask for the same work share a task.
 * A task waits in the queue of its import set until that set's engines are up
 * and a worker is free.
 *
 * Each part has a step, which does what can be done now and then tells the
 * loop what it is waiting for.  Descriptors are opened, and import sets freed,
 * only in steps: never while the loop is calling handlers.
 */

#ifndef BROKER_H
#define BROKER_H

#include <bsd/sys/queue.h>
#include <bsd/sys/tree.h>

#include <stdint.h>

#include "buf.h"
#include "config.h"
#include "countdown.h"
#include "hash.h"
#include "json.h"
#include "spawner/spawner.h"
#include "verdict.h"

#define IMPORTS_MAX 65000 /* bytes of them that an engine will take */

#define PRINTF(n) __attribute__((format(printf, n, (n) + 1)))

/* A process that the spawner started; a descriptor is -1 once closed. */
struct child {
	int lifeline;
	int fd[3];
};

#define CHILD_NONE ((struct child){ -1, { -1, -1, -1 } })

enum {
	CHILD_STDIN,
	CHILD_STDOUT,
	WORKER_CONTROL
};
enum {
	ENGINE_CONTROL,
	ENGINE_WATCH,
	ENGINE_STDERR
};

/* Bytes on their way to a descriptor. */
struct outbox {
	struct buf buf;
	size_t sent;
};

/* What became of some work, whoever says so. */
struct outcome {
	enum verdict verdict;
	struct buf reasons;  /* JSON: the elements, without brackets */
	struct buf messages; /* likewise */
	struct buf axioms;   /* likewise */
	long long prove_ms, judge_ms, cpu_ms;
	enum {
		IMPORTS_UNTRIED,
		IMPORTS_LOADED,
		IMPORTS_FAILED
	} imports;
	bool cached;
	bool lasting; /* it is the problem's, whatever the candidate */
};

enum job_state {
	JOB_LOOKUP,    /* the ledger is being asked */
	JOB_WAITING,   /* for its task */
	JOB_RECORDING, /* it has a verdict, which the ledger has yet to keep */
	JOB_DONE       /* held back by -k */
};

/* What a line asks for.  It all points into the line; absent values are 0. */
struct plan {
	struct json id, problem_id, meta, code, problem, policy;
	struct json imports, work;
	bool module, self_stated, show_code;
};

struct job {
	TAILQ_ENTRY(job) order;
	STAILQ_ENTRY(job) queue; /* of its task, or of the ledger */
	enum job_state state;
	uint64_t number; /* of its line */
	int64_t read_at;
	char *line; /* with its newline; NULL once done */
	size_t len;
	struct plan plan;
	struct buf text; /* the verdict */
	enum verdict verdict;
	char frame;
	bool cancelled;
};

STAILQ_HEAD(job_queue, job);

struct task {
	RB_ENTRY(task) tree;
	TAILQ_ENTRY(task) queue; /* of its import set or problem, or finished */
	TAILQ_ENTRY(task) kin;	 /* those that wait with the same problem */
	char key[HASH_SIZE];
	struct job_queue jobs; /* empty once it is finished */
	struct imports *imports;
	struct problem *trying; /* its other samples wait for this one */
	struct problem *held;	/* it waits while another sample tries this */
	uint64_t number;	/* that of its first job */
	uint32_t problem;	/* a hint: two problems may share one */
	long long losses;
	int64_t assigned_at;
	struct outcome outcome;
};

TAILQ_HEAD(task_queue, task);

/* How an engine failed to come up, from the least telling to the most. */
enum failure {
	FAILED_SPAWN,
	FAILED_JAIL,
	FAILED_KILLED,
	FAILED_EXIT,
	FAILED_CANARY,
	FAILED_IMPORT
};

struct engine {
	struct imports *imports;
	struct child child;
	bool ready;
	struct buf complaint; /* the tail of its stderr */
};

enum imports_state {
	IMPORTS_COLD,
	IMPORTS_STARTING, /* it has a place; its engines start shortly */
	IMPORTS_LOADING,
	IMPORTS_READY,
	IMPORTS_SUSPECT, /* it will not load; but does anything? */
	IMPORTS_BAD
};

struct imports {
	TAILQ_ENTRY(imports) all;  /* the least recently used first */
	TAILQ_ENTRY(imports) live; /* from STARTING to READY */
	struct buf text;
	bool module;
	enum imports_state state;
	int64_t since; /* in that state */
	struct countdown import_time;
	int64_t used_at;	 /* by a task coming or going */
	struct engine engine[2]; /* the provers', then any other */
	size_t engines;
	uint64_t turn_ends; /* the last job read when they came up */
	struct task_queue queue;
	struct task
	    *unbegun; /* all before it are of problems that were begun */
	size_t running;
	bool yielding;	  /* it gets no more workers: another wants its place */
	bool interpreted; /* it would not load with the compiled tactics */
	bool has_loaded, reported;
	long long failures; /* in a row, of any kind: they set the pace */
	long long evidence; /* against the imports themselves */
	enum failure failure;
	struct buf why;
};

TAILQ_HEAD(imports_list, imports);

/* What is true of the whole run. */
struct run {
	struct greeting toolchain;
	bool stopping;
	int status;	/* to exit with, if stopping */
	uint64_t lines; /* read so far */
	uint64_t jobs;	/* among them */
	uint64_t verdicts[VERDICT_INVALID];
	uint64_t cached, repeats, retries;
};

extern struct run run;
extern struct imports_list live_imports;

/* child.c */
int child_fork_spawner(void);
int child_greeting(void);
void child_watch_spawner(void);
void child_end_spawner(void);
int child_start(struct child *, enum spawn);
int child_status(const struct child *);
void child_close(struct child *, int);
void child_end(struct child *);
const char *child_describe(int);

/* engine.c */
bool engines_native(const struct imports *);
void engines_start(struct imports *);
void engines_watch(struct imports *);
void engines_complaints(struct imports *, struct buf *);
void engines_stop(struct imports *);

/* fault.c */
int64_t fault_pace(long long);
void fault_strike(int64_t, const char *);
void fault_job_ended(bool);

/* imports.c */
struct imports *imports_find(const struct plan *);
const char *imports_name(const struct imports *);
void imports_touch(struct imports *);
void imports_ready(struct imports *);
void imports_lost(struct imports *, const char *);
void imports_failed(struct imports *, enum failure, const char *);
void imports_step(void);
void imports_watch(void);
void imports_abandon(void);

/* blame.c */
void blame_loaded(void);
bool blame_anything_loaded(void);
bool blame_hopeless(struct imports *);
bool blame_provable(const struct imports *);
void blame_toolchain(const struct imports *);
void blame_tasks(struct imports *);
void blame_outcome(const struct outcome *);
void blame_at_end(void);

/* input.c */
void input_step(void);
void input_watch(void);
void input_rest(void);
bool input_ended(void);

/* job.c */
struct job *job_new(const char *, size_t);
void job_finish(struct job *, const struct outcome *, int64_t);
void job_release(struct job *);
void job_abandon(struct job *);
void jobs_interrupt(void);
bool jobs_room(void);
bool jobs_in_hand(void);

/* loop.c */
typedef void handler_fn(void *);
int loop_init(void);
void loop_watch(const int *, short, handler_fn *, void *);
void loop_wake(int64_t);
bool loop_expired(struct countdown *);
void loop_forget(void);
void loop_wait(void);
bool loop_ready(int, short, int);
int loop_signal(void);
void loop_raise(void);

/* outcome.c */
int outcome_read(struct outcome *, const struct json *);
void outcome_make(struct outcome *, const char *, const char *, const char *);
int outcome_copy(struct outcome *, const struct outcome *);
size_t outcome_size(const struct outcome *);
void outcome_free(struct outcome *);
void outcome_put_verdict(
    struct buf *, const struct job *, const struct outcome *, int64_t);
void outcome_put_setting(struct buf *);

/* output.c */
size_t outbox_pending(const struct outbox *);
void outbox_sent(struct outbox *, size_t);
void output_init(void);
void output_add(const struct job *);
size_t output_pending(void);
void output_step(void);

/* pin.c */
int pin_accept(void);
bool pin_holds(int64_t);
void pin_watch(void);

/* plan.c */
const char *plan_read(struct plan *, const struct json *);
void plan_identify(struct plan *, const struct json *);

/* problem.c */
void problem_submit(struct task *);
void problem_valid(struct task *);
bool problem_recall(struct task *);
void problem_leave(struct task *);
void problem_abandon(struct task *);

/* progress.c */
void progress_init(void);
void progress_step(void);
void progress_make_way(void);
void progress_summary(void);
void say(const char *, ...) PRINTF(1);
void say_verbose(const char *, ...) PRINTF(1);
void stop(int, const char *, ...) PRINTF(2);

/* record.c */
void record_put_settings(struct buf *);
void record_open(void);
void record_lookup(struct job *);
void record_verdict(struct job *);
bool record_busy(void);
void record_step(void);
void record_close(void);

/* schedule.c */
enum affinity {
	SAME_PROBLEM,
	SAME_ENGINE,
	ANY_TASK
};
void schedule_add(struct task *);
void schedule_remove(struct task *);
void schedule_move(uint32_t, uint32_t);
struct imports *schedule_oldest(void);
struct task *schedule_pick(struct imports *, uint32_t, enum affinity);

/* task.c */
void task_submit(struct job *);
void task_finish(struct task *);
void task_lose(struct task *, const char *, bool);
void task_cancel(uint64_t);
void task_abandon(struct task *);

/* pool.c */
int pool_init(void);
void pool_want(void);
void pool_step(void);
void pool_detach(const struct imports *);
bool pool_recall(const struct task *);
bool pool_hungry(void);
void pool_abandon(void);

#endif

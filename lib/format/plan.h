/* Reading the lines that lexgate writes, as in proofgate-plan(5). */

#ifndef FORMAT_PLAN_H
#define FORMAT_PLAN_H

#include <stdint.h>

#include "base/hash.h"
#include "format/task.h"

#define PLAN_MAX (64 * MIB)	      /* no line from lexgate is longer */
#define ADMITTED_MAX (PLAN_MAX + KIB) /* nor one from plan_admit() */
#define IMPORTS_MAX 60000 /* bytes; they reach an engine in one message */

/* A plan or a refusal.  Its values lie in the parsed line; NULL is "absent". */
struct plan {
	const struct json *line;
	const struct json *id, *problem_id, *meta, *problem, *code;
	const struct json *policy, *policy_hash, *policy_path;
	const struct json *job;	   /* as it can be gated again */
	const struct json *origin; /* of the code, in a file that fences it */
	bool self_stated, show_code, show_file;

	/* From "sample": what tells a ledger which sample it is. */
	const struct json *run;
	bool numbered, fresh, trial;
	const struct json *submission; /* to a service, that it came in */

	const struct json *work; /* the member "plan"; a refusal has none */
	const struct json *imports, *header, *statement, *steps;
	const struct json *resume, *holes;
	const struct json
	    *refusal; /* the verdict, if only a report is wanted */
	struct task_options task;
	bool module, secret, runs_code, meta_scan;
	bool receipt; /* reverify asks for one */
};

/* plan.c */
void plan_read(struct plan *, const struct json *);
const char *plan_check_work(const struct plan *);
bool plan_has_key(const struct plan *);
void plan_put_file(struct buf *, const struct plan *);
void plan_hash_problem(const struct plan *, char[HASH_SIZE]);
void plan_hash_work(struct hash *, const struct plan *);

/* admit.c: what its verdict is to show. */
#define SHOW_CODE 0x1
#define SHOW_FILE 0x2

const char *plan_admit(struct buf *, const char *, size_t, uint64_t, int);

#endif

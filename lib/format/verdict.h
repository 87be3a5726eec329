/* Reading and writing verdicts, as in proofgate-verdict(5). */

#ifndef VERDICT_H
#define VERDICT_H

#include <stdint.h>

#include "base/json.h"
#include "format/message.h"
#include "format/plan.h"

/* Room for a plan and its verdict, under the largest limit on messages. */
#define JUDGED_MAX (768 * MIB)

enum verdict_kind {
	VERDICT_ACCEPT,
	VERDICT_REJECT,
	VERDICT_UNDECIDED,
	VERDICT_ERROR,
	VERDICT_INVALID /* none of the above */
};

/* The values of the member "fault", which tells apart the causes of a reason.
 */
#define FAULT_CLOCK "clock"
#define FAULT_LINE "line"
#define FAULT_IMPORTS "imports"
#define FAULT_LOADING "loading"
#define FAULT_FAILING "failing"
#define FAULT_LOST "lost"
#define FAULT_CANCELLED "cancelled"
#define FAULT_ABANDONED "abandoned"

/* The further ones of a worker's result; see worker(1). */
#define FAULT_KILLED "killed"
#define FAULT_STOPPED "stopped"
#define FAULT_FORK "fork"
#define FAULT_ENGINE "engine"
#define FAULT_CANARY "canary"

/* The values of the member "tactics". */
#define TACTICS_COMPILED "compiled"
#define TACTICS_INTERPRETED "interpreted"

/* A verdict, a refusal or a worker's result, as read.  NULL is "absent". */
struct verdict {
	const struct json *line;
	enum verdict_kind claimed; /* what it says that it is */
	enum verdict_kind kind;	   /* the same, if its reasons bear that out */
	const struct json *id, *problem_id, *meta, *reward;
	const struct json *reasons, *messages, *axioms, *fault, *tactics;
	const struct json *problem, *policy, *jail, *pin, *limits, *ms;
	bool self_stated, cached, superseded;
};

/* Milliseconds; NaN for a figure that is missing. */
struct times {
	double queue, prove, judge, cpu;
};

/* What became of some work, on its way to a verdict.  See outcome.c. */
struct outcome {
	enum verdict_kind verdict;
	struct buf
	    reasons; /* these three are JSON arrays, less their brackets */
	struct buf messages;
	struct buf axioms;
	struct buf details; /* further members, less the braces */
	int64_t prove_ms, judge_ms, cpu_ms;
	bool lasting; /* every candidate for this problem would get the same */
	bool cached;
};

/* reason.c */
enum verdict_kind verdict_of_reason(const char *);

/* verdict.c */
const char *verdict_name(enum verdict_kind);
enum verdict_kind verdict_named(const struct json *);
void verdict_read(struct verdict *, const struct json *);
bool verdict_has_reason(const struct verdict *, const char *);
struct times verdict_times(const struct verdict *);
void verdict_put_kind(struct buf *, enum verdict_kind);
void verdict_put_counts(struct buf *, const uint64_t[VERDICT_INVALID]);
void verdict_put_refusal(struct buf *, const char *, const struct message *);
void verdict_put_details(struct buf *, const struct verdict *);
void verdict_put_result(struct buf *, const struct outcome *);
void verdict_put(struct buf *, const struct plan *, const struct outcome *,
    const struct json *, int64_t);

/* outcome.c */
void outcome_clear(struct outcome *);
void outcome_decide(struct outcome *, const char *);
void outcome_fault(struct outcome *, const char *);
void outcome_fail(
    struct outcome *, const char *, const char *, const char *, const char *);
void outcome_take(struct outcome *, const struct verdict *);
int outcome_read(struct outcome *, const struct verdict *);
void outcome_overrule(struct outcome *, const struct json *);
void outcome_copy(struct outcome *, const struct outcome *);
size_t outcome_size(const struct outcome *);
void outcome_free(struct outcome *);

#endif

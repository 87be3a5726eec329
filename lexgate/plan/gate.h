/*
 * The gate: a policy, a problem and a candidate go in; a plan for the judge, or
 * a refusal, comes out.
 */

#ifndef GATE_H
#define GATE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buf.h"
#include "base/hash.h"
#include "format/verdict.h"
#include "../policy/policy.h"

/* Texts are valid UTF-8 with LF line ends, and need no final NUL. */
struct gate_input {
	const char *statement; /* header joined in; unused if self_stated */
	size_t statement_len;
	const char *code; /* NULL: look at the problem alone */
	size_t code_len;
	const char *answer; /* or NULL */
	size_t answer_len;
	struct task_options task;
	bool self_stated;
	bool continued; /* the code is what gate_join() made */
};

/*
 * Zero it before its first use; it may be used again.  If the gate gives no
 * verdict, "verdict" is VERDICT_INVALID and "members" holds "plan", or nothing
 * if there was no code.  Otherwise "verdict" is VERDICT_REJECT or
 * VERDICT_ERROR, and "members" holds verdict, reward, reasons and messages.
 */
struct gate_result {
	char problem[HASH_SIZE];
	enum verdict_kind verdict;
	bool relaxed_would_allow;
	bool supplied;		/* the plan gives the candidate a key */
	enum task_key misnamed; /* as in struct problem */
	struct buf members;	/* JSON, with no braces or commas around it */
};

/*
 * Append a statement and its continuation, which may be any bytes.  Returns -1
 * if the statement is unsupported; gate() will then say why.
 */
int gate_join(const struct gate_input *, const char *, size_t, struct buf *);

/* Append the code that goal=statement runs; -1 likewise. */
int gate_state(const struct gate_input *, struct buf *);

void gate(
    const struct policy *, const struct gate_input *, struct gate_result *);

void gate_refuse(
    struct gate_result *, const char *, const char *, const char *, size_t);

#endif

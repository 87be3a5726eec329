/*
 * The gate: a policy, a problem and a candidate go in; a plan for the judge,
 * or a refusal, comes out.  All that lexgate knows of Lean lies behind here.
 */

#ifndef GATE_H
#define GATE_H

#include <stdbool.h>
#include <stddef.h>

#include "buf.h"
#include "hash.h"
#include "verdict.h"

struct policy;

/* Texts are valid UTF-8 with LF line ends, and need no final NUL. */
struct submission {
	const char *statement; /* header joined in; unused if self_stated */
	size_t statement_len;
	const char *code; /* NULL: look at the problem alone */
	size_t code_len;
	const char *answer; /* or NULL */
	size_t answer_len;
	bool self_stated;
	bool continued; /* the code is what gate_join() made */
};

/*
 * All zeroes is ready for use, and a ruling may be used again.  "verdict" is
 * VERDICT_INVALID when the gate has none to give: "members" then holds "plan",
 * or nothing if there was no code.  Otherwise it is VERDICT_REJECT or
 * VERDICT_ERROR, and "members" holds verdict, reward, reasons and messages.
 */
struct ruling {
	char problem[HASH_SIZE];
	enum verdict verdict;
	bool relaxed_would_allow;
	struct buf members; /* JSON, with no braces or commas around it */
};

/* policy.c: load before confinement and before any gating; NULL after a
 * warning. */
struct policy *policy_load(const char *);
const char *policy_name(const struct policy *);
const char *policy_hash(const struct policy *);
const char *policy_path(const struct policy *); /* NULL if loaded by name */
void policy_free(struct policy *);

/*
 * gate.c.  gate_join() appends a statement and its continuation, which may be
 * any bytes; it returns -1 if the statement is unsupported, as gate() will then
 * say.
 * gate() returns -1 only when memory ran out.
 */
int gate_join(const char *, size_t, const char *, size_t, struct buf *);
int gate(const struct policy *, const struct submission *, struct ruling *);

#endif

/* A problem: its commands, the role of each, and the answers to its holes. */

#ifndef PROBLEM_H
#define PROBLEM_H

#include "base/hash.h"
#include "format/task.h"
#include "lean.h"

/* One way of finding a command of the problem: by its text or by a name. */
struct key {
	uint64_t hash;
	uint32_t command;
	uint32_t taken; /* in the first of equal keys: how many are paired */
};

/* Why a problem cannot be used. */
struct fault {
	const char *text; /* NULL if it can */
	const char *reason;
	uint32_t at; /* a byte of the statement */
};

struct problem {
	struct lean source;
	struct lean answer;   /* the "answer" of the latest job */
	bool known, answered; /* "source" and "answer" are up to date */
	bool continued;	      /* the candidate is a continuation */

	/* From the job's options. */
	struct buf question; /* as task_put_question() writes them */
	enum holes filling;
	enum goal goal;
	bool has_named_targets;
	enum task_key misnamed; /* has an undeclared name; or TASK_KEYS */

	/* From those and the statement. */
	struct fault fault;
	uint32_t header; /* how many commands the header has */
	uint32_t last_target;
	uint32_t targets;   /* how many there are, instances aside */
	uint32_t holes;	    /* how many holes are definitions */
	uint32_t answers;   /* ... and how many stand in signatures */
	uint32_t instances; /* how many are sorried and precede a target */
	uint32_t longest;   /* the most tokens in a command of context */
	bool has_notation;  /* it declares notation */
	bool has_doubt;	    /* it has tokens in doubt */
	bool verso;	    /* it lets doc comments run code */
	struct buf keys;    /* of struct key, sorted */

	/* From the statement and the job, as are the roles before the last. */
	struct fault answer_fault;
	uint32_t answered_hole; /* the one that takes the job's answer */
	char hash[HASH_SIZE];
	struct buf json; /* its members of a plan; empty until written */
};

/* problem.c */
void problem_read(
    struct problem *, const char *, size_t, const struct task_options *);

/* role.c */
const char *roles_assign(
    struct problem *, const struct task_options *, uint32_t *);

/* answer.c */
void problem_answer(struct problem *, const char *, size_t, bool continued);
bool problem_has_key_below(
    const struct problem *, const struct command *, uint32_t *, uint32_t *);
void problem_stub(const struct problem *, uint32_t, struct buf *);
void problem_piece(
    const struct problem *, uint32_t, bool for_judge, struct buf *);
void problem_fill(const struct problem *, const struct lean *,
    const struct command *, uint32_t, uint32_t, bool marked, struct buf *);
void hash_tokens(struct buf *, const struct lean *, uint32_t, uint32_t);

/* import.c */
const char *imports_fault(const struct lean *, uint32_t *);
bool import_is_covered(
    const struct lean *, const struct command *, const struct lean *);

/* index.c */
void index_build_names(struct problem *);
void index_build(struct problem *);
void index_reset(struct problem *);
uint32_t index_find(struct problem *, uint64_t, bool unpaired);
uint64_t name_part_key(const char *, const char *);
uint64_t last_part_key(const struct lean *, const struct command *);
uint64_t written_name_key(const struct command *);
uint64_t signature_key(const struct lean *, const struct command *, uint32_t);

#endif

/* The stages by which gate() comes to its ruling. */

#ifndef REVIEW_H
#define REVIEW_H

#include "policy.h"
#include "lean.h"

#define IMPORTS_MAX 60000 /* bytes; they reach an engine in one message */
#define FINDINGS_MAX 12
#define QUOTE_SIZE 64

/* One way of finding a command of the problem: by its text or by a name. */
struct key {
	uint64_t hash;
	uint32_t command;
	uint32_t taken; /* in the first of equal keys: how many are in use */
};

/* Why a problem cannot be used. */
struct fault {
	const char *text; /* NULL if it can */
	const char *reason;
	uint32_t at; /* a byte of the statement */
};

struct problem {
	struct lean source;
	struct lean answer;   /* the job's own, or the last one looked at */
	bool known, answered; /* those two have been read */
	bool continued;	      /* the candidate is a continuation */

	/* From the statement. */
	struct fault fault;
	uint32_t header; /* how many commands that has */
	uint32_t last_target;
	uint32_t holes;	    /* that are definitions */
	uint32_t instances; /* that are sorried, and that a target follows */
	uint32_t longest;   /* tokens in any command that may be repeated */
	bool wary;	    /* it declares notation */
	bool doubtful;	    /* it has tokens in doubt */
	bool verso;	    /* it makes doc comments code */
	struct buf keys;    /* of struct key, sorted */

	/* From the statement and the job; so are the roles before the last. */
	struct fault answer_fault;
	uint32_t answered_hole; /* the one that takes the job's answer */
	char hash[HASH_SIZE];
	struct buf json; /* the members of a plan that no candidate changes */
};

struct finding {
	char reason[QUOTE_SIZE + 16];
	char text[512];
	uint32_t from, to; /* bytes of the candidate's code */
};

/* A candidate beside its problem, and what one policy finds in it. */
struct review {
	struct problem *problem; /* NULL if the candidate is self-stated */
	struct lean code;
	uint32_t repeated; /* commands of the header, from the first on */
	uint32_t changed;  /* a command that redefines one of the problem's */
	uint32_t original; /* ... and that one */
	uint32_t second;   /* a command that declares a target again */

	const struct policy *policy;
	struct finding findings[FINDINGS_MAX];
	unsigned count;
	bool hopeless; /* no policy would lead to an accept */
	bool runs_code;
};

/* problem.c */
int problem_read(struct problem *, const char *, size_t);

/* answer.c */
bool answer_comment(
    const struct lean *, const struct command *, uint32_t *, uint32_t *);
int problem_answer(struct problem *, const char *, size_t, bool continued);
void problem_stub(const struct problem *, uint32_t, struct buf *);
void problem_piece(const struct problem *, uint32_t, struct buf *);
void hash_tokens(struct buf *, const struct lean *, uint32_t, uint32_t);

/* import.c */
const char *imports_fault(const struct lean *, uint32_t *);
bool import_is_covered(
    const struct lean *, const struct command *, const struct lean *);

/* join.c */
void join(const struct problem *, const char *, size_t, struct buf *);

/* match.c */
int problem_index(struct problem *);
void match(struct review *);
bool same_signature(const struct review *, const struct command *, uint32_t *);

/* shape.c, ban.c */
void check_shape(struct review *);
void check_bans(struct review *);

/* steps.c */
void put_problem(struct buf *, const struct lean *, const struct problem *);
void put_steps(struct buf *, const struct review *);

/* finding.c */
void refuse(struct review *, const char *, uint32_t, uint32_t, const char *,
    ...) __attribute__((format(printf, 5, 6)));
const char *quote(char[QUOTE_SIZE], const struct lean *, uint32_t);
const char *excerpt(char[QUOTE_SIZE], const char *, size_t);
void put_fault(struct buf *, const struct lean *, const struct fault *);
void put_findings(struct buf *, const struct review *, const char *);

#endif

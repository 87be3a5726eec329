/* Match a candidate to its problem, and check it against a policy. */

#ifndef REVIEW_H
#define REVIEW_H

#include "../lean/problem.h"
#include "policy.h"

#define FINDINGS_MAX 12
#define QUOTE_SIZE 64

struct finding {
	char reason[QUOTE_SIZE + 16];
	char text[512];
	uint32_t from, to; /* bytes of the candidate's code */
};

/* A candidate beside its problem, and what one policy finds in it. */
struct review {
	struct problem *problem; /* NULL if the candidate is self-stated */
	struct lean code;
	uint32_t repeated; /* how many header commands it begins with */
	uint32_t changed;  /* a command that redefines one of the problem's */
	uint32_t original; /* ... and that one */
	uint32_t second;   /* a command that declares a target again */
	uint32_t disproof; /* the command that declares NAME.disproof */

	const struct policy *policy;
	struct finding findings[FINDINGS_MAX];
	unsigned count;
	bool never_accepted; /* no policy would lead to an accept */
	bool runs_code;
};

/* match.c */
void match(struct review *);
bool same_signature(
    struct review *, struct command *, bool, uint32_t *, uint32_t *);

/* shape.c, ban.c */
void check_shape(struct review *);
void check_bans(struct review *);

/* finding.c */
void refuse(struct review *, const char *, uint32_t, uint32_t, const char *,
    ...) PRINTF(5);
const char *quote(char[QUOTE_SIZE], const struct lean *, uint32_t);
const char *excerpt(char[QUOTE_SIZE], const char *, size_t);

#endif

/* Guess from a token whether a tactic or a term begins there. */

#ifndef PHRASE_H
#define PHRASE_H

#include "../lean/lean.h"

/* What a token can begin. */
enum phrase {
	P_UNKNOWN, /* a term, or a tactic that we do not know */
	P_TACTIC,
	P_TERM,
	P_EITHER, /* both, as "rfl" and "have" do */
	P_RFL,	  /* of a whole proof: it is "rfl" alone */
	P_NOTHING /* it continues the line before */
};

bool phrase_is(const struct lean *, const struct token *, const char *);
uint32_t phrase_deciding_token(const struct lean *);
enum phrase phrase_at(const struct lean *, const struct token *);
bool phrase_opens_block(const struct lean *, const struct token *);
bool phrase_wants_more(const struct lean *, const struct token *);
bool phrase_ends_proof(const struct lean *, const struct token *);

#endif

/* What a token says of the proof around it, as far as layout needs to know. */

#ifndef PHRASE_H
#define PHRASE_H

#include "lean.h"

/* What a token can begin. */
enum phrase {
	P_UNKNOWN, /* a term, or a tactic that we do not know */
	P_TACTIC,
	P_TERM,
	P_EITHER, /* both, as "rfl" and "have" do */
	P_RFL,	  /* of a whole proof: it is "rfl" alone */
	P_NOTHING /* it carries on what is before it */
};

bool phrase_is(const struct lean *, const struct token *, const char *);
uint32_t phrase_decider(const struct lean *);
enum phrase phrase_begun(const struct lean *, const struct token *);
bool phrase_opens_block(const struct lean *, const struct token *);
bool phrase_wants_more(const struct lean *, const struct token *);
bool phrase_ends_proof(const struct lean *, const struct token *);

#endif

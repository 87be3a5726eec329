/* What lex.c shares with doubt.c. */

#ifndef LEX_H
#define LEX_H

#include "lean.h"

#define INTERPOLATIONS_MAX 32 /* one within another */

struct lexer {
	const char *text, *end;
	bool has_notation;
	unsigned nesting;
	uint32_t braces[INTERPOLATIONS_MAX]; /* left open in each of those */
};

/* doubt.c: each lex_ function fills in a token and returns its end. */
const char *lex_quote(const struct lexer *, struct token *, const char *);
const char *lex_string(struct lexer *, struct token *, const char *);
const char *lex_raw_string(const struct lexer *, struct token *, const char *);
const char *lex_brace(struct lexer *, struct token *, const char *);
const char *lex_hash(struct token *, const char *);
const char *lex_number(struct token *, const char *);
void doubt_symbol(const struct lexer *, struct token *, const char *);
bool keyword_is_field(const struct token *, const char *);

static inline bool
opens_comment(const char *p)
{
	return p[1] == '-' && (p[0] == '-' || p[0] == '/');
}

#endif

/*
 * The lexer's memo.  Proofs are made of the same few chunks of text between
 * blanks, and looking one up costs far less than the mispredicted branches of
 * lexing it.  A chunk is kept only if nothing around it could change its
 * tokens.
 */

#ifndef MEMO_H
#define MEMO_H

#include <string.h>

#include "lanes.h"
#include "lean.h"

#define MEMO_BITS 11
#define MEMO_TOKENS 4

struct chunk {
	uint64_t text[2]; /* filled out with zeroes */
	uint32_t len;	  /* 16 for any that is too long */
};

/*
 * One cache line.  Tokens are placed as if the chunk began the text, so the
 * first one's "at" is free to say how many there are.
 */
struct memo {
	_Alignas(64) uint64_t text[2];
	struct token tokens[MEMO_TOKENS];
};

/* Read the chunk at "p", and return the one entry that could hold it. */
static inline struct memo *
memo_find(struct chunk *c, const char *p)
{
	static struct memo memos[1 << MEMO_BITS];
	static const lanes order = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,
		13, 14, 15 };
	lanes text = lanes_load(p);

	c->len = (uint32_t)lanes_first(text <= ' ');
	text &= (lanes)(order < (unsigned char)c->len);
	memcpy(c->text, &text, sizeof(c->text));
	return &memos[(c->text[0] + c->text[1] * 31) * 0x9e3779b97f4a7c15 >>
	    (64 - MEMO_BITS)];
}

static inline bool
memo_has(const struct memo *m, const struct chunk *c)
{
	return m->text[0] == c->text[0] && m->text[1] == c->text[1] &&
	    m->tokens[0].at > 0;
}

/* Writes MEMO_TOKENS tokens, however few count; returns the end of those. */
static inline struct token *
memo_recall(const struct memo *m, struct token *t, uint32_t at)
{
	memcpy(t, m->tokens, sizeof(m->tokens));
	t[0].at = at;
	t[1].at = at + m->tokens[1].at;
	t[2].at = at + m->tokens[2].at;
	t[3].at = at + m->tokens[3].at;
	return t + m->tokens[0].at;
}

/* Keep the tokens from "first" to "end", if they are the chunk's and plain. */
static inline void
memo_store(struct memo *m, const struct chunk *c, const char *text,
    const struct token *first, const struct token *end)
{
	const struct token *t;

	if (c->len == sizeof(c->text) || end - first > MEMO_TOKENS ||
	    token_end(end - 1) - first->at != c->len)
		return;
	for (t = first; t < end; t++)
		if (t->marks & (T_DOUBT | T_NOTABLE) || t->kind == K_STRING ||
		    text[t->at] == '\'')
			return;
	memcpy(m->text, c->text, sizeof(m->text));
	for (t = first; t < end; t++)
		m->tokens[t - first] = (struct token){ t->at - first->at,
			t->len, t->word, t->kind, 0 };
	m->tokens[0].at = (uint32_t)(end - first);
}

#endif

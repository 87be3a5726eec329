/*
 * Proofs repeat themselves: most runs of text between blanks were met a moment
 * ago.  Where a run's tokens depend on nothing outside it, the lexer remembers
 * them, and so saves the branches that it would guess wrongly.
 */

#ifndef MEMO_H
#define MEMO_H

#include "lanes.h"
#include "lean.h"

#define MEMO_BITS 11
#define MEMO_TOKENS 4

/* One line of the cache. */
struct memo {
	_Alignas(64) uint64_t text[2];	  /* padded with NULs */
	struct token tokens[MEMO_TOKENS]; /* from 0, padded with K_END */
};

extern struct memo memos[1 << MEMO_BITS];

void memo_note(const char *, const struct token *, const struct token *);
void memo_forget(void);

/* Copy the run at "p", and find its place.  "len" is LANES if it is too long.
 */
static inline struct memo *
memo_place(const char *p, uint64_t text[2], size_t *len)
{
	static const lanes order = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,
		13, 14, 15 };
	lanes run = lanes_load(p);

	*len = lanes_first(run <= ' ');
	run &= (lanes)(order < (unsigned char)*len);
	memcpy(text, &run, sizeof(run));
	return &memos[(text[0] + 31 * text[1]) * 0x9e3779b97f4a7c15 >>
	    (64 - MEMO_BITS)];
}

/* Write MEMO_TOKENS tokens for the run at "at"; returns how many are real. */
static inline size_t
memo_recall(const char *source, uint32_t at, struct token *t, size_t *len)
{
	uint64_t text[2];
	const struct memo *m = memo_place(source + at, text, len);
	size_t i, n = 0;

	if (((m->text[0] ^ text[0]) | (m->text[1] ^ text[1])) != 0)
		return 0;
#pragma GCC unroll 4
	for (i = 0; i < MEMO_TOKENS; i++) {
		t[i] = m->tokens[i];
		t[i].at = m->tokens[i].at + at;
		n += m->tokens[i].kind != K_END;
	}
	return n;
}

#endif

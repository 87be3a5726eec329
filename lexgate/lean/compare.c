/* Compare and hash runs of tokens, ignoring blanks and comments. */

#include <string.h>

#include "lean.h"

/*
 * How many tokens match, up to "count", from a's token "i" and b's token "j".
 */
uint32_t
tokens_agree(const struct lean *a, uint32_t i, const struct lean *b, uint32_t j,
    uint32_t count)
{
	const struct token *x = a->tokens + i, *y = b->tokens + j;
	uint32_t n;

	for (n = 0; n < count && x->kind != K_END; n++, x++, y++)
		if (x->len != y->len || a->text[x->at] != b->text[y->at] ||
		    (x->len > 1 &&
			memcmp(a->text + x->at, b->text + y->at, x->len) != 0))
			break;
	return n;
}

/*
 * FNV-1a, continued from "h" and ended with a byte that UTF-8 never has.  A
 * forged collision gains nothing: the judge checks the proof for itself.
 */
uint64_t
bytes_hash(uint64_t h, const char *s, size_t len)
{
	const uint64_t prime = 0x100000001b3;

	while (len-- > 0)
		h = (h ^ (unsigned char)*s++) * prime;
	return (h ^ 0xff) * prime;
}

uint64_t
tokens_hash(const struct lean *s, uint32_t from, uint32_t to)
{
	const struct token *t;
	uint64_t h = 1;

	for (t = s->tokens + from; t < s->tokens + to; t++)
		h = bytes_hash(h, s->text + t->at, t->len);
	return h;
}

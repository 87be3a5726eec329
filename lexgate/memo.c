#include <string.h>

#include "memo.h"

struct memo memos[1 << MEMO_BITS];

/*
 * Would it be the same wherever its run stood?  Quotes, hashes and braces are
 * read by what came before, and a keyword after a dot by what comes after.
 */
static bool
stands_alone(const char *source, const struct token *t, bool first)
{
	char c = source[t->at];

	return t->kind != K_STRING && !(t->marks & T_DOUBT) && c != '\'' &&
	    c != '#' && c != '{' && c != '}' &&
	    (first || !word_is(t->word, IS_COMMAND | IS_MODIFIER));
}

/* Remember tokens that touch one another, if they are a whole run. */
void
memo_note(
    const char *source, const struct token *first, const struct token *last)
{
	struct memo fresh = { 0 }, *place;
	size_t i, len, n = (size_t)(last - first) + 1;

	if (n > MEMO_TOKENS)
		return;
	place = memo_place(source + first->at, fresh.text, &len);
	if (len == LANES || len != token_end(last) - first->at)
		return;
	for (i = 0; i < n; i++) {
		if (!stands_alone(source, first + i, i == 0))
			return;
		fresh.tokens[i] = first[i];
		fresh.tokens[i].at -= first->at;
		fresh.tokens[i].marks &= T_NOTABLE;
	}
	*place = fresh;
}

/* For when a word is added, or its traits change. */
void
memo_forget(void)
{
	memset(memos, 0, sizeof(memos));
}

/* The parts of a command, and the columns of tokens. */

#include "lean.h"

/*
 * The first byte of a command's text.  That includes the comments before it,
 * but not a "/-!" comment, which Lean reads as a command of its own.
 */
uint32_t
command_start(const struct lean *s, const struct command *c)
{
	const struct token *t = s->tokens + c->first;
	const char *p = s->text + token_end(t - 1), *start = p, *next;
	const char *end = s->text + t->at;

	for (; t->marks & T_MODULE_DOC && p < end; p = next) {
		if (*p == '-')
			next = scan_line(p, end);
		else if (*p != '/')
			next = p + 1;
		else if ((next = scan_comment(p, end)) == NULL)
			break;
		else if (p[2] == '!')
			start = next;
	}
	return (uint32_t)(start - s->text);
}

/* A bar that begins a pattern, and not an absolute value. */
static bool
is_alternative(const struct token *t)
{
	return t->word == W_BAR && t->marks & T_LINE_START &&
	    !token_touches(t + 1);
}

/*
 * The ":=", "|" or "where" that ends a declaration's signature, or NONE.
 * Those in brackets, and those of a "let" or a "match", are the signature's.
 */
uint32_t
command_body(const struct lean *s, const struct command *c)
{
	uint32_t binders = 0, depth = 0, i;
	const struct token *t;
	bool matching = false;

	for (i = c->signature; i < c->end; i++) {
		t = s->tokens + i;
		if (word_is(t->word, IS_OPENER))
			depth++;
		else if (depth > 0)
			depth -= word_is(t->word, IS_CLOSER) != 0;
		else if (word_is(t->word, IS_BINDER))
			binders++;
		else if (t->word == W_ASSIGN && binders > 0)
			binders--;
		else if (t->word == W_WITH && t[1].word == W_BAR)
			matching = true;
		else if (t->word == W_ASSIGN || t->word == W_WHERE ||
		    (!matching && binders == 0 && is_alternative(t)))
			return i;
	}
	return NONE;
}

/* Is token "i" the "sorry" of "answer(sorry)"? */
bool
token_is_open_answer(const struct lean *s, uint32_t i)
{
	const struct token *t = s->tokens + i;

	return i >= 2 && t->word == W_SORRY && t[-1].word == W_PAREN &&
	    t[-2].word == W_ANSWER && token_touches(t - 1) &&
	    s->text[t[1].at] == ')';
}

/*
 * The ":=" of a command that ends in ":= [by] [sorry]" or ":= answer(sorry)";
 * else NONE.
 */
uint32_t
command_stub(const struct lean *s, const struct command *c)
{
	const struct token *t = s->tokens + c->end - 1;
	uint32_t body, stub;

	if (c->end >= 2 && token_is_open_answer(s, c->end - 2))
		t -= 4;
	else
		t -= token_is_sorry(t);
	t -= t->word == W_BY;
	if (t->word != W_ASSIGN || t < s->tokens + c->signature)
		return NONE;
	/* It may be only the last step of a proof: "have h : p := sorry". */
	stub = (uint32_t)(t - s->tokens);
	body = command_body(s, c);
	if (body < stub &&
	    (s->tokens[body].word == W_WHERE ||
		s->tokens[body + 1].word == W_BY))
		return NONE;
	return stub;
}

/* Is it "#guard", "#eval" or the like, which declares nothing? */
bool
command_is_check(const struct lean *s, const struct command *c)
{
	return c->word != W_NONE && s->text[s->tokens[c->head].at] == '#';
}

/* The first token with that word, from "from" and before "to"; or NONE. */
uint32_t
find_word(const struct lean *s, enum word word, uint32_t from, uint32_t to)
{
	for (; from < to; from++)
		if (s->tokens[from].word == word)
			return from;
	return NONE;
}

/* The column, in characters, at which a text ends. */
uint32_t
column_after(const char *text, size_t len)
{
	uint32_t column = 0;

	for (; len > 0 && text[len - 1] != '\n'; len--)
		column += (text[len - 1] & 0xc0) != 0x80;
	return column;
}

uint32_t
token_column(const struct lean *s, const struct token *t)
{
	return column_after(s->text, t->at);
}

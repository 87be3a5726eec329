/*
 * The tokens that Lean may read in more than one way, depending on the imports
 * or on the state of its parser.
 */

#include <ctype.h>
#include <string.h>

#include "lex.h"

/* Is it a bracket, comma or semicolon?  No library's symbol begins with one. */
static bool
is_punctuation(const struct lexer *lx, const struct token *t)
{
	return !lx->has_notation &&
	    (word_is(t->word, IS_OPENER | IS_CLOSER) || t->word == W_COMMA ||
		(t->len == 1 && lx->text[t->at] == ';'));
}

/* Might this token be the last part of a symbol that a library defines? */
static bool
may_extend_symbol(const struct lexer *lx, const struct token *t)
{
	return t[-1].kind == K_SYMBOL && token_touches(t) &&
	    !is_punctuation(lx, t - 1);
}

/*
 * Mathlib's "→o", "≃r", "↪g", "≤i" and "~r" end in a letter.  Is this one of
 * them, with something after it that we would take for the rest of a name?
 */
static bool
takes_letter(const char *symbol, const char *end)
{
	static const char stems[] = "→ ≃ ↪ ≤ ≺ ≼ ~";
	size_t len = 0;

	if (!isalpha((unsigned char)*end) ||
	    memmem(stems, sizeof(stems), symbol, (size_t)(end - symbol)) ==
		NULL)
		return false;
	for (end++; len < WORD_LEN_MAX && name_rest(end + len) == 1;)
		len++;
	return (len > 0 && !isalpha((unsigned char)*end)) ||
	    word_is(word_find(end, len), IS_NOTABLE | IS_NEVER_ACCEPTED);
}

/*
 * Mark a symbol as in doubt if the text after it could be part of it.  "//" and
 * "\/" are Lean's own tokens, so a minus after them opens no comment, unless
 * another symbol touches them from the left.
 */
void
doubt_symbol(const struct lexer *lx, struct token *t, const char *end)
{
	const char *start = lx->text + t->at;

	if ((opens_comment(end) && !is_punctuation(lx, t)) ||
	    (opens_comment(end - 1) &&
		(end[-1] != '/' || may_extend_symbol(lx, t))))
		t->marks |= T_DOUBT | T_GLUED;
	else if (takes_letter(start, end))
		t->marks |= T_DOUBT;
}

/* After a dot, digits number a field: "h.1.2" holds no fraction. */
static bool
is_index(const struct token *t)
{
	return t->kind == K_NUMBER && token_touches(t) &&
	    (t[-1].word == W_DOT || t[-1].word == W_PIPE_DOT);
}

const char *
lex_number(struct token *t, const char *p)
{
	t->kind = K_NUMBER;
	if (is_index(t) && *p != '0')
		while (isdigit((unsigned char)*p))
			p++;
	else
		p = scan_number(p);
	/* Lean would take an exponent here, or fail for want of digits. */
	if (p[-1] == '_' || *p == '_' || (*p | ' ') == 'e')
		t->marks |= T_DOUBT;
	return p;
}

/*
 * Is a keyword after a dot or a backtick only a name?  Not always: a dot is
 * also the tactic "·", which may be empty, and then a command can follow.
 */
bool
keyword_is_field(const struct token *t, const char *after)
{
	const struct token *dot = t - 1, *before = t - 2;

	if (dot->word == W_BACKTICK || dot->word == W_PIPE_DOT)
		return true;
	if (dot->word != W_DOT)
		return false;
	if (token_touches(dot) &&
	    (word_is(before->word, IS_CLOSER) || is_index(before)))
		return true;
	if (t->word == W_SET_OPTION) /* which is a tactic too */
		return false;
	return word_is(before->word, IS_BEFORE_TERM | IS_OPENER) ||
	    strncmp(after, " =>", 3) == 0 || *after == ')' || *after == ',';
}

const char *
lex_raw_string(const struct lexer *lx, struct token *t, const char *p)
{
	t->kind = K_STRING;
	if (may_extend_symbol(lx, t) || t[-1].word == W_BACKTICK)
		t->marks |= T_DOUBT;
	return scan_raw_string(p, lx->end);
}

/*
 * A quote that begins no character is an error, unless it ends a library's
 * symbol, as in "∑'" or "f '' s".
 */
const char *
lex_quote(const struct lexer *lx, struct token *t, const char *p)
{
	bool prime = may_extend_symbol(lx, t) &&
	    (lx->has_notation || (unsigned char)p[-1] >= 0x80);
	const char *end;

	if (p[1] == '\'') {
		if (prime && scan_character(p + 1) != NULL)
			t->marks |= T_DOUBT;
		return p + 2;
	}
	if (((end = scan_character(p)) != NULL) == prime)
		t->marks |= T_DOUBT;
	if (end == NULL)
		return p + 1;
	t->kind = K_STRING;
	return end;
}

/* From the quote, or from the brace that ends a term within the string. */
static const char *
lex_interpolated(struct lexer *lx, struct token *t, const char *p)
{
	bool faulty;

	t->kind = K_STRING;
	t->word = W_INTERPOLATED;
	t->marks |= T_DOUBT;
	p = scan_string(p, lx->end, lx->nesting < INTERPOLATIONS_MAX, &faulty);
	if (p != NULL && p[-1] == '{')
		lx->braces[lx->nesting++] = 0;
	return p;
}

/*
 * Any syntax but an operator may read a string as interpolated, so a brace in
 * such a string puts it in doubt.
 */
const char *
lex_string(struct lexer *lx, struct token *t, const char *p)
{
	const struct token *before = t - 1;
	bool faulty = false;
	const char *end;

	if (word_is(before->word, IS_FORMAT))
		return lex_interpolated(lx, t, p);
	t->kind = K_STRING;
	if ((end = scan_string(p, lx->end, false, &faulty)) == NULL)
		return NULL;
	if (faulty)
		t->marks |= T_DOUBT;
	if (memchr(p, '{', (size_t)(end - p)) != NULL &&
	    (lx->has_notation || before->kind != K_SYMBOL ||
		lx->text[token_end(before) - 1] == '.' ||
		word_is(before->word, IS_CLOSER))) {
		t->marks |= T_DOUBT;
		if (word_is(before->word, IS_MAYBE_FORMAT))
			t->word = W_INTERPOLATED;
	}
	return end;
}

/*
 * "#word" is a #command that we do not know, or else the size of a set or the
 * width of a bit vector.  A command begins a line, after what looks complete.
 */
const char *
lex_hash(struct token *t, const char *p)
{
	const struct token *before = t - 1;
	const char *end;
	unsigned word;

	if ((end = scan_hash_command(p, &word)) != NULL) {
		t->kind = K_NAME;
		t->word = (uint16_t)word;
		return end;
	}
	t->word = W_HASH;
	if (t->marks & T_LINE_START && islower((unsigned char)p[1]) &&
	    name_rest(p + 2) > 0 && name_rest(p + 2 + name_rest(p + 2)) > 0 &&
	    !word_is(before->word, IS_BEFORE_TERM) &&
	    (before->kind != K_SYMBOL || word_is(before->word, IS_CLOSER) ||
		p[-1] == '\n'))
		t->word = W_HASH_COMMAND;
	return p + 1;
}

/* A brace may end a term within an interpolated string. */
const char *
lex_brace(struct lexer *lx, struct token *t, const char *p)
{
	if (lx->nesting > 0 && *p == '{')
		lx->braces[lx->nesting - 1]++;
	else if (lx->nesting > 0 && lx->braces[lx->nesting - 1]-- == 0) {
		lx->nesting--;
		return lex_interpolated(lx, t, p);
	}
	return p + 1;
}

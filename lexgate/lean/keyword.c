/*
 * Find the keywords that are used as ordinary names.  We know neither the
 * release of Lean nor the libraries, so we go only by evidence in the text.
 */

#include <string.h>

#include "lean.h"

#define NESTING_MAX 64 /* deeper brackets are not read as Aesop's */

/* What a pair of brackets holds. */
struct level {
	bool attributes;
	bool rules;   /* Aesop's rules */
	bool clauses; /* after "aesop", so its clauses may follow */
};

static bool
is_aesop_tactic(const struct lean *s, const struct token *t)
{
	return t->kind == K_NAME &&
	    (strncmp(s->text + t->at, "aesop", 5) == 0 ||
		strncmp(s->text + t->at, "finiteness", 10) == 0);
}

static struct level
open_level(const struct level *outer, const struct token *t)
{
	struct level inner = { 0 };

	if (t->word == W_PAREN) {
		inner.attributes = t[1].word == W_ATTR;
		inner.rules = outer->clauses && t[1].word == W_ADD;
	} else if (t->word == W_BRACKET && t[-1].word != W_ATTRIBUTE)
		inner.rules = outer->rules;
	else
		inner.attributes =
		    t->word == W_BRACKET || t->word == W_ATTRIBUTES;
	return inner;
}

/*
 * A candidate can name variables "aesop" and "add", and so pass a term off as a
 * rule.  Straight after either word, Lean's "unsafe" would be a syntax error.
 * Later in a rule it might not be, so there it escapes the ban but still counts
 * as code.
 */
static void
mark_aesop_phase(const struct lean *s, struct token *t)
{
	if (t[-1].word == W_ADD || t[-1].word == W_AESOP)
		t->word = W_NONE;
	else if (t[-1].kind != K_SYMBOL || word_is(t[-1].word, IS_CLOSER) ||
	    strchr(",[%", s->text[t[-1].at]) != NULL)
		t->marks |= T_JUST_NAME;
}

/*
 * In "aesop (add safe f, unsafe 50% g)" and "@[aesop unsafe]", "unsafe" names a
 * phase of Aesop's search.  Inside further parentheses it is Lean's keyword.
 */
static void
mark_aesop_phases(struct lean *s)
{
	struct level levels[NESTING_MAX] = { 0 }, *top;
	struct token *t;
	uint32_t depth = 0;

	for (t = s->tokens; t->kind != K_END; t++) {
		if (word_is(t->word, IS_OPENER)) {
			if (++depth < NESTING_MAX)
				levels[depth] =
				    open_level(&levels[depth - 1], t);
		} else if (word_is(t->word, IS_CLOSER))
			depth -= depth > 0;
		else if (depth < NESTING_MAX) {
			top = &levels[depth];
			top->clauses = is_aesop_tactic(s, t);
			if (top->attributes &&
			    (t->word == W_AESOP || t->word == W_COMMA))
				top->rules = t->word == W_AESOP;
			else if (top->rules && t->word == W_UNSAFE)
				mark_aesop_phase(s, t);
		}
	}
}

/*
 * Is it sure that no command can end with this token?  "exact" may be a
 * variable, and even a reserved word may be a field or a constructor.
 */
static bool
needs_follower(const struct token *t)
{
	if (!word_is(t->word,
		IS_OPENER | IS_BEFORE_TERM | IS_BINDER | IS_BEFORE_NAME))
		return false;
	return t->kind == K_SYMBOL ||
	    (!word_is(t->word, IS_UNRESERVED) && t[-1].word != W_DOT &&
		t[-1].word != W_PIPE_DOT && t[-1].word != W_BACKTICK &&
		t[-1].word != W_BAR);
}

/*
 * Would a keyword here be a syntax error?  A field, a constructor or the start
 * of a quotation proves nothing, since Lean allows a keyword there.  Nor does
 * the previous token prove anything about a word at the margin, since a problem
 * may end a theorem in ":=".
 */
static bool
must_be_name(const struct lean *s, const struct token *t)
{
	if (t->marks & T_JUST_NAME || t[-1].word == W_BAR ||
	    t[-1].word == W_DOT || t[-1].word == W_QUOTATION)
		return false;
	if (t[1].kind == K_SYMBOL &&
	    word_is(t[1].word, IS_CLOSER | IS_BEFORE_TERM))
		return true;
	if (word_is(t->word, IS_MODIFIER) && !(t[1].marks & T_LINE_START) &&
	    word_is(t[1].word, IS_COMMAND | IS_MODIFIER))
		return false;
	if (!word_is(t->word, IS_COMMAND | IS_MODIFIER) ||
	    token_at_margin(s, t))
		return false;
	/* A modifier that is taken for a name hides no command. */
	return needs_follower(t - 1) ||
	    (word_is(t->word, IS_MODIFIER) &&
		word_is(t[-1].word, IS_UNRESERVED));
}

/*
 * Does a modifier end a line of other words, as "meta" does in "exact f meta"?
 */
static bool
ends_term(const struct token *t)
{
	return word_is(t->word, IS_MODIFIER) && t[1].marks & T_LINE_START &&
	    !(t->marks & T_LINE_START) && t[-1].word != W_IN &&
	    !word_is(t[-1].word, IS_MODIFIER | IS_CLOSER);
}

/*
 * If a word must be a name in one place, any Lean that reserves it will refuse
 * the text.  So we may take it for a name everywhere but at the margin.  A word
 * that could run code is a name only from that place on, because Lean runs all
 * that comes before the error.
 */
static void
mark_unreserved(struct lean *s)
{
	const struct token *first[WORDS_MAX] = { 0 }, *shown;
	struct token *t;

	for (t = s->tokens; t->kind != K_END; t++)
		if (word_is(t->word, IS_MAYBE_RESERVED) &&
		    first[t->word] == NULL && must_be_name(s, t))
			first[t->word] = t;
	for (t = s->tokens; t->kind != K_END; t++) {
		if (!word_is(t->word, IS_MAYBE_RESERVED))
			continue;
		shown = first[t->word];
		if (must_be_name(s, t) || ends_term(t) ||
		    (shown != NULL && !token_at_margin(s, t) &&
			(shown < t || !word_is(t->word, IS_CODE))))
			t->marks |= T_JUST_NAME;
	}
}

void
mark_keywords_as_names(struct lean *s)
{
	bool maybe_reserved = false, unsafe = false;
	const struct token *t;

	for (t = s->tokens; t->kind != K_END; t++)
		if (t->marks & T_NOTABLE) {
			maybe_reserved |=
			    word_is(t->word, IS_MAYBE_RESERVED) != 0;
			unsafe |= t->word == W_UNSAFE;
		}
	if (maybe_reserved)
		mark_unreserved(s);
	if (unsafe)
		mark_aesop_phases(s);
}

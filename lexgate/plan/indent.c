/*
 * Choose the column of a continuation's first tactic.  Lean requires all the
 * tactics of a block to line up with the first.  A continuation's first line
 * may have lost its indent, so we take the column from its later lines.
 */

#include <string.h>

#include "indent.h"
#include "phrase.h"

#define INDENT 2

/* Where the tactics after the first line begin, outside brackets. */
struct next_tactic {
	uint32_t column; /* the least of a line that may begin one, or NONE */
	bool sure;	 /* a line in that column certainly begins one */
};

static uint32_t
least(uint32_t a, uint32_t b)
{
	return a < b ? a : b;
}

/* The first token of the next line of the proof, outside brackets; or NULL. */
static const struct token *
next_line(const struct lean *s, const struct token *t)
{
	const struct token *end = s->tokens + s->commands[0].end;

	do
		t = s->tokens + skip_brackets(s, (uint32_t)(t - s->tokens));
	while (t < end && !(t->marks & T_LINE_START));
	return t < end && !phrase_ends_proof(s, t) ? t : NULL;
}

static struct next_tactic
find_next_tactic(const struct lean *s, const struct token *first)
{
	struct next_tactic l = { NONE, false };
	uint32_t at, indent = token_column(s, first), nested = NONE,
		     rest = NONE;
	bool takes_term = word_is(first->word, IS_BEFORE_TERM | IS_BINDER);
	const struct token *t = first;
	enum phrase phrase;

	while ((t = next_line(s, t)) != NULL) {
		if ((at = token_column(s, t)) > l.column)
			continue;
		if (at > indent && phrase_opens_block(s, t - 1))
			nested = least(nested, at);
		phrase = phrase_at(s, t);
		if (phrase == P_EITHER && !takes_term)
			phrase = P_TACTIC;
		if (at >= nested || at > rest || phrase == P_TERM ||
		    phrase == P_NOTHING || phrase_wants_more(s, t - 1))
			rest = least(rest, at);
		else if (phrase == P_TACTIC || at >= indent) {
			l.sure =
			    phrase == P_TACTIC || (l.sure && at == l.column);
			l.column = at;
		}
	}
	return l;
}

/* Does the first line open a block so many columns after its start? */
static bool
opens_block_at(const struct lean *s, const struct token *t, uint32_t offset)
{
	uint32_t at = 0;

	for (t++; !(t->marks & T_LINE_START) && at < offset; t++) {
		at += column_after(s->text + t[-1].at, t->at - t[-1].at);
		if (at == offset && phrase_opens_block(s, t - 1))
			return true;
	}
	return false;
}

/* Is any later line indented, but by no more than "limit"? */
static bool
is_outdented(const struct lean *s, const struct token *t, uint32_t limit)
{
	const struct token *end = s->tokens + s->commands[0].end;
	uint32_t at;

	while (++t < end)
		if (t->marks & T_LINE_START && (at = token_column(s, t)) > 0 &&
		    at <= limit)
			return true;
	return false;
}

/*
 * Choose the first tactic's column: that of the next tactic, or else one to the
 * left of the lines that continue it.  "given" is the column that it would have
 * if the text were simply appended.
 */
static uint32_t
choose_column(const struct lean *s, const struct token *first, uint32_t given)
{
	uint32_t indent = token_column(s, first);
	struct next_tactic l = find_next_tactic(s, first);

	if (l.column == NONE)
		return is_outdented(s, first, given) ? indent : given;
	if (indent >= INDENT && l.column > indent && !l.sure)
		return indent;
	if (l.column > given && opens_block_at(s, first, l.column - given))
		return given;
	if (l.column <= indent || l.column == given)
		return l.column;
	if (opens_block_at(s, first, l.column - indent))
		return indent;
	if (l.sure)
		return l.column;
	if (given < l.column)
		return given;
	return indent > 0 ? indent : l.column;
}

/* Does a later line of the proof begin to the left of that column? */
bool
indent_falls_short(const struct lean *s, uint32_t column)
{
	const struct token *t = s->tokens;

	while (s->ntokens > 0 && !s->too_large && (t = next_line(s, t)) != NULL)
		if (token_column(s, t) < column)
			return true;
	return false;
}

/*
 * Does a later line show that the proof is a list of tactics?  It must begin
 * with a known tactic, be among the leftmost lines, and belong to no nested
 * block.  Unless the proof begins with "have" or the like, it must also be no
 * further right than the first word.
 */
bool
indent_shows_tactics(const struct lean *s)
{
	const struct token *t = s->tokens;
	uint32_t at,
	    left = word_is(t->word, IS_BINDER) ? NONE : token_column(s, t);
	bool block = false, tactic = false;

	while ((t = next_line(s, t)) != NULL) {
		if ((at = token_column(s, t)) > left)
			continue;
		if (at < left)
			block = tactic = false;
		left = at;
		block |= phrase_opens_block(s, t - 1);
		tactic |= !block && phrase_at(s, t) == P_TACTIC;
	}
	return tactic;
}

/*
 * Append the continuation with its first tactic in a column.  Recent releases
 * take no tactic at the margin, so there the whole proof is indented instead.
 */
static void
add_moved(
    const struct lean *s, const struct token *t, uint32_t to, struct buf *out)
{
	const struct token *end = s->tokens + s->commands[0].end;
	uint32_t done = t->at;

	while (done > 0 && s->text[done - 1] == ' ')
		done--;
	buf_add(out, s->text, done);
	while (out->len > 0 && out->data[out->len - 1] == ' ')
		out->len--;
	if (column_after(out->data, out->len) > 0)
		buf_putc(out, '\n');
	buf_printf(out, "%*s", (int)(to > 0 ? to : INDENT), "");
	for (done = t++->at; to == 0 && t < end; t++)
		if (t->marks & T_LINE_START) {
			buf_add(out, s->text + done, t->at - done);
			buf_printf(out, "%*s", INDENT, "");
			done = t->at;
		}
	buf_add(out, s->text + done, s->len - done);
}

/*
 * Append a continuation whose tactics begin at "first".  "begun" is the column
 * of those that the statement has already, or NONE.
 */
void
indent_tactics(const struct lean *s, const struct token *first, uint32_t begun,
    struct buf *out)
{
	uint32_t given = token_column(s, first), indent = given, wanted;

	if (memchr(s->text, '\n', first->at) != NULL)
		wanted = given;
	else {
		given += column_after(out->data, out->len);
		if (begun == NONE)
			wanted = choose_column(s, first, given);
		else
			wanted =
			    given == indent && given >= INDENT ? given : begun;
	}
	if (wanted == 0 && begun != NONE)
		wanted = begun;
	if (wanted != given || wanted == 0)
		add_moved(s, first, wanted, out);
	else
		buf_add(out, s->text, s->len);
}

/*
 * Lean reads a block of tactics by the column of its first.  A continuation's
 * first line may lack its indent, or follow "by" on a line, so its later lines
 * must show where it belongs.
 */

#include <string.h>

#include "indent.h"
#include "phrase.h"

#define INDENT 2

/* The lines of a proof after its first, outside brackets. */
struct lines {
	uint32_t step; /* the least column of those that may begin a tactic */
	bool sure;     /* one in that column does */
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
	while (t < end && !(t->marks & T_LINE));
	return t < end && !phrase_ends_proof(s, t) ? t : NULL;
}

static struct lines
measure(const struct lean *s, const struct token *first)
{
	struct lines l = { NONE, false };
	uint32_t at, indent = token_column(s, first), nested = NONE,
		     rest = NONE;
	bool takes_term = word_is(first->word, IS_LEADER | IS_BINDER);
	const struct token *t = first;
	enum phrase phrase;

	while ((t = next_line(s, t)) != NULL) {
		if ((at = token_column(s, t)) > l.step)
			continue;
		if (at > indent && phrase_opens_block(s, t - 1))
			nested = least(nested, at);
		phrase = phrase_begun(s, t);
		if (phrase == P_EITHER && !takes_term)
			phrase = P_TACTIC;
		if (at >= nested || at > rest || phrase == P_TERM ||
		    phrase == P_NOTHING || phrase_wants_more(s, t - 1))
			rest = least(rest, at);
		else if (phrase == P_TACTIC || at >= indent) {
			l.sure = phrase == P_TACTIC || (l.sure && at == l.step);
			l.step = at;
		}
	}
	return l;
}

/* Does the first line open a block so many columns after its start? */
static bool
opens_at(const struct lean *s, const struct token *t, uint32_t offset)
{
	uint32_t at = 0;

	for (t++; !(t->marks & T_LINE) && at < offset; t++) {
		at += column_after(s->text + t[-1].at, t->at - t[-1].at);
		if (at == offset && phrase_opens_block(s, t - 1))
			return true;
	}
	return false;
}

/* Would a later line, in brackets or not, fail to be right of that column? */
static bool
is_outdented(const struct lean *s, const struct token *t, uint32_t limit)
{
	const struct token *end = s->tokens + s->commands[0].end;
	uint32_t at;

	while (++t < end)
		if (t->marks & T_LINE && (at = token_column(s, t)) > 0 &&
		    at <= limit)
			return true;
	return false;
}

/*
 * The column for a first tactic: that of the next tactic, or one to the left of
 * lines that only carry it on.  "given" is where it would fall if appended.
 */
static uint32_t
choose_column(const struct lean *s, const struct token *first, uint32_t given)
{
	uint32_t indent = token_column(s, first);
	struct lines l = measure(s, first);

	if (l.step == NONE)
		return is_outdented(s, first, given) ? indent : given;
	if (indent >= INDENT && l.step > indent && !l.sure)
		return indent;
	if (l.step > given && opens_at(s, first, l.step - given))
		return given;
	if (l.step <= indent || l.step == given)
		return l.step;
	if (opens_at(s, first, l.step - indent))
		return indent;
	if (l.sure)
		return l.step;
	if (given < l.step)
		return given;
	return indent > 0 ? indent : l.step;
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
 * Is a later line a tactic of the proof itself?  Such a line is among the
 * leftmost, and no block opens in its column.  Unless the first word is "have"
 * or the like, it is no further right than that word.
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
		tactic |= !block && phrase_begun(s, t) == P_TACTIC;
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
		if (t->marks & T_LINE) {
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

/*
 * Join a statement and its continuation into one text.  The model may have been
 * shown any ending of the statement, so we read from the continuation whether
 * it needs "by" and in which column it begins.  The statement's ending decides
 * only where the continuation is ambiguous.
 */

#include <string.h>

#include "base/utf8.h"
#include "indent.h"
#include "phrase.h"
#include "plan.h"

/* Does a command bind a word of the continuation, as in "(h k : p)"? */
static bool
binds(const struct lean *problem, const struct command *c, const struct lean *s,
    uint32_t word)
{
	uint32_t end = c->role == CONTEXT ? c->end : c->body, i;
	const struct token *t = problem->tokens;
	bool found;

	for (i = c->signature; i < end; i++) {
		if (!word_is(t[i].word, IS_OPENER))
			continue;
		for (found = false; t[i + 1].kind == K_NAME; i++)
			found |= tokens_agree(s, word, problem, i + 1, 1) == 1;
		if (found && problem->text[t[i + 1].at] == ':')
			return true;
	}
	return false;
}

/* Does the problem declare that word of the continuation, or bind it? */
static bool
is_declared(const struct problem *p, const struct lean *s, uint32_t word)
{
	const struct lean *problem = &p->source;
	const struct command *c, *target = problem->commands + p->last_target;

	for (c = problem->commands; c < target; c++)
		if (c->name != NONE ?
			tokens_agree(s, word, problem, c->name, 1) == 1 :
			word_is(c->word, IS_SCOPING) &&
			    binds(problem, c, s, word))
			return true;
	return binds(problem, target, s, word);
}

/* Does an earlier token of the continuation, perhaps a pattern, spell it? */
static bool
is_repeated(const struct lean *s, uint32_t word)
{
	uint32_t i;

	for (i = 0; i < word; i++)
		if (tokens_agree(s, i, s, word, 1) == 1)
			return true;
	return false;
}

/* P_TACTIC or P_TERM, if the continuation is plainly the one or the other. */
static enum phrase
classify(const struct problem *p, const struct lean *s)
{
	enum phrase phrase;
	uint32_t word;

	if (s->ntokens == 0 || s->too_large)
		return P_UNKNOWN;
	word = phrase_deciding_token(s);
	phrase = phrase_at(s, s->tokens + word);
	if (phrase == P_TERM || phrase == P_NOTHING)
		return phrase;
	if (phrase == P_TACTIC && is_repeated(s, word))
		phrase = P_EITHER;
	if (phrase != P_TACTIC && indent_shows_tactics(s))
		return P_TACTIC;
	if (is_declared(p, s, word))
		return phrase == P_UNKNOWN ? P_TERM : P_EITHER;
	return s->ntokens == 1 && phrase_is(s, s->tokens, "rfl") ? P_RFL :
								   phrase;
}

/*
 * Append "omit ... in" for each "include" that holds at the last target.  Lean
 * would make those variables hypotheses of the disproof too.
 */
static void
add_omissions(const struct problem *p, struct buf *out)
{
	const struct lean *s = &p->source;
	const struct command *c;
	uint32_t from, i;

	for (i = 0; i < p->last_target; i++) {
		c = s->commands + i;
		from = token_end(s->tokens + c->head);
		if (c->closer < p->last_target)
			i = c->closer;
		else if (c->word == W_INCLUDE)
			buf_printf(out, "omit%.*s in\n",
			    (int)(token_end(s->tokens + c->end - 1) - from),
			    s->text + from);
	}
}

/* End the last target in "sorry", and state its negation as far as the ":=". */
static void
add_negation(const struct problem *p, struct buf *out)
{
	const struct lean *s = &p->source;
	const struct token *t = s->tokens + s->commands[p->last_target].name;

	buf_puts(out, ":= by sorry\n");
	add_omissions(p, out);
	buf_printf(out, "theorem %.*s.disproof : ¬ type_of%% @%.*s ",
	    (int)t->len, s->text + t->at, (int)t->len, s->text + t->at);
}

/*
 * Append the statement as far as the byte "end", which is in its last proof.  A
 * verdict may show the code, so the answers in comments are left out.  For a
 * disproof, that proof is one of the negation.
 */
static void
add_statement(const struct problem *p, uint32_t end, struct buf *out)
{
	const struct lean *s = &p->source;
	const struct command *c, *target = s->commands + p->last_target;
	uint32_t done = 0, from, to;

	for (c = s->commands + p->header; c < target; c++)
		if (problem_has_key_below(p, c, &from, &to)) {
			buf_add(out, s->text + done, from - done);
			done = to;
		}
	if (p->goal == GOAL_DISPROVE) {
		from = done;
		done = s->tokens[target->body].at;
		buf_add(out, s->text + from, done - from);
		add_negation(p, out);
	}
	buf_add(out, s->text + done, end - done);
}

/* Append the white space after a target's last token, without its comments. */
static void
add_gap(const struct lean *s, const struct token *last, struct buf *out)
{
	const char *gap = s->text + token_end(last),
		   *end = s->text + last[1].at;
	const char *line = memrchr(gap, '\n', (size_t)(end - gap));

	if (line != NULL)
		buf_putc(out, '\n');
	line = line != NULL ? line + 1 : gap;
	if (last[1].kind == K_END && line + strspn(line, " ") == end)
		buf_add(out, line, (size_t)(end - line));
}

/* Append the statement less any final "sorry". */
static void
add_until_sorry(
    const struct problem *p, const struct token *last, struct buf *out)
{
	add_statement(
	    p, token_is_sorry(last) ? last->at : token_end(last), out);
	add_gap(&p->source, last, out);
}

/* Keep the continuation from running into the last token. */
static void
add_separator(const char *text, size_t len, struct buf *out)
{
	if (len > 0 && strchr(" \r\n", *text) == NULL && out->len > 0 &&
	    strchr(" \n", out->data[out->len - 1]) == NULL)
		buf_putc(out, ' ');
}

/*
 * Append the statement of a target whose proof is not begun, with "by" if the
 * continuation needs it.  Returns whether it does.
 */
static bool
add_opening(const struct problem *p, const struct token *last,
    enum phrase phrase, struct buf *out)
{
	const struct command *target = p->source.commands + p->last_target;
	const struct token *body = p->source.tokens + target->body;
	bool stub = command_stub(&p->source, target) != NONE;
	bool by = body[1].word == W_BY || !stub;
	bool tactics =
	    phrase == P_TACTIC || phrase == P_RFL || (by && phrase != P_TERM);

	if (stub && tactics == by &&
	    !token_is_open_answer(&p->source, target->end - 2))
		add_until_sorry(p, last, out);
	else {
		add_statement(p, body->at, out);
		buf_puts(out, tactics ? ":= by" : ":=");
		/* Each "rfl" proves some goals that the other does not. */
		if (phrase == P_RFL && !by)
			buf_puts(out, " first | exact rfl |");
		add_gap(&p->source, last, out);
	}
	return tactics;
}

/* Is the target's proof begun, with no "sorry" but one at its end? */
static bool
is_begun(const struct lean *s, const struct command *c)
{
	return command_stub(s, c) == NONE &&
	    token_is_sorry(s->tokens + c->end - 1) &&
	    find_word(s, W_SORRY, c->body, c->end - 1) == NONE;
}

/* Of a proof such as "by intro h; sorry", the first tactic; else NULL. */
static const struct token *
inline_tactics(const struct lean *s, const struct command *c)
{
	const struct token *first = s->tokens + c->body + 2, *t;
	const struct token *last = s->tokens + c->end - 1;

	if (first[-1].word != W_BY || !phrase_is(s, last - 1, ";"))
		return NULL;
	for (t = first; t <= last; t++)
		if ((t > first && t->marks & T_LINE_START) ||
		    phrase_opens_block(s, t))
			return NULL;
	return first;
}

/*
 * Append a statement whose tactics share a line with its "sorry", and a
 * continuation with lines to the left of them.  The statement's tactics go on
 * a line of their own, in the column of the continuation's.
 */
static void
add_realigned(const struct problem *p, const struct token *first,
    const struct token *last, const struct lean *s, struct buf *out)
{
	static struct lean indented;
	struct buf text = { 0 };

	indent_tactics(s, s->tokens, NONE, &text);
	lean_lex(&indented, text.data, text.len, false);
	add_statement(p, token_end(first - 1), out);
	buf_printf(out, "\n%*s%.*s\n",
	    (int)token_column(&indented, indented.tokens), "",
	    (int)(token_end(last - 1) - first->at), p->source.text + first->at);
	buf_add(out, text.data, text.len);
	buf_free(&text);
}

/* Append the statement and a continuation that is valid text. */
static void
add_joined(const struct problem *p, const struct lean *s, struct buf *out)
{
	const struct lean *problem = &p->source;
	const struct command *target = problem->commands + p->last_target;
	const struct token *last = problem->tokens + target->end - 1;
	const struct token *first = s->tokens, *given;
	bool begun = is_begun(problem, target) && p->goal != GOAL_DISPROVE;
	bool tactics;

	if (begun && (given = inline_tactics(problem, target)) != NULL &&
	    indent_falls_short(s, token_column(problem, given))) {
		add_realigned(p, given, last, s, out);
		return;
	}
	if (begun) {
		add_until_sorry(p, last, out);
		tactics = last->marks & T_LINE_START &&
		    !token_at_margin(problem, last);
	} else {
		tactics = add_opening(p, last, classify(p, s), out);
		first += first->word == W_BY;
		tactics |= first > s->tokens;
	}
	add_separator(s->text, s->len, out);
	if (tactics && first->kind != K_END && !s->too_large)
		indent_tactics(
		    s, first, begun ? token_column(problem, last) : NONE, out);
	else
		buf_add(out, s->text, s->len);
}

/* Append the statement and its continuation, which may be any bytes. */
void
join(const struct problem *p, const char *text, size_t len, struct buf *out)
{
	static struct lean s;
	size_t valid = utf8_span(text, strnlen(text, len));

	lean_lex(&s, text, valid, false);
	lean_split(&s);
	add_joined(p, &s, out);
	buf_add(out, text + s.len, len - s.len);
}

/*
 * Append the problem as its own candidate, for goal=statement: with a "sorry"
 * wherever a proof breaks off, and without the answers in comments.
 */
void
join_nothing(const struct problem *p, struct buf *out)
{
	const struct lean *s = &p->source;
	const struct command *c;
	const struct token *last;
	uint32_t done = 0, from, to;

	for (c = s->commands + p->header; c < s->commands + s->ncommands; c++) {
		last = s->tokens + c->end - 1;
		if (c->role != CONTEXT &&
		    (last->word == W_ASSIGN || last->word == W_BY)) {
			buf_add(out, s->text + done, token_end(last) - done);
			buf_puts(out, " sorry");
			done = token_end(last);
		}
		if (problem_has_key_below(p, c, &from, &to)) {
			buf_add(out, s->text + done, from - done);
			for (done = from; done < to; done++)
				if (s->text[done] == '\n')
					buf_putc(out, '\n');
		}
	}
	buf_add(out, s->text + done, s->len - done);
}

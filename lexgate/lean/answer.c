/*
 * What a job adds to its problem: the answers to holes, and whether the
 * candidate is a continuation.  From these come the problem's hash, and the
 * text that the judge reads.
 */

#include <string.h>

#include "problem.h"

#define BLANKS " \t"

/* The line comment that begins the line after "p", or NULL. */
static const char *
comment_below(const char *p, const char *end)
{
	if ((p = scan_line(p, end)) == end)
		return NULL;
	p += 1 + strspn(p + 1, BLANKS);
	return p[0] == '-' && p[1] == '-' ? p : NULL;
}

/*
 * PutnamBench's answer: the run of line comments directly below a hole, from
 * after the first "--" to the end of the last line.
 */
static bool
answer_comment(const struct lean *s, const struct command *hole, uint32_t *from,
    uint32_t *to)
{
	const char *p = s->text + token_end(s->tokens + hole->end - 1);
	const char *end = s->text + s->tokens[hole->end].at, *next;

	for (p += strspn(p, BLANKS); p < end && *p == '/';
	     p += strspn(p, BLANKS))
		if ((p = scan_comment(p, end)) == NULL)
			return false;
	if ((p = comment_below(p, end)) == NULL)
		return false;
	*from = (uint32_t)(p + 2 - s->text);
	while ((next = comment_below(p, end)) != NULL)
		p = next;
	*to = (uint32_t)(scan_line(p, end) - s->text);
	return true;
}

/*
 * Where a comment below a sorried definition or instance may hold a key, which
 * no prover and no verdict is to get.
 */
bool
problem_has_key_below(const struct problem *p, const struct command *c,
    uint32_t *from, uint32_t *to)
{
	return p->filling != HOLES_FREE && c->role != CONTEXT &&
	    (command_defines(c) || c->word == W_INSTANCE) &&
	    answer_comment(&p->source, c, from, to);
}

/* Append what fills a hole: the job's answer, or else any comment's text. */
static void
add_answer(const struct problem *p, uint32_t hole, struct buf *out)
{
	const struct lean *s = &p->source;
	const char *end, *line, *next;
	uint32_t from, to;

	if (hole == p->answered_hole) {
		buf_add(out, p->answer.text, p->answer.len);
		return;
	}
	if (!answer_comment(s, s->commands + hole, &from, &to))
		return;
	end = s->text + to;
	for (line = s->text + from; (next = comment_below(line, end)) != NULL;
	     line = next + 2)
		buf_add(out, line, (size_t)(scan_line(line, end) + 1 - line));
	buf_add(out, line, (size_t)(end - line));
}

/*
 * Append the bytes "from" to "to" of a command, the problem's or a candidate's,
 * with the key in each "answer(sorry)" of its signature.  If "marked", each is
 * wrapped in a function by which the judge finds it again.
 */
void
problem_fill(const struct problem *p, const struct lean *s,
    const struct command *c, uint32_t from, uint32_t to, bool marked,
    struct buf *out)
{
	uint32_t i, left = c->answers;

	for (i = c->signature; left > 0 && s->tokens[i].at < to; i++) {
		if (!token_is_open_answer(s, i))
			continue;
		buf_add(out, s->text + from, s->tokens[i].at - from);
		/* As an operator, the mark does not move a cast in the key. */
		if (marked)
			buf_puts(out, "unop% _root_.proofgate_answer ");
		if (p->filling == HOLES_FREE)
			buf_puts(out, "sorry");
		else
			buf_printf(out, "(\n%s\n)", p->answer.text);
		from = token_end(s->tokens + i);
		left--;
	}
	buf_add(out, s->text + from, to - from);
}

/* Append a command as far as the token "end". */
static void
add_command(const struct problem *p, uint32_t i, uint32_t end, bool marked,
    struct buf *out)
{
	const struct lean *s = &p->source;
	const struct command *c = s->commands + i;
	uint32_t from = command_start(s, c), start, stop;

	/* The prover may get this, so leave out a key in the comment above. */
	if (i > 0 && c[-1].role == HOLE &&
	    problem_has_key_below(p, c - 1, &start, &stop) && stop > from)
		from = stop;
	problem_fill(
	    p, s, c, from, token_end(s->tokens + end - 1), marked, out);
}

/* The text of a sorried instance, whichever way the problem ends it. */
void
problem_stub(const struct problem *p, uint32_t i, struct buf *out)
{
	add_command(p, i, p->source.commands[i].body, false, out);
	buf_puts(out, " := by sorry");
}

/* The text of one command after the header, for the judge or for a prover. */
void
problem_piece(
    const struct problem *p, uint32_t i, bool for_judge, struct buf *out)
{
	const struct command *c = p->source.commands + i;

	add_command(p, i, c->role == CONTEXT ? c->end : c->body,
	    for_judge && c->role == TARGET, out);
	if (c->role == HOLE && p->filling != HOLES_FREE) {
		buf_puts(out, " := (\n");
		add_answer(p, i, out);
		buf_puts(out, "\n)");
	} else if (c->role != CONTEXT)
		buf_puts(out, " := by sorry");
}

/* Append tokens for hashing, each followed by a byte that UTF-8 never has. */
void
hash_tokens(struct buf *out, const struct lean *s, uint32_t from, uint32_t to)
{
	const struct token *t = s->tokens + from, *end = s->tokens + to;

	for (; t < end; t++) {
		buf_add(out, s->text + t->at, t->len);
		buf_putc(out, '\xff');
	}
}

/* Lex a hole's answer.  Valid until the next call. */
static const struct lean *
read_answer(const struct problem *p, uint32_t hole)
{
	static struct buf text;
	static struct lean term;

	buf_reset(&text);
	add_answer(p, hole, &text);
	lean_lex(&term, text.data, text.len, false);
	lean_split(&term);
	return &term;
}

/* Could it be one whole term?  Only Lean can tell that it is. */
static bool
is_term(const struct lean *s)
{
	const struct token *last = s->tokens + s->ntokens - 1;

	return s->ntokens > 0 && !s->too_large && s->ncommands == 1 &&
	    s->commands[0].word == W_NONE &&
	    find_word(s, W_SORRY, 0, s->ntokens) == NONE &&
	    last->word != W_UNCLOSED && last->word != W_DOT &&
	    !(last->kind == K_SYMBOL && word_is(last->word, IS_BEFORE_TERM));
}

/* A fault of the problem's, at one of its commands. */
static struct fault
fault_at(const struct problem *p, uint32_t command, const char *text)
{
	const struct lean *s = &p->source;

	return (struct fault){ text, "unsupported_statement",
		s->tokens[s->commands[command].head].at };
}

/* Say what is wrong with an answer, without giving the answer away. */
static struct fault
answer_fault(const struct problem *p, uint32_t hole, const struct lean *term)
{
	const struct lean *s = &p->source;
	struct fault fault = fault_at(p, hole, NULL);

	if (s->commands[hole].answers > 0 && p->answers > 1)
		fault.text = "the statement has several `answer(sorry)`, and a "
			     "job has one `answer`; choose a theorem with "
			     "targets=, or leave them to the candidate with "
			     "holes=free";
	else if (s->commands[hole].answers > 0 && hole != p->answered_hole)
		fault.text = "the statement has `answer(sorry)`; give the "
			     "answer in the job's `answer` field, or leave it "
			     "to the candidate with holes=free";
	else if (term->ntokens == 0 && p->holes == 1)
		fault.text = "the statement has an answer hole; give the "
			     "answer in the job's `answer` field, or in a "
			     "comment on the next line, or leave it to the "
			     "candidate with holes=free";
	else if (term->ntokens == 0)
		fault.text = "the statement has several answer holes; give "
			     "each its answer in a comment on the next line, "
			     "or leave them to the candidate with holes=free";
	else if (hole == p->answered_hole)
		fault.text = "the answer is not one complete term";
	else
		fault.text = "the comment below this hole was taken as the "
			     "answer, but is not one complete term; put a "
			     "blank line before any remark, or use holes=free";
	return fault;
}

/* Has a sorried instance an answer that may be a term? */
static bool
has_key(struct problem *p, uint32_t instance)
{
	if (p->answer.ntokens > 0 && p->holes + p->answers == 0) {
		p->answered_hole = instance;
		if (is_term(read_answer(p, instance)))
			return true;
		p->answered_hole = NONE;
	}
	return is_term(read_answer(p, instance));
}

/* Does the job's one answer belong here, if no instance can have it? */
static bool
takes_answer(const struct problem *p, const struct command *c)
{
	if (p->answers > 0)
		return p->answers == 1 && c->answers == 1;
	return p->holes == 1 && c->role == HOLE && command_defines(c);
}

/* Is a sorried instance before a target a hole?  With no keys, any may be. */
static bool
is_instance_hole(struct problem *p, uint32_t i)
{
	const struct command *c = p->source.commands + i;

	if (c->is_named_target || c->is_assumed)
		return false;
	if (p->filling != HOLES_FREE)
		return has_key(p, i);
	return !p->continued && (!c->is_spared || c->is_needed_instance);
}

/*
 * Give their roles to the sorried commands whose role depends on the job.
 * Returns whether the problem then has a hole of any kind.
 */
static bool
assign_job_roles(struct problem *p)
{
	struct command *c;
	uint32_t i;
	bool any = p->holes + p->answers > 0;

	p->answered_hole = NONE;
	for (i = p->header; i < p->source.ncommands; i++) {
		c = p->source.commands + i;
		if (c->role == CONTEXT)
			continue;
		if (p->answer.ntokens > 0 && takes_answer(p, c))
			p->answered_hole = i;
		if (i >= p->last_target || command_defines(c))
			continue;
		if (c->word == W_INSTANCE && is_instance_hole(p, i))
			c->role = HOLE;
		else
			c->role =
			    p->continued || c->is_spared ? UNPROVED : TARGET;
		any |= c->role == HOLE;
	}
	return any;
}

/* What keeps the options from fitting the problem or the job, or NULL. */
static const char *
misfit(const struct problem *p, bool has_holes)
{
	const struct command *c = p->source.commands + p->last_target;
	bool must_fill = has_holes && p->filling != HOLES_GIVEN;

	if (p->continued && must_fill)
		return "a continuation cannot fill a hole; give whole files, "
		       "leave the hole out with targets=, or use holes=given";
	if (p->continued && p->has_named_targets && p->targets > 1)
		return "a continuation proves one target; name only one with "
		       "targets=";
	if (p->goal != GOAL_DISPROVE && p->goal != GOAL_EITHER)
		return NULL;
	if (must_fill)
		return "a candidate that fills a hole could choose a statement "
		       "to disprove; use holes=given";
	if ((p->targets > 1 && !p->continued) || c->name == NONE ||
	    !command_is_theorem(c))
		return "only one named theorem can be disproved; choose it with "
		       "targets=";
	return NULL;
}

/*
 * Hash the problem's tokens and answers, and check each answer.  The targets'
 * endings are left out, so that ":= by sorry" and ":=" hash alike.
 */
static void
hash_problem(struct problem *p)
{
	static struct buf tokens;
	const struct lean *s = &p->source, *term;
	const struct command *c;
	uint32_t done = 0, i;
	struct hash hash;

	buf_reset(&tokens);
	for (i = p->header; p->fault.text == NULL && i < s->ncommands; i++) {
		if ((c = s->commands + i)->role == CONTEXT)
			continue;
		hash_tokens(&tokens, s, done, c->body);
		buf_putc(&tokens, '\xff');
		done = c->end;
		if ((c->role != HOLE && c->answers == 0) ||
		    p->filling == HOLES_FREE)
			continue;
		term = read_answer(p, i);
		if ((!is_term(term) ||
			(c->answers > 0 && i != p->answered_hole)) &&
		    p->answer_fault.text == NULL)
			p->answer_fault = answer_fault(p, i, term);
		hash_tokens(&tokens, term, 0, term->ntokens);
	}
	hash_tokens(&tokens, s, done, s->ntokens);
	buf_puts(&tokens, buf_str(&p->question));
	hash_init(&hash);
	hash_field(&hash, buf_str(&tokens), tokens.len);
	hash_end(&hash, p->hash);
}

/* Complete a problem with a job's answer, which may be NULL. */
void
problem_answer(struct problem *p, const char *text, size_t len, bool continued)
{
	if (text == NULL || p->filling == HOLES_FREE ||
	    (p->holes + p->answers == 0 && p->instances != 1))
		len = 0;
	if (p->answered && lean_text_equals(&p->answer, text, len) &&
	    p->continued == continued)
		return;
	p->answered = false;
	p->continued = continued;
	p->answer_fault.text = NULL;
	lean_lex(&p->answer, text, len, false);
	if (p->fault.text == NULL)
		p->answer_fault =
		    fault_at(p, p->last_target, misfit(p, assign_job_roles(p)));
	hash_problem(p);
	buf_reset(&p->json);
	p->answered = true;
}

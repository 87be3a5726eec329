/* The members of a plan: see proofgate-plan(5). */

#include <sys/param.h>

#include "plan.h"

/* A list of steps being written.  Neighbouring ranges become one. */
struct writer {
	struct buf *out;
	uint32_t from, to; /* the range not yet written; empty if equal */
	bool example;
	bool secret;
};

static struct buf scratch;

/* Write what has been gathered in "scratch" as a string. */
static void
put_scratch(struct buf *b, const char *key)
{
	json_put_key(b, key);
	json_put_string(b, scratch.data, scratch.len);
	buf_reset(&scratch);
}

static void
spell_imports(const struct lean *s)
{
	const struct command *c;
	const struct token *t;

	for (c = s->commands;
	     c < s->commands + s->ncommands && command_imports(c); c++)
		for (t = s->tokens + c->first; t < s->tokens + c->end; t++) {
			buf_add(&scratch, s->text + t->at, t->len);
			buf_putc(
			    &scratch, t + 1 < s->tokens + c->end ? ' ' : '\n');
		}
}

/*
 * Must what a candidate chooses for it be computable?  "may_choose" says that
 * it lies in a noncomputable section.
 */
static bool
is_program(const struct problem *p, const struct command *c, bool may_choose)
{
	return p->filling == HOLES_FREE && !may_choose &&
	    (c->role == TARGET || c->role == HOLE) &&
	    (command_defines(c) || c->word == W_INSTANCE) &&
	    find_word(&p->source, W_NONCOMPUTABLE, c->modifiers, c->head) ==
	    NONE;
}

/* One command after the header, for the judge. */
static void
put_piece(struct buf *b, const struct problem *p, uint32_t i, uint32_t line,
    bool may_choose)
{
	static const char *const roles[] = { [CONTEXT] = "context",
		[TARGET] = "target",
		[HOLE] = "hole",
		[UNPROVED] = "context" };
	const struct command *c = p->source.commands + i;
	bool keyed = c->role == HOLE && p->filling != HOLES_FREE;

	json_open(b, NULL, '{');
	problem_piece(p, i, true, &scratch);
	put_scratch(b, "text");
	json_add_number(b, "line", line);
	json_add_string(b, "role", roles[c->role]);
	if (c->role == TARGET && c->word == W_EXAMPLE)
		json_add_bool(b, "example", true);
	json_add_flag(b, "answers", c->role == TARGET && c->answers > 0);
	json_add_flag(b, "program", is_program(p, c, may_choose));
	if (keyed && i != p->answered_hole)
		json_add_bool(b, "comment", true);
	/*
	 * The judge may turn an instance back into a target, and then needs
	 * this text.  A continuation could not prove it.
	 */
	if (keyed && c->word == W_INSTANCE && !p->continued) {
		problem_stub(p, i, &scratch);
		put_scratch(b, "open");
	}
	buf_putc(b, '}');
}

/* With no problem, "s" is a self-stated candidate, and gives only imports. */
static void
put_problem(struct buf *b, const struct lean *s, const struct problem *p)
{
	uint32_t at = 0, i, line = 1, noncomputable_until = 0, start;
	const struct command *c;

	spell_imports(s);
	put_scratch(b, "imports");
	json_add_bool(b, "module", s->tokens[0].word == W_MODULE);
	if (p == NULL)
		spell_imports(s);
	else
		buf_add(&scratch, s->text,
		    command_start(s, s->commands + p->header));
	put_scratch(b, "header");
	buf_puts(b, ",\"statement\":[");
	for (i = 0; p != NULL && i < s->ncommands; i++) {
		c = s->commands + i;
		if (c->word == W_SECTION &&
		    find_word(s, W_NONCOMPUTABLE, c->first, c->head) != NONE)
			noncomputable_until =
			    MAX(noncomputable_until, c->closer);
		for (start = command_start(s, c); at < start; at++)
			line += s->text[at] == '\n';
		if (i >= p->header && c->outer == i)
			put_piece(b, p, i, line, i < noncomputable_until);
	}
	buf_putc(b, ']');
}

static void
flush_range(struct writer *w)
{
	if (w->from == w->to)
		return;
	json_open(w->out, NULL, '{');
	buf_printf(w->out, "\"from\":%u,\"to\":%u%s}", w->from, w->to,
	    w->example ? ",\"example\":true" : "");
	w->from = w->to;
}

static void
put_range(struct writer *w, const struct lean *s, const struct command *c,
    bool example)
{
	uint32_t from = token_end(s->tokens + c->first - 1);

	if (from != w->to || example != w->example) {
		flush_range(w);
		w->from = from;
	}
	w->to =
	    c->end < s->ntokens ? token_end(s->tokens + c->end - 1) : s->len;
	w->example = example;
}

/* A step whose text is in "scratch". */
static void
put_text(struct writer *w)
{
	flush_range(w);
	json_open(w->out, NULL, '{');
	put_scratch(w->out, "text");
	buf_putc(w->out, '}');
}

/*
 * If the candidate's target lacks the problem's "open ... in" or the like, open
 * a section with those commands, as Lean does.  Returns true if the caller must
 * close it.  An "include" would add hypotheses to a disproof, so that gets
 * none.
 */
static bool
open_prefix(struct writer *w, const struct review *r, const struct command *c,
    const struct command *o)
{
	const struct lean *s = &r->problem->source;
	const struct token *t, *end = s->tokens + o->modifiers;
	const struct token *from = s->tokens + o->first;
	bool disproof = c->paired_with == NONE;

	if (o->role == CONTEXT || o->first == o->modifiers ||
	    (c->first < c->modifiers &&
		(r->code.tokens[c->first].marks |
		    r->code.tokens[c->modifiers - 1].marks) &
		    T_FROM_PROBLEM))
		return false;
	buf_puts(&scratch, "section\n");
	for (t = s->tokens + o->first; t < end; t++)
		if (t->word == W_IN && (t + 1 == end || t[1].marks & T_HEAD)) {
			if (s->text[from->at] != '#' && /* not #guard_msgs */
			    !(disproof && from->word == W_INCLUDE))
				buf_add(&scratch, s->text + from->at,
				    t->at - from->at);
			buf_putc(&scratch, '\n');
			from = t + 1;
		}
	put_text(w);
	return true;
}

/*
 * Is it context that holds a "sorry"?  Then the plan uses the problem's text,
 * since a "sorry" in the candidate's own would count against it.
 */
static bool
is_sorried_context(const struct lean *s, const struct command *o)
{
	uint32_t i;

	for (i = o->first; o->role == CONTEXT && i < o->end; i++)
		if (word_is(s->tokens[i].word, IS_SORRY))
			return true;
	return false;
}

/* Write the problem's own text of a command. */
static void
put_supplied(struct writer *w, const struct problem *p, uint32_t i)
{
	const struct command *o = p->source.commands + i;

	problem_piece(p, i, false, &scratch);
	put_text(w);
	w->secret |= o->role == HOLE || o->answers > 0;
}

static void
put_command(struct writer *w, const struct review *r, const struct command *c)
{
	const struct problem *p = r->problem;
	const struct lean *s = &r->code;
	const struct command *o = NULL;
	bool section;

	if (p != NULL && c->paired_with != NONE)
		o = p->source.commands + c->paired_with;
	else if (p != NULL && (uint32_t)(c - s->commands) == r->disproof)
		o = p->source.commands + p->last_target;
	if (o != NULL && (c->restated || is_sorried_context(&p->source, o))) {
		put_supplied(w, p, c->paired_with);
		return;
	}
	section = o != NULL && open_prefix(w, r, c, o);
	if (c->answers > 0) {
		problem_fill(p, s, c, token_end(s->tokens + c->first - 1),
		    token_end(s->tokens + c->end - 1), false, &scratch);
		put_text(w);
		w->secret = true;
	} else
		put_range(w, s, c,
		    p == NULL ||
			(o != NULL && c->word == W_EXAMPLE &&
			    o->role == TARGET));
	if (section) {
		buf_puts(&scratch, "end");
		put_text(w);
	}
}

/*
 * Before the candidate's command "mine", write the problem's commands from
 * "next" on that the candidate left out, and return the new "next".  They go as
 * early as possible, so that helpers can use them: we stop only at one that the
 * candidate has further on.  Omitted checks stay out, and so do holes that the
 * candidate must fill.
 */
static uint32_t
put_omitted(
    struct writer *w, const struct review *r, uint32_t next, uint32_t mine)
{
	const struct problem *p = r->problem;
	const struct command *c, *o;
	uint32_t needed = 0;

	/*
	 * If "mine" is a target taken out of order, write all that precedes it
	 * now.
	 */
	if (mine < r->code.ncommands &&
	    r->code.commands[mine].paired_with != NONE)
		needed = r->code.commands[mine].paired_with;
	if (needed > p->last_target ||
	    p->source.commands[needed].role == CONTEXT)
		needed = 0;
	for (; next < p->last_target; next++) {
		o = p->source.commands + next;
		c = o->paired_with != NONE ? r->code.commands + o->paired_with :
					     NULL;
		if (c != NULL && !c->blank) {
			if (c->outer >= mine && next >= needed)
				break;
		} else if (o->role != TARGET && o->outer == next &&
		    (o->role != HOLE || p->filling == HOLES_GIVEN) &&
		    !command_is_check(&p->source, o))
			put_supplied(w, p, next);
	}
	return next;
}

/* Has the problem holes, and has the candidate a text for each? */
static bool
fills_holes(const struct review *r)
{
	const struct problem *p = r->problem;
	const struct command *o;
	bool any = false;

	for (o = p->source.commands + p->header;
	     o <= p->source.commands + p->last_target; o++) {
		if (o->role != HOLE && o->answers == 0 &&
		    !(p->filling == HOLES_FREE && o->role == TARGET &&
			command_defines(o)))
			continue;
		if (o->paired_with == NONE ||
		    command_stub(&r->code, r->code.commands + o->paired_with) !=
			NONE)
			return false;
		any = true;
	}
	return any;
}

/* Where a report may go on after a syntax error. */
static void
put_resumptions(struct buf *b, const struct lean *s)
{
	uint32_t i;

	json_open(b, "resume", '[');
	for (i = 1; i < s->ncommands; i++)
		if (s->commands[i].outer == i &&
		    s->commands[i].word != W_NONE) {
			json_put_comma(b);
			buf_printf(b, "%u", s->tokens[s->commands[i].first].at);
		}
	buf_putc(b, ']');
}

/* Returns whether a key is supplied. */
static bool
put_steps(struct buf *b, const struct review *r)
{
	const struct lean *s = &r->code;
	struct writer w = { .out = b };
	uint32_t i, next = r->problem != NULL ? r->problem->header : 0;

	buf_puts(b, ",\"steps\":[");
	for (i = 0; i < s->ncommands; i++) {
		if (s->commands[i].outer != i || s->commands[i].blank)
			continue;
		if (r->problem != NULL)
			next = put_omitted(&w, r, next, i);
		put_command(&w, r, s->commands + i);
	}
	flush_range(&w);
	buf_putc(b, ']');
	json_add_bool(b, "secret", w.secret);
	json_add_bool(b, "runs_code", r->runs_code);
	json_add_bool(
	    b, "meta_scan", r->policy->levels[SET_META_SCAN] != LEVEL_ANY);
	if (w.secret || (r->problem != NULL && fills_holes(r)))
		json_add_string(
		    b, "holes", w.secret ? "supplied" : "candidate");
	return w.secret;
}

/*
 * The problem's members are written once, and copied for each candidate.  A
 * "refusal" stands, whatever Lean reports.  Returns whether a key is supplied.
 */
bool
put_plan(struct buf *b, const struct review *r, const struct task_options *task,
    const struct buf *refusal)
{
	struct problem *p = r->problem;
	bool supplied;

	buf_puts(b, "\"plan\":{");
	if (p == NULL)
		put_problem(b, &r->code, NULL);
	else {
		if (p->json.len == 0)
			put_problem(&p->json, &p->source, p);
		buf_add(b, p->json.data, p->json.len);
	}
	supplied = put_steps(b, r);
	task_put(b, "task", task);
	if (task_reports(task))
		put_resumptions(b, &r->code);
	if (refusal->len > 0)
		buf_printf(b, ",\"refusal\":{%s}", refusal->data);
	buf_putc(b, '}');
	return supplied;
}

/*
 * Pair the candidate's commands with the problem's header, holes and targets.
 * This is the same under every policy.
 */

#include "review.h"

static void
mark_from_problem(struct lean *s, uint32_t from, uint32_t to)
{
	for (; from < to; from++)
		s->tokens[from].marks |= T_FROM_PROBLEM;
}

static void
pair(struct review *r, uint32_t mine, uint32_t theirs)
{
	r->code.commands[mine].paired_with = theirs;
	r->problem->source.commands[theirs].paired_with = mine;
}

/*
 * Pair two commands if their tokens are the same.  The prover has run the
 * header already, so a repeat of it is blanked.  The exception is a scope that
 * the header closes: a helper inside it needs it opened again.
 */
static bool
pair_if_same(struct review *r, uint32_t mine, uint32_t theirs)
{
	const struct lean *problem = &r->problem->source;
	const struct command *o = problem->commands + theirs;
	struct command *c = r->code.commands + mine;
	uint32_t count = o->end - o->first;

	if (o->role != CONTEXT || c->end - c->first != count ||
	    tokens_agree(&r->code, c->first, problem, o->first, count) != count)
		return false;
	pair(r, mine, theirs);
	mark_from_problem(&r->code, c->first, c->end);
	c->blank = theirs < r->problem->header &&
	    !(o->enclosed && word_is(o->word, IS_SCOPING));
	return true;
}

static void
match_context(struct review *r)
{
	struct problem *p = r->problem;
	struct lean *s = &r->code;
	struct command *c;
	uint32_t i, found;

	for (i = 0; i < p->header && i < s->ncommands && pair_if_same(r, i, i);
	     i++)
		continue;
	r->repeated = i;
	for (i = 0; r->repeated == p->header && i < p->header; i++)
		s->commands[i].blank = true;
	for (i = r->repeated; i < s->ncommands; i++) {
		c = s->commands + i;
		if (c->outer == i && c->end - c->first <= p->longest &&
		    (found = index_find(
			 p, tokens_hash(s, c->first, c->end), true)) != NONE)
			pair_if_same(r, i, found);
		c->blank |= c->outer == i && command_imports(c);
	}
}

/*
 * A continuation's code begins with the problem's own commands.  Blank the
 * sorried ones, which it cannot fill, and the checks, which may need them.
 */
static void
match_continued(struct review *r)
{
	const struct problem *p = r->problem;
	const struct command *o;
	uint32_t i;

	for (i = p->header; i < p->last_target && i < r->code.ncommands; i++) {
		o = p->source.commands + i;
		if (o->role != CONTEXT)
			pair(r, i, i);
		r->code.commands[i].blank |=
		    o->role != CONTEXT || command_is_check(&p->source, o);
	}
}

static bool
is_unpaired(const struct lean *s, const struct command *c)
{
	return c->paired_with == NONE &&
	    s->commands[c->outer].paired_with == NONE &&
	    word_is(c->word, IS_DECLARATION);
}

static void
match_full_name(struct review *r, uint32_t mine)
{
	struct problem *p = r->problem;
	const struct command *c = r->code.commands + mine, *o;
	uint32_t found;

	if ((found = index_find(p, c->full_name, false)) == NONE)
		return;
	o = p->source.commands + found;
	if (o->role != CONTEXT && o->paired_with == NONE)
		pair(r, mine, found);
	else if (o->role != CONTEXT && r->second == NONE)
		r->second = mine;
	else if (o->role == CONTEXT && r->changed == NONE) {
		r->changed = mine;
		r->original = found;
		mark_from_problem(&r->code, c->head, c->head + 1);
	}
}

/*
 * Pair declarations by name, in three passes: full names; names as written, at
 * the top level; names as written, anywhere.  The last two serve a candidate
 * that leaves out the header, and so its namespace.  The judge makes sure that
 * the declaration really proves the target.
 */
static void
match_names(struct review *r)
{
	struct lean *s = &r->code;
	uint32_t body, found, i;
	struct command *c;
	int pass;

	for (pass = 0; pass < 3; pass++)
		for (i = 0; i < s->ncommands; i++) {
			found = NONE;
			if (!is_unpaired(s, c = s->commands + i))
				continue;
			if (c->name != NONE && pass == 0)
				match_full_name(r, i);
			else if (c->name != NONE &&
			    (pass == 2 || c->full_name == c->written_name))
				found = index_find(
				    r->problem, written_name_key(c), true);
			else if (c->name == NONE && pass == 0 &&
			    (body = command_body(s, c)) != NONE)
				found = index_find(r->problem,
				    signature_key(s, c, body), true);
			if (found != NONE &&
			    r->problem->source.commands[found].role != CONTEXT)
				pair(r, i, found);
		}
}

/*
 * Pair the nameless targets and holes that remain with the candidate's last
 * unpaired declarations of the same keyword.
 */
static void
match_leftovers(struct review *r, unsigned word)
{
	const struct lean *problem = &r->problem->source;
	uint32_t mine = r->code.ncommands, theirs = problem->ncommands;
	const struct command *c, *o;

	while (theirs-- > r->problem->header) {
		o = problem->commands + theirs;
		if (o->role == CONTEXT || o->word != word || o->name != NONE ||
		    o->paired_with != NONE ||
		    (o->is_spared && o->role == UNPROVED))
			continue;
		do {
			if (mine-- == 0)
				return;
			c = r->code.commands + mine;
		} while (c->word != word || c->name != NONE ||
		    !is_unpaired(&r->code, c));
		pair(r, mine, theirs);
	}
}

/*
 * Is a target's signature the problem's, with anything in each "answer(sorry)"?
 * Its end is found by the problem's length, not by parsing.  "mine" and
 * "theirs" are set to where the comparison ended.  With "mark", the tokens that
 * are the problem's are marked so, and the answers that are to be given the key
 * are counted.  What the candidate wrote in an answer stays its own.
 */
bool
same_signature(struct review *r, struct command *c, bool mark, uint32_t *mine,
    uint32_t *theirs)
{
	const struct lean *problem = &r->problem->source;
	const struct command *o = problem->commands + c->paired_with;
	struct lean *s = &r->code;
	unsigned next;

	for (*mine = c->signature, *theirs = o->signature; *theirs < o->body;
	     ++*mine, ++*theirs) {
		if (o->answers > 0 && token_is_open_answer(problem, *theirs)) {
			if (r->problem->filling == HOLES_GIVEN &&
			    token_is_open_answer(s, *mine))
				c->answers += mark;
			else {
				*mine =
				    skip_brackets_before(s, *mine - 1, c->end) -
				    1;
				++*theirs;
			}
		}
		if (tokens_agree(s, *mine, problem, *theirs, 1) == 0)
			return false;
		if (mark)
			mark_from_problem(s, *mine, *mine + 1);
	}
	next = s->tokens[*mine].word;
	return *mine < c->end &&
	    (next == W_ASSIGN || next == W_BAR || next == W_WHERE);
}

/*
 * Does the candidate only repeat a sorried command of the problem's, either
 * whole or as its signature and a "sorry"?
 */
static bool
is_left_sorried(struct review *r, struct command *c, const struct command *o)
{
	uint32_t count = o->end - o->first, mine, theirs;

	if (r->code.commands + c->outer != c)
		return false;
	if (c->end - c->first == count &&
	    tokens_agree(&r->code, c->first, &r->problem->source, o->first,
		count) == count)
		return true;
	return same_signature(r, c, false, &mine, &theirs) &&
	    mine == command_stub(&r->code, c);
}

/*
 * Find NAME.disproof.  A candidate that leaves out the header may leave out its
 * namespace too.
 */
static void
match_disproof(struct review *r)
{
	const struct problem *p = r->problem;
	const struct command *c, *o = p->source.commands + p->last_target;
	uint64_t full = name_hash("disproof", 8, o->full_name);
	uint64_t written = name_hash("disproof", 8, o->written_name);

	for (c = r->code.commands; c < r->code.commands + r->code.ncommands;
	     c++)
		if (c->name != NONE &&
		    (c->full_name == full || c->full_name == written))
			r->disproof = (uint32_t)(c - r->code.commands);
}

/*
 * If the candidate's tokens "first" to "end" begin or end with the problem's
 * "from" to "to", mark that part as the problem's.
 */
static void
mark_shared_end(
    struct review *r, uint32_t first, uint32_t end, uint32_t from, uint32_t to)
{
	const struct lean *problem = &r->problem->source;
	uint32_t count = to - from;

	if (count > end - first)
		return;
	if (tokens_agree(&r->code, first, problem, from, count) == count)
		mark_from_problem(&r->code, first, first + count);
	else if (tokens_agree(&r->code, end - count, problem, from, count) ==
	    count)
		mark_from_problem(&r->code, end - count, end);
}

/* A theorem that is disproved needs no proof, nor does one that is spared. */
static bool
may_stay_sorried(const struct review *r, const struct command *o)
{
	return o->role == TARGET ? r->disproof != NONE :
				   o->role == UNPROVED && o->is_spared;
}

/* Mark the tokens of a target or a hole that the candidate only repeats. */
static void
mark_declaration(struct review *r, const struct command *o)
{
	struct command *c = r->code.commands + o->paired_with;
	uint32_t mine, theirs;

	if (may_stay_sorried(r, o) && is_left_sorried(r, c, o)) {
		c->restated = true;
		mark_from_problem(&r->code, c->first, c->end);
		return;
	}
	mark_shared_end(r, c->first, c->modifiers, o->first, o->modifiers);
	mark_shared_end(r, c->modifiers, c->head, o->modifiers, o->head);
	if (c->word == o->word ||
	    (command_defines(c) && command_defines(o) && o->role == HOLE))
		mark_from_problem(&r->code, c->head, c->head + 1);
	if (c->name != NONE)
		mark_from_problem(&r->code, c->name, c->name + 1);
	if (same_signature(r, c, false, &mine, &theirs))
		same_signature(r, c, true, &mine, &theirs);
	/* Treat a hole that is copied unfilled as left out. */
	c->blank |= o->role == HOLE && r->problem->filling == HOLES_GIVEN &&
	    c->outer == o->paired_with && command_stub(&r->code, c) != NONE;
}

void
match(struct review *r)
{
	struct problem *p = r->problem;
	struct lean *s = &r->code;
	uint32_t i;

	r->changed = r->second = r->disproof = NONE;
	if (p == NULL) {
		for (i = 0;
		     i < s->ncommands && command_imports(s->commands + i); i++)
			s->commands[i].blank = true;
		return;
	}
	index_reset(p);
	match_context(r);
	if (p->continued)
		match_continued(r);
	match_names(r);
	match_leftovers(r, W_EXAMPLE);
	match_leftovers(r, W_INSTANCE);
	if (p->goal == GOAL_DISPROVE || p->goal == GOAL_EITHER)
		match_disproof(r);
	for (i = p->header; i < p->source.ncommands; i++)
		if (p->source.commands[i].role != CONTEXT &&
		    p->source.commands[i].paired_with != NONE)
			mark_declaration(r, p->source.commands + i);
}

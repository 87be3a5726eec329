/*
 * Which commands of a candidate are the problem's own: its header repeated,
 * its holes and its targets.  No policy has a say in this.
 */

#include <stdlib.h>

#include "review.h"

#define WRITTEN 1 /* keeps keys of different kinds apart */

static int
key_order(const void *a, const void *b)
{
	const struct key *x = a, *y = b;

	if (x->hash != y->hash)
		return x->hash < y->hash ? -1 : 1;
	return (x->command > y->command) - (x->command < y->command);
}

static void
add_key(struct problem *p, uint64_t hash, uint32_t command)
{
	struct key key = { hash, command, 0 };

	buf_add(&p->keys, &key, sizeof(key));
}

/* What has no name is known by its signature. */
static uint64_t
anonymous(const struct lean *s, const struct command *c, uint32_t body)
{
	return tokens_hash(s, c->signature, body) + c->word;
}

int
problem_index(struct problem *p)
{
	const struct lean *s = &p->source;
	const struct command *c;
	uint32_t i;

	buf_reset(&p->keys);
	p->longest = 0;
	for (i = 0; i < s->ncommands; i++) {
		c = s->commands + i;
		if (c->name != NONE)
			add_key(p, c->full_name, i);
		if (c->role != CONTEXT)
			add_key(p,
			    c->name != NONE ? c->written_name + WRITTEN :
					      anonymous(s, c, c->body),
			    i);
		else if (c->outer == i) {
			add_key(p, tokens_hash(s, c->first, c->end), i);
			if (c->end - c->first > p->longest)
				p->longest = c->end - c->first;
		}
	}
	if (p->keys.failed)
		return -1;
	qsort(p->keys.data, p->keys.len / sizeof(struct key),
	    sizeof(struct key), key_order);
	return 0;
}

/* The problem's first command with a key: of all, or of those "unused". */
static uint32_t
look_up(struct problem *p, uint64_t hash, bool unused)
{
	struct key *keys = (void *)p->keys.data, *first, *k;
	size_t count = p->keys.len / sizeof(*keys), low = 0, high = count, mid;

	while (low < high)
		if (keys[mid = (low + high) / 2].hash < hash)
			low = mid + 1;
		else
			high = mid;
	if (low == count || (first = keys + low)->hash != hash)
		return NONE;
	if (!unused)
		return first->command;
	for (k = first + first->taken; k < keys + count && k->hash == hash;
	     k++) {
		if (p->source.commands[k->command].twin == NONE)
			return k->command;
		first->taken++;
	}
	return NONE;
}

static void
supply(struct lean *s, uint32_t from, uint32_t to)
{
	for (; from < to; from++)
		s->tokens[from].marks |= T_SUPPLIED;
}

static void
pair(struct review *r, uint32_t mine, uint32_t theirs)
{
	r->code.commands[mine].twin = theirs;
	r->problem->source.commands[theirs].twin = mine;
}

/*
 * Pair two commands if they are the same.  The header has run already, so its
 * commands are blanked; but where it closed a scope, a helper that the
 * candidate puts within needs the scope opened again.
 */
static bool
repeat(struct review *r, uint32_t mine, uint32_t theirs)
{
	const struct lean *problem = &r->problem->source;
	const struct command *o = problem->commands + theirs;
	struct command *c = r->code.commands + mine;
	uint32_t count = o->end - o->first;

	if (o->role != CONTEXT || c->end - c->first != count ||
	    tokens_agree(&r->code, c->first, problem, o->first, count) != count)
		return false;
	pair(r, mine, theirs);
	supply(&r->code, c->first, c->end);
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

	for (i = 0; i < p->header && i < s->ncommands && repeat(r, i, i); i++)
		continue;
	r->repeated = i;
	for (i = 0; r->repeated == p->header && i < p->header; i++)
		s->commands[i].blank = true;
	for (i = r->repeated; i < s->ncommands; i++) {
		c = s->commands + i;
		if (c->outer == i && c->end - c->first <= p->longest &&
		    (found = look_up(
			 p, tokens_hash(s, c->first, c->end), true)) != NONE)
			repeat(r, i, found);
		c->blank |= c->outer == i && command_imports(c);
	}
}

/*
 * A continuation's code begins with the problem's own commands.  Those that
 * it could not finish are blanked, and so are the checks that may need them.
 */
static void
match_stem(struct review *r)
{
	const struct problem *p = r->problem;
	const struct command *o;
	uint32_t i;

	for (i = p->header; i < p->last_target && i < r->code.ncommands; i++) {
		o = p->source.commands + i;
		if (o->role != CONTEXT)
			pair(r, i, i);
		r->code.commands[i].blank |=
		    o->role != CONTEXT || command_checks(&p->source, o);
	}
}

static bool
is_free(const struct lean *s, const struct command *c)
{
	return c->twin == NONE && s->commands[c->outer].twin == NONE &&
	    word_is(c->word, IS_DECLARATION);
}

static void
match_full_name(struct review *r, uint32_t mine)
{
	struct problem *p = r->problem;
	const struct command *c = r->code.commands + mine, *o;
	uint32_t found;

	if ((found = look_up(p, c->full_name, false)) == NONE)
		return;
	o = p->source.commands + found;
	if (o->role != CONTEXT && o->twin == NONE)
		pair(r, mine, found);
	else if (o->role != CONTEXT && r->second == NONE)
		r->second = mine;
	else if (o->role == CONTEXT && r->changed == NONE) {
		r->changed = mine;
		r->original = found;
		supply(&r->code, c->head, c->head + 1);
	}
}

/*
 * A candidate that leaves out the header cannot know its own namespace, so a
 * name as written will do, at the top level first.  The judge has the last
 * word on whether it is the target's.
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
			if (!is_free(s, c = s->commands + i))
				continue;
			if (c->name != NONE && pass == 0)
				match_full_name(r, i);
			else if (c->name != NONE &&
			    (pass == 2 || c->full_name == c->written_name))
				found = look_up(r->problem,
				    c->written_name + WRITTEN, true);
			else if (c->name == NONE && pass == 0 &&
			    (body = command_body(s, c)) != NONE)
				found = look_up(
				    r->problem, anonymous(s, c, body), true);
			if (found != NONE &&
			    r->problem->source.commands[found].role != CONTEXT)
				pair(r, i, found);
		}
}

/* Nameless targets and holes that are wanting take the last of their kind. */
static void
match_leftovers(struct review *r, unsigned word)
{
	const struct lean *problem = &r->problem->source;
	uint32_t mine = r->code.ncommands, theirs = problem->ncommands;
	const struct command *c, *o;

	while (theirs-- > r->problem->header) {
		o = problem->commands + theirs;
		if (o->role == CONTEXT || o->word != word || o->name != NONE ||
		    o->twin != NONE)
			continue;
		do {
			if (mine-- == 0)
				return;
			c = r->code.commands + mine;
		} while (c->word != word || c->name != NONE ||
		    !is_free(&r->code, c));
		pair(r, mine, theirs);
	}
}

/*
 * Is a target's signature the problem's?  Its end is found by the problem's
 * length, not by parsing.  "agree" is how many tokens are the same.
 */
bool
same_signature(const struct review *r, const struct command *c, uint32_t *agree)
{
	const struct lean *problem = &r->problem->source;
	const struct command *o = problem->commands + c->twin;
	uint32_t count = o->body - o->signature;
	unsigned next;

	*agree =
	    tokens_agree(&r->code, c->signature, problem, o->signature, count);
	next = r->code.tokens[c->signature + *agree].word;
	return *agree == count &&
	    (next == W_ASSIGN || next == W_BAR || next == W_WHERE);
}

/* Mark the problem's tokens "from" to "to" at either end of a run of ours. */
static void
supply_within(
    struct review *r, uint32_t first, uint32_t end, uint32_t from, uint32_t to)
{
	const struct lean *problem = &r->problem->source;
	uint32_t count = to - from;

	if (count > end - first)
		return;
	if (tokens_agree(&r->code, first, problem, from, count) == count)
		supply(&r->code, first, first + count);
	else if (tokens_agree(&r->code, end - count, problem, from, count) ==
	    count)
		supply(&r->code, end - count, end);
}

/* Mark what a target or a hole has from the problem. */
static void
supply_declaration(struct review *r, const struct command *o)
{
	struct command *c = r->code.commands + o->twin;
	uint32_t agree;

	supply_within(r, c->first, c->modifiers, o->first, o->modifiers);
	supply_within(r, c->modifiers, c->head, o->modifiers, o->head);
	if (c->word == o->word ||
	    (command_defines(c) && command_defines(o) && o->role == HOLE))
		supply(&r->code, c->head, c->head + 1);
	if (c->name != NONE)
		supply(&r->code, c->name, c->name + 1);
	if (same_signature(r, c, &agree))
		supply(&r->code, c->signature, c->signature + agree);
	/* A hole that is copied unfilled is as good as left out. */
	c->blank |= o->role == HOLE && c->outer == o->twin &&
	    command_stub(&r->code, c) != NONE;
}

void
match(struct review *r)
{
	struct problem *p = r->problem;
	struct lean *s = &r->code;
	struct key *keys;
	uint32_t i;

	r->changed = r->second = NONE;
	if (p == NULL) {
		for (i = 0;
		     i < s->ncommands && command_imports(s->commands + i); i++)
			s->commands[i].blank = true;
		return;
	}
	keys = (void *)p->keys.data;
	for (i = 0; i < p->keys.len / sizeof(*keys); i++)
		keys[i].taken = 0;
	for (i = 0; i < p->source.ncommands; i++)
		p->source.commands[i].twin = NONE;
	match_context(r);
	if (p->continued)
		match_stem(r);
	match_names(r);
	match_leftovers(r, W_EXAMPLE);
	match_leftovers(r, W_INSTANCE);
	for (i = p->header; i < p->source.ncommands; i++)
		if (p->source.commands[i].role != CONTEXT &&
		    p->source.commands[i].twin != NONE)
			supply_declaration(r, p->source.commands + i);
}

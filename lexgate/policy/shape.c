/* Does a candidate have the header, targets and signatures that it should? */

#include "review.h"

#define AT(s, i) (s)->tokens[i].at, token_end((s)->tokens + (i))

/* Refuse at the first token where a command differs from the problem's. */
static void
refuse_difference(
    struct review *r, uint32_t mine, const struct command *o, const char *what)
{
	const struct lean *problem = &r->problem->source;
	uint32_t count = o->end - o->first, agree;
	char found[QUOTE_SIZE], wanted[QUOTE_SIZE];

	agree = tokens_agree(&r->code, mine, problem, o->first, count);
	mine += agree;
	refuse(r, "header_mismatch", AT(&r->code, mine),
	    "%s differs from the problem's: found %s, expected %s", what,
	    quote(found, &r->code, mine),
	    agree < count ? quote(wanted, problem, o->first + agree) :
			    "the end of the command");
}

static uint32_t
first_token(const struct lean *s, uint32_t command)
{
	return command < s->ncommands ? s->commands[command].first : s->ntokens;
}

/*
 * Refuse an added "open", "set_option" or "universe" before the first
 * declaration: that changes the header.
 */
static void
check_additions(struct review *r)
{
	const struct lean *s = &r->code;
	const struct command *c;
	char found[QUOTE_SIZE];

	for (c = s->commands + r->repeated; c < s->commands + s->ncommands &&
	     !word_is(c->word, IS_DECLARATION);
	     c++)
		if (c->paired_with == NONE &&
		    (c->word == W_OPEN || c->word == W_SET_OPTION ||
			c->word == W_UNIVERSE))
			refuse(r, "header_mismatch", AT(s, c->head),
			    "the header differs from the problem's: found %s, "
			    "expected the end of the header",
			    quote(found, s, c->head));
}

static void
check_exact_header(struct review *r)
{
	const struct problem *p = r->problem;
	const struct command *o;
	uint32_t i, next;

	if (r->repeated < p->header) {
		refuse_difference(r, first_token(&r->code, r->repeated),
		    p->source.commands + r->repeated, "the header");
		return;
	}
	check_additions(r);
	for (i = next = p->header; i < p->last_target; i++) {
		o = p->source.commands + i;
		if (o->paired_with != NONE)
			next = o->paired_with + 1;
		else if (o->role == CONTEXT && o->outer == i &&
		    !command_is_check(&p->source, o))
			refuse_difference(r, first_token(&r->code, next), o,
			    "the text before a target");
	}
}

static void
check_header(struct review *r)
{
	const struct lean *s = &r->code;
	bool exact = r->policy->levels[SET_HEADER] == LEVEL_STRICT;
	const struct command *c;
	char found[QUOTE_SIZE];

	if (exact)
		check_exact_header(r);
	for (c = s->commands; c < s->commands + s->ncommands; c++)
		if (command_imports(c) && c->paired_with == NONE &&
		    (exact || !import_is_covered(s, c, &r->problem->source)))
			refuse(r, "header_mismatch", AT(s, c->end - 1),
			    "the imports differ from the problem's, which do "
			    "not have %s in this form",
			    quote(found, s, c->end - 1));
	if (r->changed != NONE) {
		refuse_difference(r, s->commands[r->changed].first,
		    r->problem->source.commands + r->original, "a declaration");
		r->never_accepted = true;
	}
}

static void
check_signature(struct review *r, struct command *c)
{
	const struct lean *problem = &r->problem->source;
	const struct command *o = problem->commands + c->paired_with;
	char found[QUOTE_SIZE], wanted[QUOTE_SIZE];
	uint32_t mine, theirs;

	if (same_signature(r, c, false, &mine, &theirs))
		return;
	refuse(r, "statement_mismatch", AT(&r->code, mine),
	    "the signature differs from the problem's: found %s, expected %s",
	    quote(found, &r->code, mine),
	    theirs < o->body ? quote(wanted, problem, theirs) : "`:=`");
}

static void
check_modifiers(struct review *r, const struct command *c)
{
	const struct token *t;
	char found[QUOTE_SIZE];
	uint32_t i;

	for (i = c->modifiers; i < c->head; i++) {
		t = r->code.tokens + i;
		if (!(t->marks & T_FROM_PROBLEM) &&
		    (t->word == W_PRIVATE || t->word == W_PROTECTED ||
			t->word == W_ATTRIBUTES))
			refuse(r, "target_modifier", AT(&r->code, i),
			    "the target has %s, which the problem's has not",
			    t->word == W_ATTRIBUTES ?
				"an attribute" :
				quote(found, &r->code, i));
	}
}

/* Refuse a candidate that lacks a declaration, or "what" goes with it. */
static void
refuse_missing(struct review *r, const struct command *o, const char *what)
{
	char name[QUOTE_SIZE];

	if (r->policy->levels[SET_TARGET] != LEVEL_STRICT)
		return;
	refuse(r, "target_missing", 0, 0,
	    "the code does not declare %sthe problem's %s", what,
	    quote(name, &r->problem->source,
		o->name != NONE ? o->name : o->head));
	r->never_accepted = true;
}

/*
 * Must the candidate declare it?  Only the judge can tell whether an instance
 * that is a hole matters.
 */
static bool
is_required(const struct problem *p, const struct command *o)
{
	return o->role == TARGET ||
	    (o->role == HOLE && p->filling != HOLES_GIVEN &&
		o->word != W_INSTANCE);
}

static void
check_target(struct review *r, const struct command *o)
{
	bool plain = r->policy->levels[SET_TARGET] == LEVEL_STRICT;
	struct command *c;

	if (o->role == TARGET && r->disproof != NONE)
		return;
	if (o->role == TARGET && r->problem->goal == GOAL_DISPROVE) {
		refuse_missing(r, o, "NAME.disproof for ");
		return;
	}
	if (o->paired_with == NONE) {
		if (is_required(r->problem, o))
			refuse_missing(r, o, "");
		return;
	}
	if ((c = r->code.commands + o->paired_with)->blank || c->restated)
		return;
	if (plain && o->role == TARGET)
		check_modifiers(r, c);
	if (r->policy->levels[SET_SIGNATURE] == LEVEL_STRICT)
		check_signature(r, c);
}

static void
check_self_stated(struct review *r)
{
	const struct lean *s = &r->code;
	const struct command *c;
	const char *fault;
	uint32_t where;

	if ((fault = imports_fault(s, &where)) != NULL)
		refuse(r, "header_mismatch", AT(s, where), "%s", fault);
	for (c = s->commands; c < s->commands + s->ncommands; c++)
		if (command_is_theorem(c) || c->word == W_EXAMPLE)
			return;
	refuse(r, "target_missing", 0, 0, "the code states no theorem");
	r->never_accepted = true;
}

static void
check_syntax(struct review *r)
{
	const struct lean *s = &r->code;
	const struct token *last = s->tokens + s->ntokens - 1;
	const struct command *c;
	char found[QUOTE_SIZE];

	if (last->word == W_UNCLOSED) {
		refuse(r, "parse_error", last->at, s->len,
		    "this comment, string or name is malformed or never "
		    "closed");
		return;
	}
	for (c = s->commands; c < s->commands + s->ncommands; c++)
		if (c->word == W_NONE && c->paired_with == NONE)
			refuse(r, "parse_error", AT(s, c->head),
			    "found %s, expected a command such as `theorem`",
			    quote(found, s, c->head));
}

void
check_shape(struct review *r)
{
	const struct problem *p = r->problem;
	const struct command *c;
	char name[QUOTE_SIZE];
	uint32_t i;

	if (r->policy->levels[SET_SYNTAX] == LEVEL_STRICT)
		check_syntax(r);
	if (p == NULL) {
		check_self_stated(r);
		return;
	}
	if (r->policy->levels[SET_HEADER] != LEVEL_ANY)
		check_header(r);
	for (i = p->header; i < p->source.ncommands; i++)
		if (p->source.commands[i].role != CONTEXT)
			check_target(r, p->source.commands + i);
	if (r->second != NONE &&
	    r->policy->levels[SET_TARGET] == LEVEL_STRICT) {
		c = r->code.commands + r->second;
		refuse(r, "compile_error", AT(&r->code, c->name),
		    "%s has been declared already",
		    quote(name, &r->code, c->name));
		r->never_accepted = true;
	}
}

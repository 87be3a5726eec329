/*
 * Read a problem: a header, then targets to prove, with answer holes and more
 * context among them.  The samples of a problem arrive together, so the last
 * problem is kept and not read again.
 */

#include <string.h>

#include "problem.h"

static bool
name_ends(const struct lean *s, const struct command *c, const char *suffix)
{
	size_t len = strlen(suffix);

	return c->name != NONE && s->tokens[c->name].len >= len &&
	    memcmp(s->text + token_end(s->tokens + c->name) - len, suffix,
		len) == 0;
}

static bool
is_proof(const struct command *c)
{
	return c->word == W_THEOREM || c->word == W_LEMMA ||
	    c->word == W_EXAMPLE;
}

/*
 * May a partly written body be dropped?  Yes for a proof, since any other will
 * do.  No for data or "where" helpers, which are part of the question.
 */
static bool
is_proof_sketch(const struct lean *s, const struct command *c)
{
	return is_proof(c) &&
	    find_word(s, W_WHERE, c->body + 1, c->end) == NONE &&
	    (c->word != W_EXAMPLE || s->tokens[c->body + 1].word == W_BY);
}

/*
 * Give a command its role; the later commands have theirs already.  Returns
 * NULL, or what is wrong and at which token.  A sorried definition before a
 * target is a hole: if the candidate could choose it, it could define the
 * answer to be the question.
 */
static const char *
assign_role(struct problem *p, struct command *c, uint32_t *where)
{
	const struct lean *s = &p->source;
	bool last = p->last_target == NONE;
	uint32_t stub;

	if (!is_proof(c) && !command_defines(c) && c->word != W_INSTANCE)
		return NULL;
	stub = command_stub(s, c);
	*where = find_word(s, W_SORRY, c->signature, c->end);
	if (stub == NONE && *where == NONE)
		return NULL;
	c->body = command_body(s, c);
	if (c->body < stub &&
	    (*where = find_word(s, W_SORRY, c->body, c->end)) != NONE &&
	    !is_proof_sketch(s, c))
		return "part of a definition is `sorry`; state that part as a "
		       "theorem, or make the whole body one";
	if (stub != NONE)
		c->body = stub;
	*where = find_word(s, W_SORRY, c->first, c->end);
	if (c->body == NONE || *where < c->body)
		return "a signature holds a `sorry`; make an answer hole a "
		       "definition of its own";
	if (s->commands + c->outer != c)
		return "a `sorry` in a `mutual` block cannot be a target; "
		       "state it outside the block";
	c->role = command_defines(c) &&
		(!last || name_ends(s, c, "solution") ||
		    name_ends(s, c, "answer")) ?
	    HOLE :
	    TARGET;
	return NULL;
}

static const char *
assign_roles(struct problem *p, uint32_t *where)
{
	struct lean *s = &p->source;
	struct command *c;
	const char *fault;
	uint32_t i;

	for (i = s->ncommands; i-- > 0;) {
		c = s->commands + i;
		if ((fault = assign_role(p, c, where)) != NULL) {
			*where = *where != NONE ? *where : c->head;
			return fault;
		}
		if (c->role == CONTEXT)
			continue;
		p->header = i;
		p->holes += c->role == HOLE;
		p->instances += c->word == W_INSTANCE && p->last_target != NONE;
		if (c->role == TARGET && p->last_target == NONE)
			p->last_target = i;
	}
	*where = s->ncommands > 0 ? s->commands[s->ncommands - 1].head : 0;
	if (p->last_target == NONE)
		return "the statement has no target; end a theorem in "
		       "`:= by sorry`, `:= sorry`, `:= by` or `:=`";
	return NULL;
}

/* Note what in the problem changes how a candidate is lexed and matched. */
static void
note_effects(struct problem *p)
{
	struct lean *s = &p->source;
	const struct token *t;
	struct command *c;
	uint32_t i, closed = 0;

	for (t = s->tokens; t->kind != K_END; t++) {
		p->has_doubt |= (t->marks & T_DOUBT) != 0;
		p->has_notation |= word_is(t->word, IS_NOTATION) != 0;
		p->verso |= t[-1].word == W_SET_OPTION &&
		    memmem(s->text + t->at, t->len, "verso", 5) != NULL;
	}
	for (i = 0; i < p->header; i++) {
		c = s->commands + i;
		if (c->closer < p->header && c->closer >= closed)
			closed = c->closer + 1;
		c->enclosed = i < closed;
	}
}

static struct fault
find_fault(struct problem *p)
{
	const struct lean *s = &p->source;
	const struct token *last = s->tokens + s->ntokens - 1;
	struct fault fault = { .reason = "unsupported_statement" };
	uint32_t where = 0;

	if (s->too_large)
		fault.text = "the statement has too many tokens or commands";
	else if (last->word == W_UNCLOSED) {
		fault.reason = "reference_invalid";
		fault.text = "the statement has a comment, string or name that "
			     "is malformed or never closed";
		where = s->ntokens - 1;
	} else if ((fault.text = imports_fault(s, &where)) == NULL)
		fault.text = assign_roles(p, &where);
	fault.at = s->tokens[where].at;
	return fault;
}

/* See "fault" for how it went. */
void
problem_read(struct problem *p, const char *text, size_t len)
{
	struct lean *s = &p->source;

	if (p->known && lean_text_equals(s, text, len))
		return;
	p->known = p->answered = p->has_notation = p->has_doubt = p->verso =
	    false;
	p->header = p->holes = p->instances = 0;
	p->last_target = NONE;
	lean_lex(s, text, len, false);
	lean_split(s);
	p->fault = find_fault(p);
	if (p->fault.text == NULL) {
		note_effects(p);
		index_build(p);
	}
	p->known = true;
}

/*
 * What each command of a problem is for: a header, then targets to prove, with
 * holes and more context among them.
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
is_named_as_answer(const struct lean *s, const struct command *c)
{
	return name_ends(s, c, "solution") || name_ends(s, c, "answer");
}

static bool
is_proof(const struct command *c)
{
	return command_is_theorem(c) || c->word == W_EXAMPLE;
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
 * Count the "answer(sorry)" in a theorem's signature.  Returns the first other
 * "sorry" before its body, or NONE.
 */
static uint32_t
count_answers(const struct lean *s, struct command *c)
{
	uint32_t end = c->body != NONE ? c->body : c->end, i;

	for (i = c->first; (i = find_word(s, W_SORRY, i, end)) != NONE; i++) {
		if (i < c->signature || !command_is_theorem(c) ||
		    !token_is_open_answer(s, i))
			break;
		c->answers++;
	}
	return i;
}

/*
 * A sorried definition before a target is a hole: if the candidate could choose
 * it, it could define the answer to be the question.
 */
static bool
is_hole(const struct problem *p, const struct command *c)
{
	if (!command_defines(c) || c->is_named_target)
		return false;
	if (p->last_target != NONE)
		return true;
	return p->filling != HOLES_FREE && is_named_as_answer(&p->source, c);
}

/*
 * Make a command a target or a hole.  Returns NULL, or what is wrong and at
 * which token.
 */
static const char *
assign_asked(
    struct problem *p, struct command *c, uint32_t stub, uint32_t *where)
{
	const struct lean *s = &p->source;

	if (c->body < stub &&
	    (*where = find_word(s, W_SORRY, c->body, c->end)) != NONE &&
	    !is_proof_sketch(s, c))
		return "part of a definition is `sorry`; state that part as a "
		       "theorem, make the whole body one, or leave it out of "
		       "targets=";
	if (stub != NONE)
		c->body = stub;
	if ((*where = count_answers(s, c)) != NONE)
		return "a signature holds a `sorry`; make it a definition of "
		       "its own or, in a theorem, `answer(sorry)`; or leave "
		       "this out of targets=";
	if (c->body == NONE)
		return "this target has no body; end it in `:= by sorry`";
	*where = find_word(s, W_SORRY, c->body, c->end);
	if (s->commands + c->outer != c)
		return "a `sorry` in a `mutual` block cannot be a target; "
		       "state it outside the block, or leave it out of targets=";
	c->role = is_hole(p, c) ? HOLE : TARGET;
	return NULL;
}

/*
 * Mark as needed the declarations that the names among some tokens may mean.
 * We cannot resolve names, so any part of one counts for every declaration that
 * ends in it.  Without "mark", only say whether one is needed already.
 */
static bool
mentions_needed(struct problem *p, uint32_t from, uint32_t to, bool mark)
{
	struct lean *s = &p->source;
	const struct token *t;
	const char *dot, *end, *part;
	uint32_t found;

	for (t = s->tokens + from; t < s->tokens + to; t++)
		for (part = s->text + t->at, end = part + t->len;
		     t->kind == K_NAME && part < end; part = dot + 1) {
			dot = memchr(part, '.', (size_t)(end - part));
			dot = dot != NULL ? dot : end;
			found = index_find(p, name_part_key(part, dot), false);
			if (found != NONE && mark)
				s->commands[found].is_needed = true;
			else if (found != NONE && s->commands[found].is_needed)
				return true;
		}
	return false;
}

/*
 * May a target's statement depend on this command?  What is used without being
 * named, as an instance or a notation is, always may.
 */
static bool
is_needed(struct problem *p, const struct command *c)
{
	const struct lean *s = &p->source;

	if (!p->has_named_targets || p->last_target == NONE)
		return false;
	if (c->name == NONE || c->word == W_INSTANCE)
		return !is_proof(c) && !command_is_check(s, c);
	return s->commands[index_find(p, last_part_key(s, c), false)].is_needed;
}

/*
 * A sorried command that need not be proved.  The candidate may repeat it,
 * leave it out, or prove it after all.  But a definition that a target needs is
 * a hole, and one that is only partly "sorry" stays context, as it is written.
 */
static void
assign_spared(struct problem *p, struct command *c, uint32_t stub)
{
	const struct lean *s = &p->source;
	bool whole = stub != NONE && (c->body == stub || is_proof(c));

	if (s->commands + c->outer != c || c->body == NONE ||
	    (!whole && !is_proof_sketch(s, c)))
		return;
	if (stub != NONE)
		c->body = stub;
	c->is_spared = true;
	c->role = command_defines(c) && is_needed(p, c) ? HOLE : UNPROVED;
	if (c->word == W_INSTANCE && is_needed(p, c))
		c->is_needed_instance =
		    mentions_needed(p, c->signature, c->body, false);
}

/* Give a command its role; the later commands have theirs already. */
static const char *
assign_role(struct problem *p, struct command *c, uint32_t *where)
{
	const struct lean *s = &p->source;
	uint32_t stub;

	if (!is_proof(c) && !command_defines(c) && c->word != W_INSTANCE)
		return NULL;
	stub = command_stub(s, c);
	if (stub == NONE && !(c->is_named_target && is_proof(c)) &&
	    find_word(s, W_SORRY, c->signature, c->end) == NONE)
		return NULL;
	c->body = command_body(s, c);
	if (c->is_named_target || (!p->has_named_targets && !c->is_assumed))
		return assign_asked(p, c, stub, where);
	assign_spared(p, c, stub);
	return NULL;
}

/* Is it meant to have a key?  As a target it would take any value. */
static bool
expects_key(const struct problem *p, const struct command *c)
{
	uint32_t from, to;

	if (p->filling == HOLES_FREE)
		return false;
	return problem_has_key_below(p, c, &from, &to) ||
	    (command_defines(c) &&
		(p->filling == HOLES_FIND ||
		    is_named_as_answer(&p->source, c)));
}

/* Why an option cannot name this command, which has its role; or NULL. */
static const char *
naming_fault(const struct problem *p, const struct command *c)
{
	if (c->is_named_target && c->is_assumed)
		return "this is named by both targets= and assume=";
	if (c->is_named_target && c->role != TARGET)
		return "targets= names this, but it is not a theorem and "
		       "has no `sorry` for a body";
	if (c->is_named_target && expects_key(p, c))
		return "targets= names this hole, so any value would pass; name "
		       "only the theorem that uses it, or use holes=free";
	if (c->is_assumed && command_defines(c))
		return "assume= names this definition, but takes only axioms "
		       "and theorems";
	return NULL;
}

/* Mark the commands that an option names.  Returns NULL, or a missing name. */
static const struct json *
mark_named(
    struct problem *p, const struct task_options *task, enum task_key key)
{
	const struct json *name;
	struct buf text = { 0 };
	uint32_t i;

	JSON_FOREACH(name, task->value[key]) {
		buf_reset(&text);
		json_string(name, &text);
		i = index_find(
		    p, name_hash(text.data, text.len, TOP_LEVEL), false);
		if (i == NONE)
			break;
		if (key == TASK_TARGETS)
			p->source.commands[i].is_named_target = true;
		else
			p->source.commands[i].is_assumed = true;
	}
	buf_free(&text);
	return name;
}

/* Apply "targets" and "assume".  Returns NULL, or what is wrong. */
static const char *
take_names(struct problem *p, const struct task_options *task)
{
	static struct buf why;
	const struct json *missing;
	enum task_key key;

	p->has_named_targets = task->value[TASK_TARGETS] != NULL;
	if (p->has_named_targets || task->value[TASK_ASSUME] != NULL)
		index_build_names(p);
	for (key = TASK_TARGETS; key <= TASK_ASSUME; key++) {
		if ((missing = mark_named(p, task, key)) == NULL)
			continue;
		p->misnamed = key;
		buf_reset(&why);
		buf_printf(&why, "%s: the problem does not declare ",
		    task_key_name(key));
		json_put(&why, missing);
		buf_puts(&why, "; give a full name, with its namespace");
		return why.data;
	}
	return NULL;
}

/*
 * Go from the last command to the first, since a role depends on what follows.
 * Returns NULL, or what is wrong and at which token.
 */
const char *
roles_assign(
    struct problem *p, const struct task_options *task, uint32_t *where)
{
	struct lean *s = &p->source;
	struct command *c;
	const char *fault;
	uint32_t i;

	if ((fault = take_names(p, task)) != NULL)
		return fault;
	for (i = s->ncommands; i-- > 0;) {
		c = s->commands + i;
		*where = NONE;
		if ((fault = assign_role(p, c, where)) == NULL) {
			*where = NONE;
			fault = naming_fault(p, c);
		}
		if (fault != NULL) {
			*where = *where != NONE ? *where : c->head;
			return fault;
		}
		if (c->role == TARGET && p->last_target == NONE)
			p->last_target = i;
		if (c->is_named_target || is_needed(p, c))
			mentions_needed(p, c->signature,
			    c->role != CONTEXT ? c->body : c->end, true);
		if (c->role == CONTEXT)
			continue;
		p->header = i;
		p->targets += c->role == TARGET && c->word != W_INSTANCE;
		p->holes += c->role == HOLE;
		p->answers += c->answers;
		p->instances += c->word == W_INSTANCE &&
		    p->last_target != NONE && i != p->last_target;
	}
	*where = s->ncommands > 0 ? s->commands[s->ncommands - 1].head : 0;
	if (p->last_target == NONE)
		return "the statement has no target; end a theorem in "
		       "`:= by sorry`, `:= sorry`, `:= by` or `:=`, or name one "
		       "with targets=";
	return NULL;
}

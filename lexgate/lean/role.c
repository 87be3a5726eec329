/*
 * What each command of a problem is for: a header, then targets to prove, with
 * holes and more context among them.
 */

#include <string.h>

#include "problem.h"

#define USED_BYTES MIB /* so many that names seldom share a bit */

/* The parts of names that the targets' statements may depend on, hashed. */
static uint8_t used[USED_BYTES];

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

/* The first "sorry" from "from" and before "to" that is no answer; or NONE. */
static uint32_t
find_plain_sorry(
    const struct lean *s, uint32_t from, uint32_t to, uint32_t *answers)
{
	for (; (from = find_word(s, W_SORRY, from, to)) != NONE; from++)
		if (token_is_open_answer(s, from))
			++*answers;
		else
			break;
	return from;
}

/*
 * Make a sorried command a target or a hole.  Returns NULL, or what is wrong
 * and at which token.  A sorried definition before a target is a hole: if the
 * candidate could choose it, it could define the answer to be the question.
 */
static const char *
assign_sorried(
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
	*where = find_plain_sorry(
	    s, c->first, c->body != NONE ? c->body : c->end, &c->answers);
	if (c->body == NONE || *where != NONE ||
	    (c->answers > 0 && !is_proof(c)))
		return "a signature holds a `sorry`; make it a definition of its "
		       "own or, in a theorem, `answer(sorry)`; or leave this out "
		       "of targets=";
	if (s->commands + c->outer != c)
		return "a `sorry` in a `mutual` block cannot be a target; "
		       "state it outside the block, or leave it out of targets=";
	c->role = command_defines(c) && !c->is_named_target &&
		(p->last_target != NONE || name_ends(s, c, "solution") ||
		    name_ends(s, c, "answer")) ?
	    HOLE :
	    TARGET;
	return NULL;
}

/* Test, and with "add" set, the bit for a part of a name. */
static bool
use(const char *part, size_t len, bool add)
{
	size_t bit = (bytes_hash(1, part, len) >> 20) % (8 * sizeof(used));

	used[bit / 8] |= add << bit % 8;
	return used[bit / 8] >> bit % 8 & 1;
}

static void
note_uses(const struct lean *s, uint32_t from, uint32_t to)
{
	const struct token *t;
	const char *dot, *end, *p;

	for (t = s->tokens + from; t < s->tokens + to; t++)
		for (p = s->text + t->at, end = p + t->len;
		     t->kind == K_NAME && p < end; p = dot + 1) {
			if ((dot = memchr(p, '.', (size_t)(end - p))) == NULL)
				dot = end;
			use(p, (size_t)(dot - p), true);
		}
}

/* What has no name, as an instance or a notation, may be used unseen. */
static bool
is_used(const struct lean *s, const struct command *c)
{
	const struct token *t = s->tokens + c->name;
	const char *dot, *name;

	if (c->name == NONE || c->word == W_INSTANCE)
		return !is_proof(c) && !command_is_check(s, c);
	name = s->text + t->at;
	if ((dot = memrchr(name, '.', t->len)) != NULL)
		return use(dot + 1, (size_t)(name + t->len - dot - 1), false);
	return use(name, t->len, false);
}

/*
 * A sorried command that need not be proved.  The candidate may repeat it,
 * leave it out, or prove it after all.  A definition that a target uses is a
 * hole.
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
	c->role =
	    command_defines(c) && p->last_target != NONE && is_used(s, c) ?
	    HOLE :
	    UNPROVED;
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
		return assign_sorried(p, c, stub, where);
	assign_spared(p, c, stub);
	return NULL;
}

/* Mark the commands that an option names.  Returns NULL, or a missing name. */
static const struct json *
mark_named(struct lean *s, const struct json *names, bool targets)
{
	const struct json *name;
	struct buf text = { 0 };
	struct command *c;
	uint64_t hash;

	JSON_FOREACH(name, names) {
		buf_reset(&text);
		json_string(name, &text);
		hash = name_hash(text.data, text.len, TOP_LEVEL);
		for (c = s->commands; c < s->commands + s->ncommands; c++)
			if (c->name != NONE && c->full_name == hash)
				break;
		if (c == s->commands + s->ncommands)
			break;
		*(targets ? &c->is_named_target : &c->is_assumed) = true;
	}
	buf_free(&text);
	return name;
}

static const char *
take_names(struct problem *p, const struct task_options *task)
{
	static struct buf why;
	const struct json *missing;
	enum task_key key;

	for (key = TASK_TARGETS; key <= TASK_ASSUME; key++)
		if ((missing = mark_named(&p->source, task->value[key],
			 key == TASK_TARGETS)) != NULL) {
			p->misnamed = key;
			buf_reset(&why);
			buf_printf(&why, "%s: the problem does not declare ",
			    task_key_name(key));
			json_put(&why, missing);
			buf_puts(
			    &why, "; give a full name, with its namespace");
			return why.data;
		}
	if ((p->has_named_targets = task->value[TASK_TARGETS] != NULL))
		memset(used, 0, sizeof(used));
	return NULL;
}

/* Returns NULL, or what is wrong and at which token. */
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
		fault = assign_role(p, c, where);
		if (fault == NULL && c->is_named_target &&
		    (c->role != TARGET || c->is_assumed))
			fault =
			    "targets: this is assumed, or is neither a theorem nor a `sorry`";
		if (fault != NULL) {
			*where = *where != NONE ? *where : c->head;
			return fault;
		}
		if (c->role == TARGET && p->last_target == NONE)
			p->last_target = i;
		if (p->has_named_targets && p->last_target != NONE &&
		    (c->role == TARGET || is_used(s, c)))
			note_uses(s, c->signature,
			    c->role != CONTEXT ? c->body : c->end);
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

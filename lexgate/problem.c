/*
 * A problem: a header, then targets to prove, with answer holes and further
 * context among them.  Samples of one problem come together, so the last one
 * read is remembered.
 */

#include <string.h>

#include "review.h"

static bool
has_word(const struct lean *s, enum word word, uint32_t from, uint32_t to)
{
	for (; from < to; from++)
		if (s->tokens[from].word == word)
			return true;
	return false;
}

static bool
is_definition(const struct command *c)
{
	return c->word == W_DEF || c->word == W_ABBREV;
}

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
 * May what is written of a body be thrown away?  One proof is as good as
 * another, but data and helpers are part of the question.
 */
static bool
is_sketch(const struct lean *s, const struct command *c)
{
	return is_proof(c) && !has_word(s, W_WHERE, c->body + 1, c->end) &&
	    (c->word != W_EXAMPLE || s->tokens[c->body + 1].word == W_BY);
}

/*
 * Give a command its role, knowing those after it; returns what is wrong.  A
 * definition that a target comes after is not for the prover to choose, or it
 * could choose the question as the answer.
 */
static const char *
assign_role(struct problem *p, struct command *c)
{
	const struct lean *s = &p->source;
	bool last = p->last_target == NONE;
	uint32_t stub;

	if (!is_proof(c) && !is_definition(c) && c->word != W_INSTANCE)
		return NULL;
	stub = command_stub(s, c);
	if (stub == NONE && !has_word(s, W_SORRY, c->signature, c->end))
		return NULL;
	c->body = command_body(s, c);
	if (c->body < stub && has_word(s, W_SORRY, c->body, c->end) &&
	    !is_sketch(s, c))
		return "part of a definition is `sorry`; state that part as a "
		       "theorem, or make the whole body one";
	if (stub != NONE)
		c->body = stub;
	if (c->body == NONE || has_word(s, W_SORRY, c->first, c->body))
		return "a signature holds a `sorry`; make an answer hole a "
		       "definition of its own";
	if (s->commands + c->outer != c)
		return "a `sorry` in a `mutual` block cannot be a target; "
		       "state it outside the block";
	c->role = is_definition(c) &&
		(!last || name_ends(s, c, "solution") ||
		    name_ends(s, c, "answer")) ?
	    HOLE :
	    TARGET;
	return NULL;
}

/* module, or [public] [meta] import [all] NAME, and nothing else. */
static bool
is_import(const struct lean *s, const struct command *c)
{
	const struct token *t = s->tokens + c->first,
			   *last = s->tokens + c->end - 1;

	if (t->word == W_MODULE)
		return t == last;
	t += t->word == W_PUBLIC;
	t += t->word == W_META;
	if (t++->word != W_IMPORT)
		return false;
	t += t->word == W_ALL;
	return t == last && t->kind == K_NAME &&
	    memchr(s->text + t->at, '\n', t->len) == NULL;
}

/* Why the imports at the head of a text cannot be an engine's; or NULL. */
const char *
imports_fault(const struct lean *s)
{
	const struct command *c;
	const struct token *t;
	size_t bytes = 0;

	for (c = s->commands;
	     c < s->commands + s->ncommands && command_imports(c); c++) {
		if (c->word == W_PRELUDE)
			return "`prelude` could redefine what the kernel has "
			       "built in; remove it";
		if (!is_import(s, c))
			return "an import is malformed";
		for (t = s->tokens + c->first; t < s->tokens + c->end; t++)
			bytes += t->len + 1;
	}
	return bytes > IMPORTS_MAX ? "there are too many imports" : NULL;
}

static const char *
assign_roles(struct problem *p)
{
	struct lean *s = &p->source;
	struct command *c;
	const char *fault;
	uint32_t i;

	for (i = s->ncommands; i-- > 0;) {
		c = s->commands + i;
		if ((fault = assign_role(p, c)) != NULL)
			return fault;
		if (c->role == CONTEXT)
			continue;
		p->header = i;
		p->holes += c->role == HOLE;
		if (c->role == TARGET && p->last_target == NONE)
			p->last_target = i;
	}
	if (p->last_target == NONE)
		return "the statement has no target; end a theorem in "
		       "`:= by sorry`, `:= sorry`, `:= by` or `:=`";
	return NULL;
}

/* Note what the problem's own text does to the reading of a candidate. */
static void
survey(struct problem *p)
{
	struct lean *s = &p->source;
	const struct token *t;
	struct command *c;
	uint32_t i, closed = 0;

	for (t = s->tokens; t->kind != K_END; t++) {
		p->doubtful |= (t->marks & T_DOUBT) != 0;
		p->wary |= word_is(t->word, IS_NOTATION) != 0;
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

static bool
holds(const struct lean *s, const char *text, size_t len)
{
	return s->len == len && (len == 0 || memcmp(s->text, text, len) == 0);
}

/* Returns -1 only when memory ran out; see "fault" for the rest. */
int
problem_read(struct problem *p, const char *text, size_t len)
{
	struct lean *s = &p->source;

	if (p->known && holds(s, text, len))
		return 0;
	p->known = p->answered = p->wary = p->doubtful = p->verso = false;
	p->header = p->holes = 0;
	p->last_target = NONE;
	if (lean_lex(s, text, len, false) == -1 || lean_split(s) == -1)
		return -1;
	p->fault_reason = "unsupported_statement";
	if (s->too_large)
		p->fault = "the statement has too many tokens or commands";
	else if (s->tokens[(int)s->ntokens - 1].word == W_UNCLOSED) {
		p->fault_reason = "reference_invalid";
		p->fault = "the statement has a comment, string or name that "
			   "is malformed or never closed";
	} else if ((p->fault = imports_fault(s)) == NULL &&
	    (p->fault = assign_roles(p)) == NULL) {
		survey(p);
		if (problem_index(p) == -1)
			return -1;
	}
	p->known = true;
	return 0;
}

/* PutnamBench's answer: the text of a comment on the line after a hole. */
bool
answer_comment(const struct lean *s, const struct command *hole, uint32_t *from,
    uint32_t *to)
{
	const char *p = s->text + token_end(s->tokens + hole->end - 1);
	const char *next = s->text + s->tokens[hole->end].at;

	if ((p = scan_line(p, next)) == next)
		return false;
	p += 1 + strspn(p + 1, " \t");
	if (p[0] != '-' || p[1] != '-')
		return false;
	*from = (uint32_t)(p + 2 - s->text);
	*to = (uint32_t)(scan_line(p, next) - s->text);
	return true;
}

/* What fills a hole: the job's answer, or else the comment.  May be empty. */
static const char *
answer_of(const struct problem *p, const struct command *hole, size_t *len)
{
	uint32_t from = 0, to = 0;

	if (p->has_answer && p->holes == 1) {
		*len = p->answer.len;
		return p->answer.text;
	}
	answer_comment(&p->source, hole, &from, &to);
	*len = to - from;
	return p->source.text + from;
}

/* The text of one command after the header, as the judge is to read it. */
void
problem_piece(const struct problem *p, uint32_t i, struct buf *out)
{
	const struct lean *s = &p->source;
	const struct command *c = s->commands + i;
	uint32_t from = command_start(s, c);
	uint32_t last = (c->role == CONTEXT ? c->end : c->body) - 1;
	const char *answer;
	uint32_t start, stop;
	size_t len;

	/* A prover may be given this text, but not the answer before it. */
	if (i > 0 && c[-1].role == HOLE &&
	    answer_comment(s, c - 1, &start, &stop) && stop > from)
		from = stop;
	buf_add(out, s->text + from, token_end(s->tokens + last) - from);
	if (c->role == TARGET)
		buf_puts(out, " := by sorry");
	else if (c->role == HOLE) {
		answer = answer_of(p, c, &len);
		buf_puts(out, " := (\n");
		buf_add(out, answer, len);
		buf_puts(out, "\n)");
	}
}

/* Spell tokens out for hashing, parted by a byte that UTF-8 lacks. */
void
hash_tokens(struct buf *out, const struct lean *s, uint32_t from, uint32_t to)
{
	const struct token *t = s->tokens + from, *end = s->tokens + to;
	char *room, *p;

	if (from >= to ||
	    (room = buf_reserve(out, end->at - t->at + to - from + 8)) == NULL)
		return;
	for (p = room; t < end; t++) {
		if (t->len <= 8)
			memcpy(p, s->text + t->at, 8);
		else
			memcpy(p, s->text + t->at, t->len);
		p += t->len;
		*p++ = '\xff';
	}
	buf_commit(out, (size_t)(p - room));
}

/* See that a hole's answer is one term, and spell it out for hashing. */
static int
take_answer(struct problem *p, const struct command *hole, struct buf *tokens)
{
	static struct lean term;
	const struct token *t;
	const char *text;
	size_t len;

	text = answer_of(p, hole, &len);
	if (lean_lex(&term, text, len, false) == -1 || lean_split(&term) == -1)
		return -1;
	if (term.ntokens == 0)
		p->answer_fault = p->holes == 1 ?
		    "the statement has an answer hole; give the answer in "
		    "the job's `answer` field, or in a comment on the next "
		    "line" :
		    "the statement has several answer holes; give each its "
		    "answer in a comment on the next line";
	else if (term.too_large || term.ncommands > 1 ||
	    term.commands[0].word != W_NONE)
		p->answer_fault = "the answer is not one term";
	for (t = term.tokens; t->kind != K_END; t++)
		if (t->word == W_SORRY || t->word == W_UNCLOSED)
			p->answer_fault = "the answer is not a complete term";
	hash_tokens(tokens, &term, 0, term.ntokens);
	return 0;
}

/* How a target ends is left out of the hash, since it changes nothing. */
static int
digest(struct problem *p)
{
	static struct buf tokens;
	const struct lean *s = &p->source;
	const struct command *c;
	uint32_t done = 0, i;
	struct hash hash;

	buf_reset(&tokens);
	for (i = p->header; p->fault == NULL && i < s->ncommands; i++) {
		if ((c = s->commands + i)->role == CONTEXT)
			continue;
		hash_tokens(&tokens, s, done, c->body);
		buf_putc(&tokens, '\xff');
		if (c->role == HOLE && take_answer(p, c, &tokens) == -1)
			return -1;
		done = c->end;
	}
	hash_tokens(&tokens, s, done, s->ntokens);
	hash_init(&hash);
	hash_field(&hash, buf_str(&tokens), tokens.len);
	hash_end(&hash, p->hash);
	return tokens.failed ? -1 : 0;
}

/* Complete a problem with a job's answer, which may be NULL. */
int
problem_answer(struct problem *p, const char *text, size_t len)
{
	if (text == NULL || p->holes == 0)
		len = 0;
	if (p->answered && holds(&p->answer, text, len))
		return 0;
	p->answered = false;
	p->answer_fault = NULL;
	if (lean_lex(&p->answer, text, len, false) == -1)
		return -1;
	p->has_answer = p->answer.ntokens > 0;
	if (digest(p) == -1)
		return -1;
	buf_reset(&p->json);
	if (p->fault == NULL && p->answer_fault == NULL)
		put_problem(&p->json, &p->source, p);
	p->answered = !p->json.failed;
	return p->answered ? 0 : -1;
}

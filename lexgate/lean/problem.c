/*
 * Read a problem.  Its samples arrive together, so the last problem is kept and
 * not read again.
 */

#include <string.h>

#include "problem.h"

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
find_fault(struct problem *p, const struct task_options *task)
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
		fault.text = roles_assign(p, task, &where);
	fault.at = s->tokens[where].at;
	return fault;
}

/* See "fault" for how it went. */
void
problem_read(struct problem *p, const char *text, size_t len,
    const struct task_options *task)
{
	static struct buf question;
	struct lean *s = &p->source;

	buf_reset(&question);
	task_put_question(&question, task);
	if (p->known && lean_text_equals(s, text, len) &&
	    strcmp(buf_str(&question), buf_str(&p->question)) == 0)
		return;
	buf_reset(&p->question);
	buf_puts(&p->question, buf_str(&question));
	p->filling = task_holes(task);
	p->goal = task_goal(task);
	p->misnamed = TASK_KEYS;
	p->known = p->answered = p->has_notation = p->has_doubt = p->verso =
	    false;
	p->header = p->targets = p->holes = p->answers = p->instances = 0;
	p->last_target = NONE;
	lean_lex(s, text, len, false);
	lean_split(s);
	p->fault = find_fault(p, task);
	if (p->fault.text == NULL) {
		note_effects(p);
		index_build(p);
	}
	p->known = true;
}

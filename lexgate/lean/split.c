/*
 * Tokens into commands.  Lean's command keywords are reserved, so one begins
 * a command wherever it stands, whatever the indentation.  A command that we
 * do not know stays joined to the one before it.
 */

#include <string.h>

#include "lean.h"

struct scope {
	uint64_t name;
	uint32_t opener; /* NONE for the later parts of a dotted name */
};

struct splitter {
	struct lean *s;
	uint32_t first;	    /* of any prefix or modifier just seen */
	uint32_t modifiers; /* of the modifiers among them */
	uint32_t mutual;
	uint32_t by;   /* the last command has no "by" before this token */
	bool complete; /* the last command can take no more tokens */
	unsigned depth;
	struct scope scopes[SCOPES_MAX + 1];
};

/* From an opening bracket to the token after its match, or else to "end". */
uint32_t
skip_brackets_before(const struct lean *s, uint32_t i, uint32_t end)
{
	uint32_t depth = 0;

	do {
		depth += word_is(s->tokens[i].word, IS_OPENER) != 0;
		depth -= word_is(s->tokens[i].word, IS_CLOSER) != 0;
	} while (++i < end && depth > 0);
	return i;
}

uint32_t
skip_brackets(const struct lean *s, uint32_t i)
{
	return skip_brackets_before(s, i, s->ntokens);
}

static bool
is_plain_name(const struct token *t)
{
	return t->kind == K_NAME && t->word != W_IN && t->word != W_WHERE &&
	    (!word_is(t->word, IS_COMMAND | IS_MODIFIER) ||
		t->marks & T_JUST_NAME ||
		(word_is(t->word, IS_SOFT) && !(t->marks & T_LINE_START)));
}

/* A name that continues a command, since it is not at the margin. */
static bool
is_argument(const struct lean *s, const struct token *t)
{
	return is_plain_name(t) && !token_at_margin(s, t);
}

/* open [scoped] A B, open A (x y), open A hiding x, open A renaming x → y */
static uint32_t
skip_open(const struct lean *s, uint32_t i)
{
	const struct token *t = s->tokens + i + 1;

	t += t->word == W_SCOPED || t->word == W_PRIVATE;
	while (is_argument(s, t) ||
	    (t->kind == K_SYMBOL && t->word != W_ATTRIBUTES &&
		t->word != W_HASH && !(t->marks & T_LINE_START)))
		t++;
	return (uint32_t)(t - s->tokens);
}

/* The end of a command that has a simple form; NONE for any other. */
static uint32_t
skip_simple(const struct lean *s, uint32_t i)
{
	const struct token *t = s->tokens + i;

	switch (t++->word) {
	case W_OPEN:
		return skip_open(s, i);
	case W_SET_OPTION:
		t += t->kind == K_NAME;
		t += t->kind == K_NUMBER || t->kind == K_STRING ||
		    is_plain_name(t);
		break;
	case W_IMPORT:
		t += t->word == W_ALL && is_argument(s, t + 1);
		/* FALLTHROUGH */
	case W_NAMESPACE:
		t += is_plain_name(t);
		break;
	case W_SECTION:
	case W_END:
		t += is_argument(s, t);
		break;
	case W_UNIVERSE:
		while (is_argument(s, t))
			t++;
		break;
	case W_MODULE:
	case W_PRELUDE:
	case W_MUTUAL:
		break;
	default:
		return NONE;
	}
	return (uint32_t)(t - s->tokens);
}

/*
 * "#check" is a tactic too.  It is a command if no tactic block is open, if
 * the block is a lone "sorry", or if it is no deeper than the last command.
 */
static bool
check_is_command(struct splitter *sp, uint32_t i)
{
	const struct lean *s = sp->s;
	const struct token *t = s->tokens + i;
	const struct token *line =
	    sp->first != NONE ? s->tokens + sp->first : t;

	if (sp->complete || token_at_margin(s, t))
		return true;
	while (sp->by < i && s->tokens[sp->by].word != W_BY)
		sp->by++;
	if (sp->by == i ||
	    (s->tokens + sp->by + 2 == line && token_is_sorry(line - 1)))
		return true;
	return line->marks & T_LINE_START &&
	    token_column(s, line) <=
	    token_column(s, s->tokens + s->commands[s->ncommands - 1].first);
}

static bool
is_head(struct splitter *sp, uint32_t i)
{
	const struct token *t = sp->s->tokens + i;

	switch (t->word) {
	case W_MODULE:
		return i == 0;
	case W_PRELUDE:
		return i == 0 || (i == 1 && t[-1].word == W_MODULE);
	case W_HASH_COMMAND:
		return true;
	case W_DERIVING:
		return t[1 + (t[1].word == W_NONCOMPUTABLE)].word == W_INSTANCE;
	case W_CHECK:
		return check_is_command(sp, i);
	}
	if (word_is(t->word, IS_SOFT))
		return t[1].kind == K_NAME &&
		    (t->marks & T_LINE_START || sp->first != NONE ||
			sp->complete);
	return word_is(t->word, IS_COMMAND) && !(t->marks & T_JUST_NAME);
}

/* The next part of a dotted name, without its guillemets, hashed onto "h". */
static uint64_t
hash_part(uint64_t h, const char **p, const char *end)
{
	const char *start = *p, *stop;

	if (strncmp(start, "«", 2) == 0 &&
	    (stop = memmem(start, (size_t)(end - start), "»", 2)) != NULL) {
		start += 2;
		*p = stop + 3;
	} else {
		if ((stop = memchr(start, '.', (size_t)(end - start))) == NULL)
			stop = end;
		*p = stop + 1;
	}
	if (stop - start == 6 && memcmp(start, "_root_", 6) == 0)
		return TOP_LEVEL;
	return bytes_hash(h, start, (size_t)(stop - start));
}

/* The hash of a dotted name within the namespace whose hash is "h". */
uint64_t
name_hash(const char *p, size_t len, uint64_t h)
{
	const char *end = p + len;

	while (p < end)
		h = hash_part(h, &p, end);
	return h;
}

static uint64_t
hash_name(const struct lean *s, const struct token *t, uint64_t h)
{
	return name_hash(s->text + t->at, t->len, h);
}

static void
name_declaration(const struct splitter *sp, struct command *c)
{
	const struct lean *s = sp->s;
	uint32_t i = c->head + 1;

	if (c->word == W_INSTANCE && s->tokens[i].word == W_PAREN &&
	    s->tokens[i + 1].word == W_PRIORITY)
		while (i < s->ntokens &&
		    !word_is(s->tokens[i++].word, IS_CLOSER | IS_COMMAND))
			continue;
	else if (c->word == W_CLASS && word_is(s->tokens[i].word, IS_COMMAND))
		i++;
	if (c->word != W_EXAMPLE && is_plain_name(s->tokens + i)) {
		c->name = i++;
		c->written_name = hash_name(s, s->tokens + c->name, TOP_LEVEL);
		c->full_name = hash_name(
		    s, s->tokens + c->name, sp->scopes[sp->depth].name);
	}
	c->signature = i;
}

/* Each part of the name of a namespace or a section is a scope. */
static void
track_scope(struct splitter *sp, const struct command *c, bool named)
{
	struct lean *s = sp->s;
	const struct token *t = s->tokens + c->head + named;
	const char *p = s->text + t->at, *end = p + t->len;
	uint32_t self = (uint32_t)(c - s->commands), opener = self;
	struct scope *top;
	uint64_t name;

	while (p < end && !s->too_large) {
		top = &sp->scopes[sp->depth];
		name = hash_part(top->name, &p, end);
		if (c->word == W_END) {
			if (top->opener != NONE)
				s->commands[top->opener].closer = self;
			sp->depth -= sp->depth > 0;
		} else if (sp->depth == SCOPES_MAX)
			s->too_large = true;
		else {
			top[1].name = c->word == W_NAMESPACE ? name : top->name;
			top[1].opener = opener;
			opener = NONE;
			sp->depth++;
		}
	}
}

/* End the last command and begin another; after "... in", extend the last. */
static struct command *
begin_command(struct splitter *sp, uint32_t head, unsigned word)
{
	struct lean *s = sp->s;
	struct command *c = s->commands + s->ncommands;
	uint32_t first = sp->first != NONE ? sp->first : head;

	if (s->ncommands > 0 && s->tokens[first - 1].word == W_IN &&
	    c[-1].word != W_MUTUAL && c[-1].word != W_END &&
	    !word_is(c[-1].word, IS_DECLARATION)) {
		first = (--c)->first;
		s->ncommands--;
	} else if (s->ncommands == COMMANDS_MAX) {
		s->too_large = true;
		return NULL;
	} else if (s->ncommands > 0 && s->ncommands - 1 != sp->mutual)
		c[-1].end = first;
	*c = (struct command){ .first = first,
		.modifiers = sp->modifiers != NONE ? sp->modifiers : head,
		.head = head,
		.name = NONE,
		.signature = head + 1,
		.body = NONE,
		.end = s->ntokens,
		.outer = sp->mutual != NONE ? sp->mutual : s->ncommands,
		.closer = NONE,
		.paired_with = NONE,
		.word = (uint16_t)word };
	s->ncommands++;
	sp->first = sp->modifiers = NONE;
	sp->by = head;
	sp->complete = false;
	return c;
}

/* Take the command whose keyword is at "i"; returns where to go on. */
static uint32_t
take_command(struct splitter *sp, uint32_t i)
{
	struct lean *s = sp->s;
	struct token *t = s->tokens + i;
	uint32_t end = skip_simple(s, i);
	struct command *c;

	t->marks |= T_HEAD;
	/*
	 * "open ... in" and "set_option ... in" may precede a term or a tactic
	 * too, so begin no command until we see what follows.
	 */
	if ((t->word == W_OPEN || t->word == W_SET_OPTION) &&
	    s->tokens[end].word == W_IN) {
		sp->first = sp->first != NONE ? sp->first : i;
		sp->modifiers = NONE;
		return end + 1;
	}
	if ((c = begin_command(sp, i, t->word)) == NULL)
		return s->ntokens;
	if (word_is(c->word, IS_DECLARATION)) {
		name_declaration(sp, c);
		return c->word == W_CLASS ? c->signature : i + 1;
	}
	if (c->word == W_MUTUAL && sp->mutual == NONE)
		sp->mutual = c->outer;
	else if (c->word == W_END && sp->mutual != NONE) {
		s->commands[sp->mutual].end = end = i + 1;
		sp->mutual = NONE;
	} else if (c->word == W_NAMESPACE || c->word == W_SECTION ||
	    c->word == W_END)
		track_scope(sp, c, end > i + 1);
	else if (c->word == W_DERIVING)
		return i + 2 + (t[1].word == W_NONCOMPUTABLE);
	else if (c->word == W_ATTRIBUTE && t[1].word == W_BRACKET)
		return skip_brackets(s, i + 1);
	sp->complete = end != NONE && s->tokens[end].word != W_IN;
	return end != NONE ? end : i + 1;
}

static uint32_t
take_modifier(struct splitter *sp, uint32_t i)
{
	const struct token *t = sp->s->tokens + i;

	sp->first = sp->first != NONE ? sp->first : i;
	sp->modifiers = sp->modifiers != NONE ? sp->modifiers : i;
	if (t->word == W_SCOPED && t[1].word == W_BRACKET)
		return skip_brackets(sp->s, i + 1);
	return t->word == W_ATTRIBUTES ? skip_brackets(sp->s, i) : i + 1;
}

/* Skip a token that begins no command, and those up to the next notable one. */
static uint32_t
take_rest(struct splitter *sp, uint32_t i)
{
	const struct token *t = sp->s->tokens;

	if (sp->complete && begin_command(sp, i, W_NONE) == NULL)
		return sp->s->ntokens;
	sp->first = sp->modifiers = NONE;
	if (t[i].word == W_QUOTATION)
		return skip_brackets(sp->s, i);
	while (!(t[++i].marks & T_NOTABLE))
		continue;
	return i;
}

void
lean_split(struct lean *s)
{
	size_t most = s->ntokens < COMMANDS_MAX ? s->ntokens : COMMANDS_MAX;
	const struct token *t;
	struct splitter sp;
	uint32_t i = 0;

	buf_reset(&s->command_store);
	s->commands = (void *)buf_reserve(
	    &s->command_store, (most + 1) * sizeof(*s->commands));
	mark_keywords_as_names(s);
	sp.s = s;
	sp.first = sp.modifiers = sp.mutual = NONE;
	sp.complete = true;
	sp.by = sp.depth = 0;
	sp.scopes[0] = (struct scope){ TOP_LEVEL, NONE };
	while (i < s->ntokens && !s->too_large) {
		t = s->tokens + i;
		if (is_head(&sp, i))
			i = take_command(&sp, i);
		else if (t->word == W_ATTRIBUTES ||
		    (word_is(t->word, IS_MODIFIER) &&
			!(t->marks & T_JUST_NAME)))
			i = take_modifier(&sp, i);
		else
			i = take_rest(&sp, i);
	}
	if (sp.complete && sp.first != NONE)
		begin_command(&sp, s->ntokens - 1, W_NONE);
}

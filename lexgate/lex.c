/*
 * The lexer.  Lean's own depends on what has been imported and on what its
 * parser expects next, neither of which is known here.  So where Lean could
 * read on in more than one way, we take the likelier and mark the token as in
 * doubt.  What is promised: up to the first doubt, every word that Lean reads
 * as code begins one of our tokens.
 */

#include <ctype.h>
#include <string.h>

#include "lean.h"

#define MARGIN 4       /* tokens of K_END on either side */
#define PADDING 16     /* NULs after the text */
#define NESTING_MAX 32 /* of interpolated strings */
#define SYMBOL_MAX 5   /* bytes in the longest ASCII symbol */

enum class {
	C_SYMBOL, /* never in a longer one, but as its first character */
	C_JOINING,
	C_BRACKET,
	C_BLANK,
	C_NEWLINE,
	C_LETTER,
	C_DIGIT,
	C_WIDE,
	C_OTHER
};

struct lexer {
	const char *text, *end;
	bool wary;
	unsigned nesting;
	uint32_t braces[NESTING_MAX]; /* open, in each interpolation */
};

static uint8_t classes[256];
static uint16_t singles[128]; /* the word that each character is */

static void
classify(const char *set, enum class class)
{
	for (; *set != '\0'; set++)
		classes[(unsigned char)*set] = class;
}

static int
tables_init(void)
{
	char c[4] = { 0 };
	int i;

	if (classes[' '] == C_BLANK)
		return 0;
	if (words_init() == -1)
		return -1;
	for (i = 0; i < 128; i++) {
		c[0] = (char)i;
		singles[i] = (uint16_t)word_find(c, 1);
		classes[i] = name_start(c) > 0 ? C_LETTER : C_SYMBOL;
		classes[i + 128] = C_WIDE;
	}
	classify("$&*+,-./:;<=>?\\^|~", C_JOINING);
	classify("()[", C_BRACKET);
	classify("0123456789", C_DIGIT);
	classify("\"#'@]`{}", C_OTHER);
	classify("\n", C_NEWLINE);
	classify(" \t\r", C_BLANK);
	classes[0] = C_OTHER;
	return 0;
}

static bool
opens_comment(const char *p)
{
	return p[1] == '-' && (p[0] == '-' || p[0] == '/');
}

/* No library's token runs on from one of these. */
static bool
is_punctuation(const struct lexer *lx, const struct token *t)
{
	return !lx->wary &&
	    (word_is(t->word, IS_OPENER | IS_CLOSER) || t->word == W_COMMA ||
		(t->len == 1 && lx->text[t->at] == ';'));
}

/* Might it be the end of a symbol that a library has and Lean has not? */
static bool
may_extend_symbol(const struct lexer *lx, const struct token *t)
{
	return t[-1].kind == K_SYMBOL && token_touches(t) &&
	    !is_punctuation(lx, t - 1);
}

/* Finish a symbol that ends at "p".  Of "//" and "\/" alone we are sure. */
static const char *
symbol(const struct lexer *lx, struct token *t, const char *p)
{
	const char *start = lx->text + t->at;

	t->kind = K_SYMBOL;
	t->len = (uint32_t)(p - start);
	if (p[0] != '-' && p[0] != '/')
		return p;
	if ((opens_comment(p) && !is_punctuation(lx, t)) ||
	    (opens_comment(p - 1) && p[-1] != '/'))
		t->marks |= T_DOUBT | T_GLUED;
	return p;
}

/* Is there a word at "p" that must not be missed? */
static bool
begins_code(const char *p)
{
	size_t len = 0;

	while (len < WORD_LEN_MAX && name_rest(p + len) == 1)
		len++;
	return word_is(word_find(p, len), IS_CODE | IS_HOPELESS | IS_COMMAND);
}

/* Mathlib's "→o", "≃r", "↪g", "≤i" and "~r" do, and a word could follow. */
static bool
ends_in_letter(const char *p)
{
	return (*p == 'o' || *p == 'r' || *p == 'g' || *p == 'i') &&
	    begins_code(p + 1);
}

static const char *
lex_operator(const struct lexer *lx, struct token *t, const char *p)
{
	size_t len = 1;

	while (len < SYMBOL_MAX && classes[(unsigned char)p[len]] == C_JOINING)
		len++;
	for (; len > 1; len--)
		if ((t->word = (uint16_t)word_find(p, len)) != W_NONE)
			return symbol(lx, t, p + len);
	t->word = singles[(unsigned char)*p];
	if (p[0] == '~' && ends_in_letter(p + 1))
		t->marks |= T_DOUBT;
	return symbol(lx, t, p + 1);
}

/* After a dot, digits number a field: "h.1.2" holds no fraction. */
static bool
is_index(const struct token *t)
{
	return t->kind == K_NUMBER && token_touches(t) &&
	    (t[-1].word == W_DOT || t[-1].word == W_PIPE_DOT);
}

/*
 * Is a keyword after a dot or a backtick only a name?  Not always: a dot is
 * also the tactic "·", which may be empty, and then a command can follow.
 */
static bool
is_field(const struct token *t, const char *after)
{
	const struct token *dot = t - 1, *before = t - 2;

	if (dot->word == W_BACKTICK || dot->word == W_PIPE_DOT)
		return true;
	if (dot->word != W_DOT)
		return false;
	if (token_touches(dot) &&
	    (word_is(before->word, IS_CLOSER) || is_index(before)))
		return true;
	if (t->word == W_SET_OPTION) /* which is a tactic too */
		return false;
	return word_is(before->word, IS_LEADER | IS_OPENER) ||
	    strncmp(after, " =>", 3) == 0 || *after == ')' || *after == ',';
}

static const char *
lex_raw_string(const struct lexer *lx, struct token *t, const char *p)
{
	t->kind = K_STRING;
	if (may_extend_symbol(lx, t) || t[-1].word == W_BACKTICK)
		t->marks |= T_DOUBT;
	return scan_raw_string(p, lx->end);
}

static const char *
lex_name(const struct lexer *lx, struct token *t, const char *p)
{
	const char *end, *root;

	if (*p == 'r' && (p[1] == '"' || p[1] == '#') &&
	    p[1 + strspn(p + 1, "#")] == '"')
		return lex_raw_string(lx, t, p);
	t->kind = K_NAME;
	if ((end = scan_name(p, lx->end, &root)) == NULL)
		return NULL;
	t->word = (uint16_t)word_find(p, (size_t)(root - p));
	if (end != root)
		t->word = word_is(t->word, IS_ROOT) ? W_SPELT : W_NONE;
	else if (word_is(t->word, IS_COMMAND | IS_MODIFIER) &&
	    token_touches(t) && is_field(t, end))
		t->marks |= T_FIELD;
	if (memcmp(p, "«", 2) == 0 || (*p == '_' && name_is_reserved(p)))
		t->word = W_SPELT;
	return end;
}

static const char *
lex_number(struct token *t, const char *p)
{
	t->kind = K_NUMBER;
	if (is_index(t) && *p != '0')
		while (isdigit((unsigned char)*p))
			p++;
	else
		p = scan_number(p);
	/* Lean would take an exponent here, or fail for want of digits. */
	if (p[-1] == '_' || *p == '_' || (*p | ' ') == 'e')
		t->marks |= T_DOUBT;
	return p;
}

static const char *
lex_wide(const struct lexer *lx, struct token *t, const char *p)
{
	const char *end = p + 1;

	if (name_start(p) > 0)
		return lex_name(lx, t, p);
	while ((*end & 0xc0) == 0x80)
		end++;
	t->word = (uint16_t)word_find(p, (size_t)(end - p));
	if (*end == '\'' &&
	    (memcmp(p, "×'", 3) == 0 || memcmp(p, "Σ'", 3) == 0 ||
		memcmp(p, "⊕'", 4) == 0))
		end++;
	else if (!word_is(t->word, IS_OPENER | IS_CLOSER) && memcmp(p, "←", 3) != 0 && ends_in_letter(end))
		t->marks |= T_DOUBT;
	return symbol(lx, t, end);
}

/*
 * A quote that begins no character is an error, unless it ends a library's
 * symbol, as in "∑'" or "f '' s".  After the error Lean drops two characters
 * and reads on, so those must not matter.
 */
static const char *
lex_quote(const struct lexer *lx, struct token *t, const char *p)
{
	bool primes = may_extend_symbol(lx, t) &&
	    (lx->wary || (unsigned char)p[-1] >= 0x80);
	const char *end;

	if ((end = scan_character(p)) != NULL) {
		t->kind = K_STRING;
		t->marks |= primes ? T_DOUBT : 0;
		return end;
	}
	if (p[1] == '\'') {
		primes = true;
		t->marks |= scan_character(++p) != NULL ? T_DOUBT : 0;
	}
	for (end = p + 1; primes && end < p + 4; end++)
		primes = *end == '\0' || strchr("\"#'-/\\\xab", *end) == NULL;
	if (!primes || begins_code(p + 3))
		t->marks |= T_DOUBT;
	return symbol(lx, t, p + 1);
}

/* From the quote, or from the brace that ends a term within the string. */
static const char *
lex_interpolated(struct lexer *lx, struct token *t, const char *p)
{
	bool faulty;

	t->kind = K_STRING;
	t->word = W_INTERPOLATED;
	t->marks |= T_DOUBT;
	p = scan_string(p, lx->end, lx->nesting < NESTING_MAX, &faulty);
	if (p != NULL && p[-1] == '{')
		lx->braces[lx->nesting++] = 0;
	return p;
}

/* Any syntax may take an interpolated string, though no operator does. */
static const char *
lex_string(struct lexer *lx, struct token *t, const char *p)
{
	const struct token *before = t - 1;
	bool faulty = false;
	const char *end;

	if (word_is(before->word, IS_FORMAT))
		return lex_interpolated(lx, t, p);
	t->kind = K_STRING;
	if ((end = scan_string(p, lx->end, false, &faulty)) == NULL)
		return NULL;
	if (faulty)
		t->marks |= T_DOUBT;
	if (memchr(p, '{', (size_t)(end - p)) != NULL &&
	    (lx->wary || before->kind != K_SYMBOL ||
		word_is(before->word, IS_CLOSER))) {
		t->marks |= T_DOUBT;
		if (word_is(before->word, IS_TRACER))
			t->word = W_INTERPOLATED;
	}
	return end;
}

/*
 * "#word" is a #command that we do not know, or else the size of a set or the
 * width of a bit vector.  A command begins a line, after what looks complete.
 */
static const char *
lex_hash(const struct lexer *lx, struct token *t, const char *p)
{
	const struct token *before = t - 1;
	const char *end;
	unsigned word;

	if ((end = scan_hash_command(p, &word)) != NULL) {
		t->kind = K_NAME;
		t->word = (uint16_t)word;
		return end;
	}
	t->word = W_HASH;
	if (t->marks & T_LINE && islower((unsigned char)p[1]) &&
	    name_rest(p + 2) > 0 && name_rest(p + 2 + name_rest(p + 2)) > 0 &&
	    !word_is(before->word, IS_LEADER) &&
	    (before->kind != K_SYMBOL || word_is(before->word, IS_CLOSER) ||
		p[-1] == '\n'))
		t->word = W_HASH_COMMAND;
	return symbol(lx, t, p + 1);
}

static const char *
lex_other(struct lexer *lx, struct token *t, const char *p)
{
	t->word = singles[(unsigned char)*p];
	switch (*p) {
	case '"':
		return lex_string(lx, t, p);
	case '\'':
		return lex_quote(lx, t, p);
	case '#':
		return lex_hash(lx, t, p);
	case ']':
		return symbol(lx, t, p + 1 + (p[1] == '\''));
	case '@':
	case '`':
		if (p[1] != (*p == '@' ? '[' : '('))
			return lex_operator(lx, t, p);
		t->word = *p == '@' ? W_ATTRIBUTES : W_QUOTATION;
		return symbol(lx, t, p + 2);
	case '{':
		if (lx->nesting > 0)
			lx->braces[lx->nesting - 1]++;
		break;
	case '}':
		if (lx->nesting > 0 && lx->braces[lx->nesting - 1]-- == 0) {
			lx->nesting--;
			return lex_interpolated(lx, t, p);
		}
		break;
	}
	return symbol(lx, t, p + 1);
}

/* To the next token, or to a comment that is never closed. */
static const char *
skip_blanks(const struct lexer *lx, const char *p, uint8_t *marks)
{
	const char *end;

	for (;;) {
		p += *p == ' ';
		if (classes[(unsigned char)*p] == C_NEWLINE) {
			*marks |= T_LINE;
			for (p++; memcmp(p, "  ", 2) == 0; p += 2)
				continue;
		} else if (classes[(unsigned char)*p] == C_BLANK)
			p++;
		else if (!opens_comment(p))
			return p;
		else if (*p == '-')
			p = scan_line(p, lx->end);
		else if ((end = scan_comment(p, lx->end)) != NULL) {
			*marks |= p[2] == '!' ? T_MODULE_DOC : 0;
			p = end;
		} else
			return p;
	}
}

static const char *
lex_token(struct lexer *lx, struct token *t, const char *p)
{
	switch (classes[(unsigned char)*p]) {
	case C_LETTER:
		return lex_name(lx, t, p);
	case C_BRACKET:
		t->word = singles[(unsigned char)*p];
		return symbol(lx, t, p + 1);
	case C_DIGIT:
		return lex_number(t, p);
	case C_WIDE:
		return lex_wide(lx, t, p);
	case C_OTHER:
		return lex_other(lx, t, p);
	default:
		return opens_comment(p) ? NULL : lex_operator(lx, t, p);
	}
}

/* Copy the text, and make room for as many tokens as it could hold. */
static int
prepare(struct lean *s, const char *text, size_t len)
{
	static const char padding[PADDING];
	size_t most = len < TOKENS_MAX ? len : TOKENS_MAX;
	void *room;

	s->ntokens = s->ncommands = s->len = 0;
	if ((s->too_large = len > UINT32_MAX / 2))
		len = 0;
	buf_reset(&s->text_store);
	buf_add(&s->text_store, text, len);
	buf_add(&s->text_store, padding, sizeof(padding));
	buf_reset(&s->token_store);
	room = buf_reserve(
	    &s->token_store, (most + 2 * MARGIN) * sizeof(*s->tokens));
	if (room == NULL || s->text_store.failed || tables_init() == -1)
		return -1;
	memset(room, 0, MARGIN * sizeof(*s->tokens));
	s->tokens = (struct token *)room + MARGIN;
	s->text = s->text_store.data;
	s->len = (uint32_t)len;
	return 0;
}

/* Returns -1 only when memory ran out. */
int
lean_lex(struct lean *s, const char *text, size_t len, bool wary)
{
	struct lexer lx = { .wary = wary };
	uint8_t marks = T_LINE;
	struct token *t;
	const char *p;
	int i;

	if (prepare(s, text, len) == -1)
		return -1;
	lx.text = p = s->text;
	lx.end = p + s->len;
	for (t = s->tokens; (p = skip_blanks(&lx, p, &marks)) < lx.end; t++) {
		if (t - s->tokens == TOKENS_MAX) {
			s->too_large = true;
			break;
		}
		*t = (struct token){ .at = (uint32_t)(p - lx.text),
			.marks = marks };
		if ((p = lex_token(&lx, t, p)) == NULL) {
			p = lx.end;
			t->kind = K_STRING;
			t->word = W_UNCLOSED;
			t->marks |= T_DOUBT;
		}
		t->len = (uint32_t)(p - lx.text) - t->at;
		if (wary && (*p == '"' || opens_comment(p)))
			t->marks |= T_DOUBT;
		marks = 0;
	}
	s->ntokens = (uint32_t)(t - s->tokens);
	for (i = 0; i < MARGIN; i++)
		t[i] = (struct token){ .at = s->len, .marks = T_LINE };
	return 0;
}

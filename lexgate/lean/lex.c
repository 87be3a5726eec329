/*
 * The lexer.  Lean's own depends on the imports and on what its parser expects
 * next, and we know neither.  Where Lean could read the text in more than one
 * way, we take the likelier way and mark the token T_DOUBT.  Up to the first
 * such token, or to Lean's first syntax error, every word that Lean reads as
 * code is one of our tokens.
 */

#include <string.h>

#include "lex.h"

#define MARGIN 4     /* tokens of K_END on either side */
#define PADDING 32   /* NULs after the text */
#define SYMBOL_MAX 5 /* bytes in the longest ASCII symbol */

/* What a byte can begin. */
enum class {
	C_OTHER,
	C_BRACKET,
	C_OPERATOR,
	C_NAME,
	C_DIGIT,
	C_NON_ASCII,
	C_BLANK
};

static uint8_t classes[256];
static uint16_t char_words[256];   /* the word that each character is */
static bool continues_symbol[256]; /* continues a symbol of Lean's */

static void
classify(const char *set, enum class class)
{
	for (; *set != '\0'; set++)
		classes[(unsigned char)*set] = class;
}

static void
tables_init(void)
{
	char c[4] = { 0 };
	int i;

	if (classes[' '] == C_BLANK)
		return;
	words_init();
	for (i = 1; i < 128; i++) {
		c[0] = (char)i;
		char_words[i] = word_find(c, 1);
		continues_symbol[i] = strchr("$&*+,-./:;<=>?\\^|~", i) != NULL;
		classes[i] = name_start(c) > 0 ? C_NAME : C_OPERATOR;
		classes[i + 128] = C_NON_ASCII;
	}
	classify("()[", C_BRACKET);
	classify("0123456789", C_DIGIT);
	classify("\"#'@]`{}", C_OTHER);
	classify(" \t\r\n", C_BLANK);
}

static const char *
lex_operator(struct token *t, const char *p)
{
	size_t len = 1;

	while (len < SYMBOL_MAX && continues_symbol[(unsigned char)p[len]])
		len++;
	for (; len > 1; len--)
		if ((t->word = word_find(p, len)) != W_NONE)
			return p + len;
	t->word = char_words[(unsigned char)*p];
	return p + 1;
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
	t->word = word_find(p, (size_t)(root - p));
	if (end != root)
		t->word = word_is(t->word, IS_ROOT) ? W_COMPOUND_NAME : W_NONE;
	if (memcmp(p, "«", 2) == 0 || (*p == '_' && name_is_reserved(p)))
		t->word = W_COMPOUND_NAME;
	return end;
}

static const char *
lex_non_ascii(const struct lexer *lx, struct token *t, const char *p)
{
	size_t len =
	    2 + ((unsigned char)*p >= 0xe0) + ((unsigned char)*p >= 0xf0);

	if (name_start(p) > 0)
		return lex_name(lx, t, p);
	t->word = word_find(p, len);
	return p + len +
	    (p[len] == '\'' &&
		(memcmp(p, "×", 2) == 0 || memcmp(p, "Σ", 2) == 0 ||
		    memcmp(p, "⊕", 3) == 0));
}

static const char *
lex_other(struct lexer *lx, struct token *t, const char *p)
{
	t->word = char_words[(unsigned char)*p];
	switch (*p) {
	case '"':
		return lex_string(lx, t, p);
	case '\'':
		return lex_quote(lx, t, p);
	case '#':
		return lex_hash(t, p);
	case ']':
		return p + 1 + (p[1] == '\'');
	case '{':
	case '}':
		return lex_brace(lx, t, p);
	case '@':
	case '`':
		if (p[1] != (*p == '@' ? '[' : '('))
			return lex_operator(t, p);
		t->word = *p == '@' ? W_ATTRIBUTES : W_QUOTATION;
		return p + 2;
	}
	return p + 1;
}

/* Fill in a token's kind and word; returns its end, or NULL if it has none. */
static const char *
lex_token(struct lexer *lx, struct token *t, const char *p)
{
	switch (classes[(unsigned char)*p]) {
	case C_NAME:
		return lex_name(lx, t, p);
	case C_BRACKET:
		t->word = char_words[(unsigned char)*p];
		return p + 1;
	case C_OPERATOR:
		return opens_comment(p) ? NULL : lex_operator(t, p);
	case C_DIGIT:
		return lex_number(t, p);
	case C_NON_ASCII:
		return lex_non_ascii(lx, t, p);
	default:
		return lex_other(lx, t, p);
	}
}

/* Skip to the next token, or to a comment that is never closed. */
static const char *
skip_blanks(const struct lexer *lx, const char *p, uint8_t *marks)
{
	const char *end;

	for (;;) {
		if (classes[(unsigned char)*p] == C_BLANK) {
			*marks |= *p == '\n' ? T_LINE_START : 0;
			p++;
			continue;
		}
		if (!opens_comment(p))
			return p;
		end = *p == '-' ? scan_line(p, lx->end) :
				  scan_comment(p, lx->end);
		if (end == NULL)
			return p;
		*marks |= p[0] == '/' && p[2] == '!' ? T_MODULE_DOC : 0;
		p = end;
	}
}

/* Add the marks that depend on what touches a token, which ends at "end". */
static void
add_marks(const struct lexer *lx, struct token *t, const char *end)
{
	if (word_is(t->word, IS_NOTABLE)) {
		t->marks |= T_NOTABLE;
		if (word_is(t->word, IS_COMMAND | IS_MODIFIER) &&
		    t->kind == K_NAME && lx->text[t->at] != '#' &&
		    token_touches(t) && keyword_is_field(t, end))
			t->marks |= T_JUST_NAME;
	}
	if (t->kind == K_SYMBOL && *end > ' ')
		doubt_symbol(lx, t, end);
	if (lx->has_notation && (*end == '"' || opens_comment(end)))
		t->marks |= T_DOUBT;
}

/* Read the token at "p", and return its end. */
static const char *
read_token(struct lexer *lx, struct token *t, const char *p, uint8_t marks)
{
	const char *end;

	*t = (struct token){ (uint32_t)(p - lx->text), 0, W_NONE, K_SYMBOL,
		marks };
	if ((end = lex_token(lx, t, p)) == NULL) {
		end = lx->end;
		t->kind = K_STRING;
		t->word = W_UNCLOSED;
		t->marks |= T_DOUBT;
	}
	t->len = (uint32_t)(end - p);
	add_marks(lx, t, end);
	return end;
}

/* Copy the text, and make room for as many tokens as it could hold. */
static void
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

	memset(room, 0, MARGIN * sizeof(*s->tokens));
	s->tokens = (struct token *)room + MARGIN;
	s->text = s->text_store.data;
	s->len = (uint32_t)len;
}

void
lean_lex(struct lean *s, const char *text, size_t len, bool has_notation)
{
	struct lexer lx = { .has_notation = has_notation };
	uint8_t marks = T_LINE_START;
	struct token *t;
	const char *p;
	int i;

	tables_init();
	prepare(s, text, len);
	lx.text = p = s->text;
	lx.end = p + s->len;
	for (t = s->tokens; (p = skip_blanks(&lx, p, &marks)) < lx.end &&
	     t < s->tokens + TOKENS_MAX;
	     marks = 0)
		p = read_token(&lx, t++, p, marks);
	s->too_large |= p < lx.end;
	s->ntokens = (uint32_t)(t - s->tokens);
	for (i = 0; i < MARGIN; i++)
		t[i] = (struct token){ .at = s->len,
			.marks = T_LINE_START | T_NOTABLE };
}

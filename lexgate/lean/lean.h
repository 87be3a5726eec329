/* Lean text, cut into tokens and then into commands. */

#ifndef LEAN_H
#define LEAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/buf.h"
#include "words.h"

#define TOKENS_MAX 500000
#define COMMANDS_MAX 50000
#define SCOPES_MAX 1000

#define TOP_LEVEL 2 /* the hash of the name of no namespace */

#define NONE UINT32_MAX /* for the number of a token or a command */

enum kind {
	K_END, /* before the first token and after the last */
	K_NAME,
	K_NUMBER,
	K_STRING, /* or a character */
	K_SYMBOL
};

enum mark {
	T_LINE_START = 1 << 0,	/* the first on its line */
	T_MODULE_DOC = 1 << 1,	/* follows a "/-!" comment */
	T_DOUBT = 1 << 2,	/* from here, Lean may lex differently */
	T_GLUED = 1 << 3,	/* ... because a comment opener touches it */
	T_JUST_NAME = 1 << 4,	/* a keyword that is only a name here */
	T_HEAD = 1 << 5,	/* the keyword of a command */
	T_NOTABLE = 1 << 6,	/* its word has the trait IS_NOTABLE */
	T_FROM_PROBLEM = 1 << 7 /* it repeats the problem's text */
};

/* Comments, doc comments among them, are not tokens. */
struct token {
	uint32_t at;
	uint32_t len;
	uint16_t word;
	uint8_t kind;
	uint8_t marks;
};

enum role {
	CONTEXT,
	TARGET,
	HOLE,
	UNPROVED /* sorried, but skipped by a continuation or by an option */
};

/*
 *	open Nat in  @[simp] private  theorem  t  (n : Nat) : p n  := rfl
 *	first        modifiers        head     name  signature     body   end
 */
struct command {
	uint32_t first, modifiers, head, name, signature, body, end;
	uint32_t outer;	      /* the "mutual" that it is in, or itself */
	uint32_t closer;      /* the "end" of the scope that it opens */
	uint32_t paired_with; /* a command of the other text, or NONE */
	uint64_t full_name, written_name; /* hashed */
	uint16_t word; /* W_NONE: not known to be a command */
	uint8_t role;  /* in a problem */
	bool enclosed; /* in a problem: in a scope that the header closes */
	bool blank;    /* in a candidate: left out of the plan's steps */
	bool restated; /* in a candidate: the problem's text stands for it */

	/* In a problem, from the options "targets" and "assume". */
	bool is_named_target, is_assumed;
	bool is_spared; /* it is sorried, and need not be proved */
	bool is_needed; /* a target leads to the last part of its name */
	bool is_needed_instance; /* spared, and about something needed */

	/*
	 * How many "answer(sorry)" a target's signature has.  In a candidate,
	 * only those that are to be given the key.
	 */
	uint32_t answers;
};

/* Zero it before its first use.  Lexing again reuses its memory. */
struct lean {
	const char *text; /* a copy, with NULs after it */
	uint32_t len;
	struct token *tokens; /* with a few of K_END on either side */
	uint32_t ntokens;
	struct command *commands;
	uint32_t ncommands;
	bool too_large;
	struct buf text_store, token_store, command_store;
};

/*
 * scan.c: each scan_ function returns the end of what begins at its argument.
 */
const char *scan_comment(const char *, const char *);
const char *scan_line(const char *, const char *);
const char *scan_name(const char *, const char *, const char **);
const char *scan_number(const char *);
const char *scan_character(const char *);
const char *scan_string(const char *, const char *, bool, bool *);
const char *scan_raw_string(const char *, const char *);
const char *scan_hash_command(const char *, unsigned *);
size_t name_start(const char *);
size_t name_rest(const char *);
size_t name_plain(const char *, size_t, char[WORD_LEN_MAX + 1]);
bool name_is_reserved(const char *);

/* lex.c; pass "has_notation" if the text follows a problem's own notation. */
void lean_lex(struct lean *, const char *, size_t, bool has_notation);

/* keyword.c */
void mark_keywords_as_names(struct lean *);

/* split.c */
void lean_split(struct lean *);
uint64_t name_hash(const char *, size_t, uint64_t);
uint32_t skip_brackets_before(const struct lean *, uint32_t, uint32_t);
uint32_t skip_brackets(const struct lean *, uint32_t);

/* command.c */
uint32_t command_start(const struct lean *, const struct command *);
uint32_t command_body(const struct lean *, const struct command *);
uint32_t command_stub(const struct lean *, const struct command *);
bool command_is_check(const struct lean *, const struct command *);
bool token_is_open_answer(const struct lean *, uint32_t);
uint32_t find_word(const struct lean *, enum word, uint32_t, uint32_t);
uint32_t column_after(const char *, size_t);
uint32_t token_column(const struct lean *, const struct token *);

/* compare.c */
uint32_t tokens_agree(
    const struct lean *, uint32_t, const struct lean *, uint32_t, uint32_t);
uint64_t tokens_hash(const struct lean *, uint32_t, uint32_t);
uint64_t bytes_hash(uint64_t, const char *, size_t);

static inline bool
lean_text_equals(const struct lean *s, const char *text, size_t len)
{
	return s->len == len && (len == 0 || memcmp(s->text, text, len) == 0);
}

static inline uint32_t
token_end(const struct token *t)
{
	return t->at + t->len;
}

/* Does the token follow the one before with no blank or comment between? */
static inline bool
token_touches(const struct token *t)
{
	return t[-1].kind != K_END && token_end(t - 1) == t->at;
}

static inline bool
token_at_margin(const struct lean *s, const struct token *t)
{
	return t->at == 0 || s->text[t->at - 1] == '\n';
}

static inline bool
token_is_sorry(const struct token *t)
{
	return t->word == W_SORRY || t->word == W_ADMIT;
}

static inline bool
command_imports(const struct command *c)
{
	return c->word == W_IMPORT || c->word == W_MODULE ||
	    c->word == W_PRELUDE;
}

static inline bool
command_is_theorem(const struct command *c)
{
	return c->word == W_THEOREM || c->word == W_LEMMA;
}

static inline bool
command_defines(const struct command *c)
{
	return c->word == W_DEF || c->word == W_ABBREV;
}

#endif

/* The words and symbols that mean something to the gate, each numbered. */

#ifndef WORDS_H
#define WORDS_H

#include <stddef.h>
#include <stdint.h>

#define WORDS_MAX 2048
#define WORD_LEN_MAX 120

/* The words that the C code refers to.  All others are numbered after these. */
enum word {
	W_NONE,
	/* Kinds of text that have no single spelling. */
	W_COMPOUND_NAME, /* a name to be checked part by part */
	W_UNCLOSED,
	W_INTERPOLATED,
	W_HASH_COMMAND,
	W_OTHER_COMMAND,
	W_RESERVED,
	W_PLUS_NATIVE,
	W_PRINT_AXIOMS,
	/* Symbols. */
	W_ASSIGN,
	W_ATTRIBUTES,
	W_BACKTICK,
	W_BAR,
	W_BRACKET,
	W_COMMA,
	W_DOT,
	W_HASH,
	W_MINUS,
	W_PAREN,
	W_PIPE_DOT,
	W_PLUS,
	W_QUOTATION,
	/* Words. */
	W_ABBREV,
	W_ADD,
	W_ADMIT,
	W_AESOP,
	W_ALL,
	W_ANSWER,
	W_ATTR,
	W_ATTRIBUTE,
	W_AXIOMS,
	W_BY,
	W_CHECK,
	W_CLASS,
	W_DEF,
	W_DERIVING,
	W_END,
	W_EXAMPLE,
	W_FALSE,
	W_IMPORT,
	W_IN,
	W_INCLUDE,
	W_INSTANCE,
	W_LEMMA,
	W_LOCAL,
	W_META,
	W_MODULE,
	W_MUTUAL,
	W_NAMESPACE,
	W_NATIVE,
	W_NONCOMPUTABLE,
	W_OPEN,
	W_PRELUDE,
	W_PRINT,
	W_PRIORITY,
	W_PRIVATE,
	W_PROTECTED,
	W_PUBLIC,
	W_SCOPED,
	W_SECTION,
	W_SET_OPTION,
	W_SORRY,
	W_THEOREM,
	W_UNIVERSE,
	W_UNSAFE,
	W_WHERE,
	W_WITH,
	W_UNNAMED
};

enum trait {
	IS_COMMAND = 1 << 0,	      /* begins a command */
	IS_SOFT = 1 << 1,	      /* ... but is also an ordinary name */
	IS_MODIFIER = 1 << 2,	      /* may stand before a command */
	IS_DECLARATION = 1 << 3,      /* a command that a new name follows */
	IS_SCOPING = 1 << 4,	      /* a command that may safely run twice */
	IS_NOTATION = 1 << 5,	      /* a command that may add tokens */
	IS_OPENER = 1 << 6,	      /* a bracket */
	IS_CLOSER = 1 << 7,	      /* a bracket */
	IS_BINDER = 1 << 8,	      /* has a ":=" of its own */
	IS_BEFORE_TERM = 1 << 9,      /* a term must follow */
	IS_FORMAT = 1 << 10,	      /* the string after it is interpolated */
	IS_MAYBE_FORMAT = 1 << 11,    /* the string after it may be */
	IS_ROOT = 1 << 12,	      /* the first part of some dotted word */
	IS_CODE = 1 << 13,	      /* could run code or add syntax */
	IS_LEMMA_NAMESPACE = 1 << 14, /* free of its parent's IS_CODE */
	IS_SAFE_ATTRIBUTE = 1 << 15,  /* it registers no code */
	IS_NEVER_ACCEPTED = 1 << 16, /* the judge refuses it under any policy */
	IS_HASH_PREFIX = 1 << 17,    /* a #command even if letters follow it */
	IS_WATCHED = 1 << 18,	     /* the splitter or a ban looks for it */
	IS_SORRY = 1 << 19,	     /* leaves a proof out */
	IS_MAYBE_RESERVED = 1 << 20, /* a name in some releases or libraries */
	IS_BEFORE_NAME = 1 << 21,    /* a name or the like must follow */
	IS_UNRESERVED = 1 << 22,     /* a tactic, or a variable */

	/* After the lexer, most passes look at no other words than these. */
	IS_NOTABLE = IS_COMMAND | IS_MODIFIER | IS_CODE | IS_WATCHED
};

struct word_entry {
	char *text;
	uint32_t len;
	uint32_t traits;
};

extern struct word_entry words[WORDS_MAX];

void words_init(void);
uint16_t word_find(const char *, size_t);
unsigned word_add(const char *, size_t);

static inline uint32_t
word_is(unsigned word, uint32_t traits)
{
	return words[word].traits & traits;
}

#endif

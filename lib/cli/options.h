/*
 * Command lines.  A program lists each option once, in a table that gives its
 * parsing, its line of --help, its key in a file, and its spelling for a child.
 */

#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "base/list.h"

#define CLI_OPTIONS_MAX 80

struct cli_option {
	const char *name;
	int letter;	   /* or 0 */
	const char *value; /* what --help calls it; NULL if it takes none */
	const char *help;  /* may have several lines */

	/* Where it goes: at most one of these four. */
	bool *flag;
	long long *number;
	const char **text;
	struct list *list;

	long long min, max;	    /* of a number */
	bool or_auto;		    /* ... which "auto" sets to 0 */
	const char *const *choices; /* of a text, up to a NULL */
	bool once;		    /* a text may not be given again */
	bool key;		    /* cli_set_key() may set it too */

	/* Sees each value first.  Returns NULL, or what is wrong with it. */
	const char *(*check)(void *, const char *);
	void *arg;

	/* Set by cli_add(). */
	long long initial;
	struct list *passed;
};

struct cli {
	const char *program; /* as --version calls it */
	const char *usage;   /* --help prints this, the options, and "notes" */
	const char *notes;
	int version_letter;
	bool options_first; /* they end at the first operand */
	struct cli_option options[CLI_OPTIONS_MAX];
	size_t count;
};

/*
 * Add the options that it lacks.  With "passed" they are another program's:
 * --help leaves them out, and each that is given is also added to that list.
 */
void cli_add(
    struct cli *, const struct cli_option *, size_t, struct list *passed);

/* Returns the operands.  Exits after --help, --version or a mistake. */
char **cli_parse(const struct cli *, int, char *[]);

/* A conf_fn, for a struct cli. */
const char *cli_set_key(void *, const char *, const char *);

/* Add the words that would give every option the value that it has. */
void cli_spell(const struct cli *, struct list *);

#endif

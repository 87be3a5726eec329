/* Giving up rights.  What each role keeps is written in rights.c. */

#ifndef CONFINE_H
#define CONFINE_H

#include <stdbool.h>

enum role {
	ROLE_LEXGATE,
	ROLE_BROKER,
	ROLE_SERVER, /* broker --listen */
	ROLE_CLIENT, /* broker --connect */
	ROLE_WORKER,
	ROLE_PROVER,
	ROLE_JUDGE,
	ROLE_LEDGER,
	ROLE_TALLY,
	ROLE_FRONT,  /* proofgate(1) */
	ROLE_SCRIBE, /* tally --export lean */
	ROLE_RELAY,
	ROLE_HTTPGATE,
	ROLE_SUPERVISOR,
	ROLE_KEEPER,	    /* the parent of everything in a jail */
	ROLE_JAIL,	    /* a command in namespaces */
	ROLE_JAIL_SCOPED,   /* ... without, where Landlock holds signals in */
	ROLE_JAIL_UNSCOPED, /* ... and where it is too old to */
	ROLE_COUNT
};

/*
 * Confine this process, which must have one thread, for good.  "paths" is
 * NULL or a NULL-terminated list of what the role may still open: a file, or
 * all that is beneath a folder.  One that cannot be reached grants nothing.
 * On failure it warns and returns -1, and the caller must not go on.
 */
int confine(enum role, const char *const *paths);

/*
 * The same in two steps, for a process that must start threads in between.
 * The second binds every thread.
 */
int confine_files(enum role, const char *const *paths);
int confine_calls(enum role);

/* Under --jail=none, what the kernel lacks may be done without. */
void confine_excuse(bool);

#endif

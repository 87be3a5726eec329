/* Giving up rights.  What each role keeps is written in rights.c. */

#ifndef CONFINE_H
#define CONFINE_H

enum role {
	ROLE_LEXGATE,
	ROLE_BROKER,
	ROLE_WORKER,
	ROLE_PROVER,
	ROLE_JUDGE,
	ROLE_LEDGER,
	ROLE_TALLY,
	ROLE_RELAY
};

/*
 * Confine this process, which must have one thread, for good.  "paths" is
 * NULL or a NULL-terminated list of what the role may still open.  On failure
 * it warns and returns -1, and the caller must not go on.
 */
int confine(enum role, const char *const *paths);

#endif

/*
 * confine.so, which the launcher preloads into the portable engine.  It gives
 * that engine the rights of a fork of the fast one, and never calls Lean.
 *
 * Landlock binds only the threads that start later, so it is set before main.
 * The filter of system calls must wait until Lean's runtime is up.  The engine
 * says when that is by opening its conversation, which it can get in no other
 * way.
 */

/* With these, <fcntl.h> would define open itself. */
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE

#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "confine/confine.h"
#include "launcher.h"
#include "proofgate.h"

static enum role role;

__attribute__((constructor)) static void
before_main(void)
{
	role = getenv(JUDGE_VARIABLE) != NULL ? ROLE_JUDGE : ROLE_PROVER;
	if (confine_files(role, NULL) == -1)
		_exit(EXIT_SETUP);
}

/* Each end is given out once, so that a candidate's code gets neither. */
static int
open_conversation(bool for_replies)
{
	static bool given[2];

	if (given[for_replies])
		return -1;
	if (!given[!for_replies] && confine_calls(role) == -1)
		_exit(EXIT_SETUP);
	given[for_replies] = true;
	return for_replies ? REPLY_FD : CONVERSATION_FD;
}

int
open(const char *path, int flags, ...)
{
	mode_t mode = 0;
	va_list ap;
	int fd;

	if (strcmp(path, CONVERSATION_PATH) == 0 &&
	    (fd = open_conversation((flags & O_ACCMODE) != O_RDONLY)) != -1)
		return fd;
	va_start(ap, flags);
	if ((flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE)
		mode = va_arg(ap, mode_t);
	va_end(ap);
	return openat(AT_FDCWD, path, flags, mode);
}

int open64(const char *, int, ...) __attribute__((alias("open")));

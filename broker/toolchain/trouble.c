/*
 * Would a failure come again?  Only then may it be remembered.  Compilers give
 * the same status whatever went wrong, so their words must tell.
 */

#include <signal.h>
#include <string.h>

#include "toolchain.h"

static const char *const troubles[] = {
	/* Room, memory, processes and descriptors. */
	"no space left on device", "disk quota exceeded", "file too large",
	"input/output error", "cannot allocate memory", "out of memory",
	"memory exhausted", "bad_alloc", "failed to map segment",
	"failed to create thread", "resource temporarily unavailable",
	"too many open files",
	/* A signal from outside, in the words of strsignal(3), make or cc. */
	"time limit exceeded", "size limit exceeded", "killed", "] terminated",
	"] interrupt", "] hangup", "signal terminated program", "] error 129",
	"] error 130", "] error 137", "] error 143",
	/* A program, a library or a header that the system lacks. */
	"] error 126", "] error 127", "could not execute external process",
	"cannot execute", "cannot find -l", "cannot open shared object file",
	".h: no such file", ".h' file not found"
};

static bool
is_own_crash(int status)
{
	static const int signals[] = { SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV,
		SIGTRAP };
	size_t i;

	for (i = 0; i < nitems(signals); i++)
		if (status == EXIT_SIGNAL(signals[i]))
			return true;
	return false;
}

/* Class what run() returned, and what the program printed. */
enum result
result_of(int status, const struct buf *output)
{
	size_t i;

	if (status == 0)
		return PASSED;
	if (run_stopped() ||
	    (status >= EXIT_CANNOT_RUN && !is_own_crash(status)))
		return TRANSIENT;
	for (i = 0; i < nitems(troubles); i++)
		if (strcasestr(buf_str(output), troubles[i]) != NULL)
			return TRANSIENT;
	return FAILED;
}

/*
 * rw?, exact? and their like index the library when they first run, and keep
 * the index for the life of the process.  A later job would have it for free,
 * and so meet a limit that it would miss alone.
 *
 * Building an index takes time, and leaves the heap larger.  Growth finds one
 * whatever built it, a library's own tactic or macro included.  The names find
 * one that is small, or that fitted into the garbage of earlier jobs.
 *
 * A long file leaves the heap larger too, and is the one worth resuming.  So
 * a prover that has only grown may stay for later versions of the same file.
 * Each of them is charged all the time that an index could have taken.
 */

#include <string.h>

#include "worker.h"

#define INDEX_MIN_MS 100
#define INDEX_MIN_KIB (32 * KIB) /* that of rw? for Init alone is 58 MiB */

static const char *const searches[] = { "apply?", "exact?", "have?",
	"library_search", "rw?", "rw_search", "suggestions", "try?" };

bool
index_named(const struct buf *request)
{
	size_t i;

	for (i = 0; i < nitems(searches); i++)
		if (strstr(buf_str(request), searches[i]) != NULL)
			return true;
	return false;
}

/* May a request that took this time and added this memory have built one? */
bool
index_suspected(const struct buf *request, uint64_t cpu_ms, uint64_t grown_kib)
{
	return cpu_ms >= INDEX_MIN_MS &&
	    (grown_kib >= INDEX_MIN_KIB || index_named(request));
}

/* May this prover run the code?  It must begin with most of the last. */
bool
index_allows(const struct fork *f, const struct json *code)
{
	size_t most = f->code.len - f->code.len / 4;

	return f->debt_ms == 0 ||
	    (code->len >= most && memcmp(code->raw, f->code.data, most) == 0);
}

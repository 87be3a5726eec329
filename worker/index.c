/*
 * rw?, exact? and their like index the library when they first run, and keep
 * the index for the life of the process.  A later job would have it for free,
 * and so meet a limit that it would miss alone.
 *
 * Building an index takes time, and leaves the heap larger.  Growth finds one
 * whatever built it, a library's own tactic or macro included.  The names find
 * one that is small, or that fitted into the garbage of earlier jobs.
 */

#include <string.h>

#include "worker.h"

#define INDEX_MIN_MS 100
#define INDEX_MIN_KIB (32 * KIB) /* that of rw? for Init alone is 58 MiB */

static const char *const searches[] = { "apply?", "exact?", "have?",
	"library_search", "rw?", "rw_search", "suggestions", "try?" };

/* May a request that took this time and added this memory have built one? */
bool
index_suspected(const struct buf *request, uint64_t cpu_ms, uint64_t grown_kib)
{
	size_t i;

	if (cpu_ms < INDEX_MIN_MS)
		return false;
	for (i = 0; i < nitems(searches); i++)
		if (strstr(buf_str(request), searches[i]) != NULL)
			return true;
	return grown_kib >= INDEX_MIN_KIB;
}

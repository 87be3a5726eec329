/*
 * A bound on private memory costs microseconds to read, but includes what a
 * fork shares with its parent.  The exact figure costs milliseconds for each
 * gigabyte, so it is read only when the bound is over the cap.
 */

#include <sys/param.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "memory.h"
#include "proc.h"

#define FILL_KIB_PER_MS 8192 /* about what one core can do, on huge pages */
#define PACE_MIN_MS 4
#define PACE_MAX_MS 250
#define BLIND_MS 3000 /* it takes a large process a while to exit */

static int64_t
optional(const char *text, const char *key)
{
	int64_t n = proc_field(text, key);

	return n == -1 ? 0 : n;
}

static bool
parse_status(pid_t thread, const char *status, struct reading *r)
{
	int64_t anonymous = proc_field(status, "\nRssAnon:");

	if (anonymous == -1)
		return false;
	r->thread = thread;
	r->tables = optional(status, "\nVmPTE:");
	r->bound = anonymous + r->tables + optional(status, "\nRssShmem:") +
	    optional(status, "\nVmSwap:") + optional(status, "\nHugetlbPages:");
	return true;
}

static void
try_thread(pid_t thread, void *arg)
{
	struct reading *r = arg;

	if (r->thread == 0)
		parse_status(thread, proc_read(thread, "status"), r);
}

/* A main thread that has exited shows no memory, though others live on. */
enum sight
memory_read(pid_t pid, struct reading *r)
{
	const char *status;

	*r = (struct reading){ 0 };
	if ((status = proc_read(pid, "status")) == NULL)
		return errno == ENOENT || errno == ESRCH ? SIGHT_GONE :
							   SIGHT_MISSED;
	r->threads = optional(status, "\nThreads:");
	if (parse_status(pid, status, r))
		return SIGHT_SEEN;
	if (r->threads <= 1 && proc_field(status, "\nVmSize:") == -1)
		return SIGHT_GONE;
	proc_threads(pid, try_thread, r);
	return r->thread != 0 ? SIGHT_SEEN : SIGHT_MISSED;
}

/* What to count where a reading failed: nothing if the process has ended. */
static int64_t
unless_gone(pid_t thread, int64_t figure)
{
	struct reading again;

	return memory_read(thread, &again) == SIGHT_GONE ? 0 : figure;
}

/*
 * The kernel calls mapped files "shmem" too when they lie on a tmpfs, as
 * libraries may.  Of "all", count what has no name in any file system.
 */
static int64_t
nameless(pid_t thread, int64_t all)
{
	const char *line, *end;
	int64_t sum = 0;
	size_t len;

	if (all == 0)
		return 0;
	if ((line = proc_read(thread, "smaps")) == NULL)
		return unless_gone(thread, all);
	for (; (end = strchr(line, '\n')) != NULL; line = end + 1) {
		len = (size_t)(end - line);
		if (memmem(line, len + 1, " (deleted)\n", 11) != NULL ||
		    memmem(line, len, "[anon_shmem:", 12) != NULL)
			sum += optional(end, "\nPss:");
	}
	return MIN(sum, all);
}

/*
 * A process that is judged "alone" pays nothing for pages that it shares with
 * its parent; one that is part of a sum pays its share.  Where the kernel will
 * not say, the bound stands.
 */
int64_t
memory_exact(const struct reading *r, bool alone)
{
	const char *rollup = proc_read(r->thread, "smaps_rollup");
	int64_t own = proc_field(rollup, "\nPss_Anon:");

	if (own == -1)
		return unless_gone(r->thread, r->bound);
	if (alone)
		own = MIN(own, optional(rollup, "\nPrivate_Dirty:"));
	own += r->tables + optional(rollup, "\nSwapPss:") +
	    optional(rollup, "\nPrivate_Hugetlb:");
	return own + nameless(r->thread, optional(rollup, "\nPss_Shmem:"));
}

/* The cheapest reading of all, from an open statm file; 0 if there is none. */
int64_t
memory_anonymous(int statm)
{
	char text[128], *p;
	int64_t pages;
	ssize_t n;

	if ((n = pread(statm, text, sizeof(text) - 1, 0)) <= 0)
		return 0;
	text[n] = '\0';
	pages = strtoll(text + strcspn(text, " "), &p, 10);
	pages -= strtoll(p, NULL, 10);
	return pages * (getpagesize() / 1024);
}

/* Memory in use.  It is over the cap only if the exact figure is. */
int64_t
gauge_used(
    struct gauge *g, int64_t bound, int64_t cap, exact_fn *exact, void *arg)
{
	int64_t began, ended, used;

	if (bound <= cap)
		return bound;
	began = now_ms();
	if (began < g->good_until && bound - g->excess <= cap)
		return bound - g->excess;
	used = exact(arg);
	ended = now_ms();
	g->excess = bound - used;
	g->good_until = ended + 20 * (ended - began + 1);
	return used;
}

/* Note a hit or a miss.  Have there been only misses for too long? */
bool
gauge_blind(struct gauge *g, bool missed)
{
	if (missed && !g->missed)
		countdown_start(&g->patience, BLIND_MS);
	g->missed = missed;
	return missed && countdown_next(&g->patience) == 0;
}

/* How many milliseconds of CPU may pass unwatched with this much room left. */
int64_t
gauge_pace(int64_t room)
{
	return MIN(MAX(room / FILL_KIB_PER_MS, PACE_MIN_MS), PACE_MAX_MS);
}

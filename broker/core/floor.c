/*
 * How many jobs may run at once, if the memory floor is to stay free.  Near the
 * floor, no more start.  Below it some must stop: the deeper, the more.  Their
 * places come back one by one, since they will want the same memory again.
 * One job may always run, so the run always ends.
 */

#include <sys/param.h>

#include "cli/diag.h"
#include "proc/host.h"
#include "proc/loop.h"
#include "pool.h"

#define JOB_MIB 128	  /* more than an ordinary job takes */
#define FILL_MIB_PER_MS 2 /* what a greedy one can take */
#define PACE_MIN_MS 100	  /* between readings; time for a kill to show */
#define PACE_MAX_MS 1000
#define RETURN_MS 1000 /* for a place to come back, unless a job ends first */

static long long floor_mib; /* 0 if there is nothing to guard */
static long long workers;
static long long fit;	  /* jobs, by the last reading */
static long long ceiling; /* jobs, by the last that were stopped */
static int64_t read_at, return_at;
static bool told;

/* Call this before the process is confined. */
void
floor_init(const struct config *c)
{
	fit = ceiling = workers = c->workers;
	floor_mib = MIN(c->memory_floor, host_memory_size() / 2);
	host_memory_free();
}

long long
floor_places(void)
{
	return MIN(fit, ceiling);
}

/* A job has ended, or time has passed. */
void
floor_return_place(void)
{
	ceiling = MIN(ceiling + 1, workers);
}

static void
tell(long long left)
{
	if (!told)
		say("memory is short: %lld MiB is free and the floor is %lld, "
		    "so fewer jobs run at once",
		    left, floor_mib);
	told = true;
}

/*
 * Read the memory, if that is due.  Returns by how many MiB it lies below the
 * floor, or 0.  "busy" jobs are running.
 */
long long
floor_shortage(long long busy)
{
	long long left, pace, room;

	if (floor_mib == 0 || !loop_due(read_at))
		return 0;
	left = host_memory_free();
	room = MAX(0, left - floor_mib);
	fit = MAX(1, busy + MIN(room / JOB_MIB, workers));
	pace = room / (FILL_MIB_PER_MS * workers);
	read_at = now_ms() + MAX(PACE_MIN_MS, MIN(pace, PACE_MAX_MS));
	loop_wake(read_at);
	if (fit > busy && now_ms() >= return_at) {
		floor_return_place();
		return_at = now_ms() + RETURN_MS;
	}
	if (room < JOB_MIB && workers > 1)
		tell(left);
	return MAX(0, floor_mib - left);
}

/* Take away places for that shortage.  At nothing free, one is left. */
void
floor_yield(long long busy, long long shortage)
{
	ceiling = MAX(1, busy - howmany(busy * shortage, floor_mib));
	return_at = now_ms() + RETURN_MS;
}

/*
 * When to stop trying.  Only faults that are no job's own come here: a job
 * that is killed for its budget has ended well.
 */

#include <sys/param.h>

#include "base/io.h"
#include "cli/diag.h"
#include "engines.h"

#define FIRST_PAUSE_MS 25
#define LONGEST_PAUSE_MS 1000
#define SAMPLE_MIN 8

static uint64_t history; /* a bit for each job lost, the latest lowest */
static int sample;	 /* how many of its bits are in use */
static long long strikes, tries;
static int64_t struck_at = -1;
static struct buf last_fault;

void
strikes_init(long long tries_of_a_job)
{
	tries = tries_of_a_job;
}

/* How long to wait after so many failures in a row. */
int64_t
strikes_pause(long long failures)
{
	if (failures <= 0)
		return 0;
	return MIN(FIRST_PAUSE_MS << MIN(failures - 1, 16), LONGEST_PAUSE_MS);
}

/*
 * Something that was begun at "since" has failed.  One death takes many things
 * with it, so only what was begun after the last strike makes a new one.
 */
void
strike(int64_t since, const char *what)
{
	if (stopping() || since <= struck_at)
		return;
	struck_at = now_ms();
	buf_reset(&last_fault);
	buf_puts(&last_fault, what);
	say_verbose("%s", what);
	if (++strikes > 2 * tries)
		stop(EXIT_MACHINE,
		    "%lld faults in a row with no job finished; the last: %s",
		    strikes, what);
}

/* The job was judged, or was "lost" for good. */
void
strikes_job_ended(bool lost)
{
	int losses = 0, n;

	history = history << 1 | lost;
	sample = MIN(sample + 1, 64);
	if (!lost)
		strikes = 0;
	for (n = 1; n <= sample && history != 0 && !stopping(); n++) {
		losses += (int)(history >> (n - 1) & 1);
		if (n >= SAMPLE_MIN && 2 * losses > n)
			stop(EXIT_MACHINE,
			    "%d of the last %d jobs were lost to faults that "
			    "were not their own; the last: %s",
			    losses, n, buf_str(&last_fault));
	}
}

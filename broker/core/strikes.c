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
#define IN_A_ROW_MS 600000
#define SAMPLE_MIN 8

static uint64_t history; /* a bit for each job lost, the latest lowest */
static int sample;	 /* how many of its bits are in use */
static const struct config *config;
static struct strikes of_run;
static struct buf last_fault;

void
strikes_init(const struct config *c)
{
	config = c;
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
 * Something that was begun at "since" has failed; is that one time too many?
 * One death takes many things with it, so only what was begun after the last
 * strike makes a new one.  What was begun long after it starts a new row.
 */
bool
strikes_out(struct strikes *s, int64_t since, const char *what)
{
	if (stopping() || since <= s->last_at)
		return false;
	if (since > s->last_at + IN_A_ROW_MS)
		s->count = 0;
	s->last_at = now_ms();
	buf_reset(&last_fault);
	buf_puts(&last_fault, what);
	say_verbose("%s", what);
	return ++s->count > 2 * config->tries;
}

/* The same, against the whole run. */
void
strike(int64_t since, const char *what)
{
	if (strikes_out(&of_run, since, what))
		stop(EXIT_MACHINE,
		    "%lld faults in a row with no job finished; the last: %s",
		    of_run.count, what);
}

/* The job was judged, or was "lost" for good. */
void
strikes_job_ended(bool lost)
{
	int losses = 0, n;

	history = history << 1 | lost;
	sample = MIN(sample + 1, 64);
	if (!lost)
		of_run.count = 0;
	/* In a server, all that were lost may be one client's. */
	if (config->keep_going)
		return;
	for (n = 1; n <= sample && history != 0 && !stopping(); n++) {
		losses += (int)(history >> (n - 1) & 1);
		if (n >= SAMPLE_MIN && 2 * losses > n)
			stop(EXIT_MACHINE,
			    "%d of the last %d jobs were lost to faults that "
			    "were not their own; the last: %s",
			    losses, n, buf_str(&last_fault));
	}
}

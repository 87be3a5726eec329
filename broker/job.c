/* The jobs in hand, from the line that is read to the line that is written. */

#include <stdlib.h>
#include <string.h>

#include "broker.h"
#include "io.h"
#include "proofgate.h"

#define OUTPUT_MAX MIB /* unwritten, before we stop reading */
#define STRETCH 16     /* how much further we look for an idle worker's sake */

static TAILQ_HEAD(job_list, job) jobs = TAILQ_HEAD_INITIALIZER(jobs);
static size_t unfinished, bytes;
static uint64_t owed_until = UINT64_MAX;

/* NULL, having stopped the run, if there is no memory for it. */
struct job *
job_new(const char *line, size_t len)
{
	struct job *job;

	if ((job = calloc(1, sizeof(*job))) == NULL ||
	    (job->line = malloc(len + 1)) == NULL) {
		free(job);
		stop(EXIT_MACHINE, "out of memory");
		return NULL;
	}
	memcpy(job->line, line, len);
	job->line[len] = '\n';
	job->len = len + 1;
	job->number = run.lines;
	job->read_at = now_ms();
	TAILQ_INSERT_TAIL(&jobs, job, order);
	run.jobs++;
	unfinished++;
	bytes += sizeof(*job) + job->len;
	return job;
}

static void
drop_line(struct job *job)
{
	free(job->line);
	job->line = NULL;
	job->plan = (struct plan){ 0 };
	bytes -= job->len;
	unfinished--;
}

static void
job_free(struct job *job)
{
	TAILQ_REMOVE(&jobs, job, order);
	bytes -= sizeof(*job) + job->text.cap;
	buf_free(&job->text);
	free(job);
}

static void
print(struct job *job)
{
	output_add(job);
	run.verdicts[job->verdict]++;
	job_free(job);
}

/* The verdict may be seen.  One that -k holds back costs only its own size. */
void
job_release(struct job *job)
{
	struct job *next;

	drop_line(job);
	job->state = JOB_DONE;
	if (!config.keep_order) {
		print(job);
		return;
	}
	for (job = TAILQ_FIRST(&jobs); job != NULL && job->state == JOB_DONE;
	     job = next) {
		next = TAILQ_NEXT(job, order);
		print(job);
	}
}

/* "began" is when work on it did, which may be before it was read. */
void
job_finish(struct job *job, const struct outcome *o, int64_t began)
{
	static const char frames[] = { [IMPORTS_UNTRIED] = '-',
		[IMPORTS_LOADED] = '+',
		[IMPORTS_FAILED] = '!' };

	outcome_put_verdict(&job->text, job, o,
	    began > job->read_at ? began - job->read_at : 0);
	bytes += job->text.cap;
	job->state = JOB_RECORDING;
	job->verdict = o->verdict;
	job->frame = frames[o->imports];
	blame_outcome(o);
	if (job->text.failed)
		stop(EXIT_MACHINE, "out of memory");
	else if (config.ledger != NULL)
		record_verdict(job);
	else
		job_release(job);
}

/* The run is stopping, and this job will not be judged. */
void
job_abandon(struct job *job)
{
	struct outcome o = { 0 };

	if (job->number > owed_until) {
		drop_line(job);
		job_free(job);
		return;
	}
	outcome_make(&o, "infrastructure", "limit",
	    "broker stopped before this job was judged; "
	    "its standard error says why");
	job_finish(job, &o, now_ms());
	outcome_free(&o);
}

/*
 * After a signal only the verdicts that were reached are owed.  But under -k
 * a verdict is known by its place, so the gaps between them are owed too.
 */
void
jobs_interrupt(void)
{
	struct job *job;

	owed_until = 0;
	if (config.keep_order)
		TAILQ_FOREACH(job, &jobs, order)
			if (job->state >= JOB_RECORDING)
				owed_until = job->number;
}

/* Enough is read ahead to group the work by problem and by engine. */
bool
jobs_room(void)
{
	size_t window = (size_t)(1024 + 16 * config.workers);

	if (output_pending() > OUTPUT_MAX ||
	    bytes >= (size_t)config.window * MIB)
		return false;
	return unfinished < window ||
	    (unfinished < STRETCH * window && pool_hungry() && !record_busy());
}

bool
jobs_in_hand(void)
{
	return !TAILQ_EMPTY(&jobs);
}

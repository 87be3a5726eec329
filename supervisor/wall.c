/*
 * The wall clock is for a process that sleeps, not for one that a busy host
 * starves, so time spent waiting for a CPU is given back.
 */

#include <sys/param.h>

#include <string.h>

#include "io.h"
#include "proc.h"
#include "wall.h"

#define RECHECK_MS 10

struct queue {
	int64_t ns;
	bool runnable;
};

static void
add_thread(pid_t thread, void *arg)
{
	struct queue *q = arg;
	const char *status = proc_read(thread, "status");
	int64_t ns;

	if (status != NULL && strstr(status, "\nState:\tR") != NULL)
		q->runnable = true;
	if ((ns = proc_field(proc_read(thread, "schedstat"), " ")) > 0)
		q->ns += ns;
}

/* The first look comes early, to take a mark; most jobs are over by then. */
void
wall_start(struct wall *w, int64_t ms)
{
	int64_t now = now_ms();

	*w = (struct wall){ .due = now + ms / 16, .end = now + ms };
}

/*
 * Look at a process whose CPU clock reads "cpu".  The kernel records a wait
 * only when it is over, so of a runnable process we know no more than what
 * held at the last look, and that only if it has run since.
 */
bool
wall_spent(struct wall *w, pid_t pid, int64_t cpu)
{
	struct queue q = { 0 };
	int64_t known, queued, now = now_ms();

	proc_threads(pid, add_thread, &q);
	queued = q.ns / 1000000;
	if (w->marked_at == 0) {
		w->marked_at = now;
		w->marked_queued = queued;
	}
	/* Several threads may wait at once, and some may since have exited. */
	queued = MIN(queued - w->marked_queued, now - w->marked_at);
	w->credit = MAX(w->credit, queued);

	known = !q.runnable ? now : cpu > w->looked_cpu ? w->looked_at : 0;
	w->looked_at = now;
	w->looked_cpu = cpu;
	w->due = MAX(w->end + w->credit, now + RECHECK_MS);
	return w->end + w->credit <= known;
}

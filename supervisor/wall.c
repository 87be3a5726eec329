/*
 * The wall clock is for a process that sleeps, not for one that a busy host
 * starves, so time spent waiting for a CPU is given back, up to a limit.
 * Threads wait side by side, so it is the longest wait of any one that counts.
 */

#include <sys/param.h>

#include <string.h>

#include "io.h"
#include "proc.h"
#include "wall.h"
#include "watch.h"

#define RECHECK_MS 10

struct queue {
	struct wall *wall;
	int64_t ns;
	bool runnable;
};

/* How much of a thread's wait has come since the first look, maybe this one. */
static int64_t
since_mark(struct wall *w, pid_t thread, int64_t ns)
{
	int i;

	if (w->marked_at == 0) {
		if (w->marked < WALL_MARKS) {
			w->marks[w->marked].thread = thread;
			w->marks[w->marked++].ns = ns;
		}
		return 0;
	}
	for (i = 0; i < w->marked; i++)
		if (w->marks[i].thread == thread)
			return ns - w->marks[i].ns;
	return ns;
}

static void
add_thread(pid_t thread, void *arg)
{
	struct queue *q = arg;
	const char *status = proc_read(thread, "status");
	int64_t ns;

	if (status != NULL && strstr(status, "\nState:\tR") != NULL)
		q->runnable = true;
	if ((ns = proc_field(proc_read(thread, "schedstat"), " ")) > 0)
		ns = since_mark(q->wall, thread, ns);
	q->ns = MAX(q->ns, ns);
}

/* The first look comes early, to take a mark; most jobs are over by then. */
void
wall_start(struct wall *w, int64_t ms)
{
	int64_t now = now_ms();

	*w = (struct wall){ .due = now + ms / 16,
		.end = now + ms,
		.limit = now + WATCH_STRETCH * ms };
}

/*
 * Look at a process whose CPU clock reads "cpu".  The kernel records a wait
 * only when it is over, so of a runnable process we know no more than what
 * held at the last look, and that only if it has run since.
 */
bool
wall_spent(struct wall *w, pid_t pid, int64_t cpu)
{
	struct queue q = { .wall = w };
	int64_t known, queued, now = now_ms();

	if (now >= w->limit)
		return true;
	proc_threads(pid, add_thread, &q);
	if (w->marked_at == 0)
		w->marked_at = now;
	/* The thread that waited longest may since have exited. */
	queued = MIN(q.ns / 1000000, now - w->marked_at);
	w->credit = MAX(w->credit, queued);

	known = !q.runnable ? now : cpu > w->looked_cpu ? w->looked_at : 0;
	w->looked_at = now;
	w->looked_cpu = cpu;
	w->due = MIN(MAX(w->end + w->credit, now + RECHECK_MS), w->limit);
	return w->end + w->credit <= known;
}

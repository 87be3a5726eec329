/*
 * The wall clock is for a process that sleeps, not for one that the host holds
 * up.  So the process is looked at now and then.  If it is asleep, it pays for
 * the time since the last look.  If it is running, stopped, frozen, or waiting
 * for a CPU or a disk, it pays only for the CPU time that it got.
 */

#include <sys/param.h>

#include <string.h>

#include "base/io.h"
#include "proc/watch.h"
#include "proc.h"
#include "watchdog.h"

#define LOOKS 16 /* in one budget, at least */
#define STEP_MIN_MS 10
#define STEP_MAX_MS 1000
#define SHORT_TURN_NS 100000
#define SHORT_TURNS 16 /* fewer mean nothing */

struct look {
	bool asleep;   /* every thread is */
	int64_t turns; /* that its threads have had on a CPU */
};

/* A thread in a frozen cgroup is shown as asleep, but in the signal code. */
static bool
is_frozen(pid_t thread)
{
	const char *where = proc_read(thread, "wchan");

	return where != NULL &&
	    (strstr(where, "do_freezer_trap") != NULL ||
		strstr(where, "get_signal") != NULL);
}

static void
add_thread(pid_t thread, void *arg)
{
	struct look *l = arg;
	const char *state, *status = proc_read(thread, "status");

	if (status == NULL || (state = strstr(status, "\nState:\t")) == NULL)
		return;
	state += strlen("\nState:\t");
	l->turns += proc_field(status, "\nvoluntary_ctxt_switches:") +
	    proc_field(status, "\nnonvoluntary_ctxt_switches:");
	if (l->asleep && (strchr("RDTt", *state) != NULL || is_frozen(thread)))
		l->asleep = false;
}

/*
 * What it pays for "passed" nanoseconds, of which it ran for "ran".  A process
 * that yields the CPU as soon as it gets it could stay in the queue of a busy
 * host for ever, so its waiting is not free.
 */
static int64_t
price(struct wall *w, pid_t pid, int64_t passed, int64_t ran)
{
	struct look l = { .asleep = true };
	int64_t before = w->looked_turns, turns;

	if (ran >= passed - passed / 8) {
		w->looked_turns = w->short_turns = 0;
		return passed;
	}
	proc_threads(pid, add_thread, &l);
	w->looked_turns = l.turns;
	turns = before > 0 ? l.turns - before : 0;
	w->short_turns = MAX(0, w->short_turns + turns - ran / SHORT_TURN_NS);
	if (l.asleep)
		return passed;
	if (turns > 0 && w->short_turns >= SHORT_TURNS)
		return MAX(ran, passed / WATCH_STRETCH);
	return ran;
}

static void
plan_look(struct wall *w, int64_t now, int64_t cpu)
{
	w->looked_at = now;
	w->looked_cpu = cpu;
	w->due = now + MIN(w->step, MAX(w->left_ns / NS_PER_MS, STEP_MIN_MS));
}

/* Allow "ms" to a process whose CPU clock reads "cpu" nanoseconds. */
void
wall_start(struct wall *w, int64_t ms, int64_t cpu)
{
	*w = (struct wall){ .left_ns = ms * NS_PER_MS,
		.step = MIN(MAX(ms / LOOKS, STEP_MIN_MS), STEP_MAX_MS) };
	plan_look(w, now_ms(), cpu);
}

/*
 * A look may come early, so that one round serves many processes.  One that
 * comes very late means that we were held up ourselves, and saw nothing.
 */
bool
wall_spent(struct wall *w, pid_t pid, int64_t cpu)
{
	int64_t now = now_ms(), passed;

	if (now < w->due - w->step / 2)
		return false;
	passed = MIN(now - w->looked_at, 2 * w->step);
	w->left_ns -= price(w, pid, passed * NS_PER_MS, cpu - w->looked_cpu);
	plan_look(w, now, cpu);
	return w->left_ns <= 0;
}

/* The caps on the jail as a whole: all that has no budget of its own. */

#include <err.h>
#include <errno.h>

#include "base/io.h"
#include "memory.h"
#include "proc.h"
#include "watchdog.h"

/* Without namespaces, nothing else holds the number of processes down. */
#define UNCOUNTED_MS 50

struct member {
	pid_t pid;
	struct reading reading;
};

struct census {
	struct buf members;
	size_t count; /* of those that have been read */
	int64_t threads;
	int64_t bound;
	bool missed;
};

static void
enrol(pid_t pid, void *members)
{
	struct member m = { .pid = pid };

	if (!budget_covers(pid))
		buf_add(members, &m, sizeof(m));
}

/* It stops early on too many threads: a fork bomb would outrun it. */
static void
count(struct census *c, const struct jail *j)
{
	struct member *m;

	*c = (struct census){ .members = c->members };
	buf_reset(&c->members);
	c->missed = proc_listed(j->keeper_children, enrol, &c->members) == -1;
	while (c->count < COUNT(c->members, struct member) &&
	    c->threads <= j->processes) {
		m = &ITEMS(c->members, struct member)[c->count++];
		if (memory_read(m->pid, &m->reading) == SIGHT_MISSED)
			c->missed = true;
		c->threads += m->reading.threads;
		c->bound += m->reading.bound;
		if (proc_children(m->pid, enrol, &c->members) == -1 &&
		    errno != ENOENT && errno != ESRCH)
			c->missed = true;
	}
}

static int64_t
sum_exact(void *arg)
{
	const struct census *c = arg;
	const struct member *members = ITEMS(c->members, struct member);
	int64_t sum = 0;
	size_t i;

	for (i = 0; i < c->count; i++)
		if (members[i].reading.thread != 0)
			sum += memory_exact(&members[i].reading, false);
	return sum;
}

/* Says when to come again; or warns and returns -1, and the jail must end. */
int
census_take(const struct jail *j, int64_t *again)
{
	static struct census c;
	static struct gauge gauge;
	int64_t cap = j->memory_mib * 1024, began = now_ms(), cost, ms, used;
	int round = 0;

	/* Forks and exits in mid-count can show a page twice, so make sure. */
	do {
		count(&c, j);
		used = gauge_used(&gauge, c.bound, cap, sum_exact, &c);
	} while (used > cap && c.count > 1 && round++ == 0);

	if (used > cap)
		warnx(
		    "killed %s: %lld MiB of private memory is over the cap of "
		    "%lld (--memory)",
		    j->command[0], (long long)(used + 1023) / 1024,
		    j->memory_mib);
	else if (c.threads > j->processes && j->tier != TIER_NAMESPACES)
		warnx("killed %s: more than %lld processes and threads "
		      "(--processes)",
		    j->command[0], j->processes);
	else if (gauge_blind(&gauge, c.missed))
		warnx("killed %s: its memory cannot be measured in /proc",
		    j->command[0]);
	else {
		ms = gauge_pace(c.missed ? 0 : cap - used);
		if (j->tier != TIER_NAMESPACES && ms > UNCOUNTED_MS)
			ms = UNCOUNTED_MS;
		cost = now_ms() - began;
		*again = began + cost + (ms > cost ? ms : cost);
		return 0;
	}
	return -1;
}

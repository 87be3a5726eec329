/* Watching a jail that has been built. */

#ifndef WATCHDOG_H
#define WATCHDOG_H

#include <signal.h>
#include <stdint.h>

#include "jail.h"

#define NS_PER_MS 1000000
#define SIGBUDGET SIGRTMIN /* from a watched process's CPU timer */

/* What has become ready. */
enum source {
	SOURCE_SIGNALS,
	SOURCE_PARENT,
	SOURCE_LIFELINE,
	SOURCE_THREADS,
	SOURCE_HELLO,
	SOURCE_CHANNEL, /* these two are of one watched process */
	SOURCE_PIDFD
};

/* A budget of wall-clock time. */
struct wall {
	int64_t due;  /* when to look next, in milliseconds */
	int64_t step; /* between looks, likewise */
	int64_t left_ns;
	int64_t short_turns; /* on a CPU, beyond what its CPU time explains */
	int64_t looked_at;   /* these three are of the last look */
	int64_t looked_cpu;
	int64_t looked_turns;
};

/* budget.c */
int budget_hello(const struct jail *);
void budget_request(pid_t);
void budget_alarm(pid_t);
void budget_ended(pid_t);
int64_t budget_patrol(int64_t);
bool budget_covers(pid_t);
bool budget_admits(pid_t, int64_t);

/* census.c */
int census_take(const struct jail *, int64_t *);

/* events.c */
extern int events; /* for epoll(7) */
int events_add(int, enum source, pid_t);
void events_close(int);

/* wall.c */
void wall_start(struct wall *, int64_t, int64_t);
bool wall_spent(struct wall *, pid_t, int64_t);

/* watchdog.c */
void watchdog_init(void);
int watchdog_run(const struct jail *);

#endif

/* Watching a jail that has been built. */

#ifndef WATCHDOG_H
#define WATCHDOG_H

#include <signal.h>
#include <stdint.h>

#include "jail.h"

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

/* watchdog.c */
void watchdog_init(void);
int watchdog_run(const struct jail *);

#endif

/* Watching a jail that has been built. */

#ifndef WATCHDOG_H
#define WATCHDOG_H

#include <signal.h>
#include <stdint.h>

#include "jail.h"

#define NEVER INT64_MAX
#define SIGBUDGET SIGRTMIN /* from a watched process's CPU timer */

/* What has become ready. */
enum source {
	SOURCE_SIGNALS,
	SOURCE_PARENT,
	SOURCE_LIFELINE,
	SOURCE_TURNSTILE,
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

/* watchdog.c */
void watchdog_init(void);
int watchdog_add(int, enum source, pid_t);
void watchdog_close(int);
int watchdog_run(const struct jail *);

#endif

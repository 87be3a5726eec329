/* Before any job is read: the settings, and what the machine can bear. */

#ifndef BROKER_HOST_H
#define BROKER_HOST_H

#include "cli/config.h"

/* configure.c */
void configure(struct config *, int, char *[]);

/* host.c */
void host_fit(struct config *);
int host_lock(const char *);
int host_preflight(const struct config *);

/* rlimits.c */
long long rlimits_workers(const struct config *, long long);
void rlimits_fit(struct config *);
int rlimits_claim(const struct config *);

#endif

/* The machine: what it can bear, and sharing it with others. */

#ifndef HOST_H
#define HOST_H

#include <stdbool.h>

/* cgroup.c: LLONG_MAX where nothing is limited. */
long long cgroup_cores(void);
long long cgroup_memory(void);
long long cgroup_size(void);

/* host.c */
long long host_field(const char *, const char *);
void host_fit(void);
int host_lock(void);
int host_preflight(void);

/* rlimits.c */
long long rlimits_workers(long long);
void rlimits_fit(void);
bool rlimits_cut_threads(void);
int rlimits_claim(void);

#endif

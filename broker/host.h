/* The machine: what it can bear, and sharing it with others. */

#ifndef HOST_H
#define HOST_H

/* cgroup.c: LLONG_MAX where nothing is limited. */
long long cgroup_cores(void);
long long cgroup_memory(void);

/* host.c */
long long host_field(const char *, const char *);
long long host_workers(void);
int host_lock(void);
int host_preflight(void);

/* rlimits.c */
long long rlimits_workers(long long);
int rlimits_claim(void);

#endif

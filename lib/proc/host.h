/* What this process may use of the machine, within its control group. */

#ifndef HOST_H
#define HOST_H

long long host_field(const char *, const char *);
long long host_cores(void);
long long host_memory_free(void);
long long host_memory_size(void);

#endif

/* Processes, as /proc shows them. */

#ifndef PROC_H
#define PROC_H

#include <sys/types.h>

#include <stdbool.h>
#include <stdint.h>

typedef void proc_fn(pid_t, void *);

int proc_open(pid_t, const char *, int);
const char *proc_read(pid_t, const char *);
int proc_write(pid_t, const char *, const char *);
int64_t proc_field(const char *, const char *);
pid_t proc_of_pidfd(int);
bool proc_ended(int);
bool proc_descends(pid_t, pid_t);
int proc_threads(pid_t, proc_fn *, void *);
int proc_children(pid_t, proc_fn *, void *);
int proc_open_children(pid_t);
int proc_listed(int, proc_fn *, void *);
void proc_sweep(void);
bool proc_is_real_root(void);

#endif

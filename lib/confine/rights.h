/* The form of the table in rights.c, which confine.c enforces. */

#ifndef RIGHTS_H
#define RIGHTS_H

#include <linux/filter.h>

#include <stdbool.h>
#include <stdint.h>

#include "confine/confine.h"

#define SELF 0x5e1f5e1f /* stands for the pid of the confined process */

/* Holds if the argument, masked, has the value.  No mask, no test. */
struct test {
	unsigned arg;
	uint64_t mask;
	uint64_t value;
};

/* A system call is allowed if some entry for it passes all its tests. */
struct call {
	int number;
	struct test tests[2];
};

#define CALLS_END (-1)

struct rights {
	const char *name;
	const struct call *calls[16];
	bool enosys;	       /* refuse with ENOSYS rather than EPERM */
	uint32_t capabilities; /* that root keeps */
	uint64_t withheld;     /* uses of files, as in landlock.h */
	uint64_t granted;      /* ... but for these, on the caller's paths */
	const char *const *readable; /* ... and for reading these */
};

extern const struct rights rights[ROLE_COUNT];

/* Made by compile-filters.c. */
extern const struct sock_fprog filters[ROLE_COUNT];
extern const struct sock_fprog filter_of_threads; /* asks about each new one */

#endif

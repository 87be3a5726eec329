/* What every program agrees on. */

#ifndef PROOFGATE_H
#define PROOFGATE_H

#define VERSION "0.1.0"
#define SCHEMA 1 /* of plans and verdicts */

#define EXIT_JOB_ERROR 1 /* some job ended in "error" */
#define EXIT_USAGE 100	 /* permanent: the command line or configuration */
#define EXIT_MACHINE 111 /* temporary: the machine or the toolchain */
#define EXIT_SETUP 125	 /* a jail or a confinement could not be built */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL(signo) (128 + (signo))

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define NEVER INT64_MAX /* as a time */
#define NOBODY 65534	/* the user that root becomes in a jail */

#define nitems(a) (sizeof(a) / sizeof((a)[0]))
#define PRINTF(n) __attribute__((format(printf, n, (n) + 1)))

/* The functions of a tree from <bsd/sys/tree.h>, private to one file. */
#define RB_GENERATE_PRIVATE(name, type, field, compare) \
	RB_GENERATE_INTERNAL(                           \
	    name, type, field, compare, __attribute__((unused)) static)

#endif

/* What every program agrees on. */

#ifndef PROOFGATE_H
#define PROOFGATE_H

#define VERSION "0.1.0"
#define SCHEMA 1 /* of plans and verdicts */

#define EXIT_JOB_ERROR 1 /* some job ended in "error" */
#define EXIT_USAGE 100	 /* permanent: the command line or configuration */
#define EXIT_MACHINE 111 /* temporary: the machine or the toolchain */
#define EXIT_SETUP 125	 /* a jail or a confinement could not be built */

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* No line that lexgate writes is longer; whoever reads plans takes as much. */
#define PLAN_MAX (64 * MIB)

/* Room for a plan and its verdict, under the largest limit on messages. */
#define JUDGED_MAX (768 * MIB)

/* Before the number of a line, this asks broker --framed to give its job up. */
#define CANCEL "cancel "

#define nitems(a) (sizeof(a) / sizeof((a)[0]))

#endif

/*
 * The spawner starts every process that broker needs.  Broker, which reads
 * what candidates wrote, may say which kind it wants and nothing more.
 *
 * The spawner speaks first, with a struct greeting.  After that, a request is
 * one byte, an enum child_kind.  The reply is an int, 0 or an errno, and with 0
 * come descriptors: the lifeline, then those listed below.  The child's wait
 * status arrives on the lifeline as an int; closing the lifeline ends the
 * child.  Closing the spawner's socket ends them all, and then the spawner.
 */

#ifndef SPAWNER_H
#define SPAWNER_H

#include <limits.h>

#include "cli/config.h"

enum child_kind {
	CHILD_WORKER,	     /* stdin, stdout, control */
	CHILD_LEDGER,	     /* stdin, stdout */
	CHILD_PIN,	     /* stdin, stdout */
	CHILD_COMPILER,	     /* stdin, stdout */
	CHILD_ENGINE,	     /* stderr, control, watch */
	CHILD_NATIVE_ENGINE, /* the same, with the compiled tactics */
	CHILD_JUDGE_ENGINE,  /* the same, for judges that need their own */
	CHILD_TOOLCHAIN	     /* not for broker to ask */
};

enum {
	CHILD_STDIN,
	CHILD_STDOUT,
	WORKER_CONTROL
};

enum {
	ENGINE_STDERR,
	ENGINE_CONTROL,
	ENGINE_WATCH
};

/* A process that the spawner started.  A descriptor is -1 once it is closed. */
struct child {
	int lifeline;
	int fd[3];
};

/* clang-format off */
#define CHILD_NONE { -1, { -1, -1, -1 } }
/* clang-format on */

/* What libexec/toolchain found. */
struct greeting {
	int status;		    /* 0, or what broker should exit with */
	bool native;		    /* the project has compiled tactics */
	bool uncompiled;	    /* ... or may have, after CHILD_COMPILER */
	char pin[8192];		    /* in JSON */
	char project[6 * PATH_MAX]; /* in JSON */
};

/* child.c: broker's end */
int spawner_start(const struct config *, int);
const struct greeting *spawner_greeting(void);
void spawner_watch(void);
void spawner_end(void);
int child_start(struct child *, enum child_kind);
int child_status(const struct child *);
void child_close(struct child *, int);
void child_end(struct child *);
const char *child_describe(int);

/* spawner.c */
int spawner_hand_over(const struct config *);

#endif

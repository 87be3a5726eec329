/*
 * The spawner starts every process that broker needs.  Broker, which reads
 * what candidates wrote, may say which kind it wants and nothing more.
 *
 * The spawner speaks first, with a struct greeting.  After that, a request is
 * one byte, an enum spawn.  The reply is an int, 0 or an errno, and with 0
 * come descriptors: the lifeline, then those listed below.  The child's wait
 * status arrives on the lifeline as an int; closing the lifeline ends the
 * child.  Closing the spawner's socket ends them all, and then the spawner.
 */

#ifndef SPAWNER_H
#define SPAWNER_H

#include <limits.h>
#include <stdbool.h>

enum spawn {
	SPAWN_WORKER,	     /* stdin, stdout, control */
	SPAWN_LEDGER,	     /* stdin, stdout */
	SPAWN_PIN,	     /* stdin, stdout */
	SPAWN_ENGINE,	     /* control, watch, stderr */
	SPAWN_NATIVE_ENGINE, /* the same, with the compiled tactics */
	SPAWN_JUDGE_ENGINE,  /* the same, for judges that need their own */
	SPAWN_TOOLCHAIN	     /* not for broker to ask */
};

struct greeting {
	int status;		    /* 0, or what broker should exit with */
	bool native;		    /* the project has compiled tactics */
	char pin[8192];		    /* in JSON */
	char project[6 * PATH_MAX]; /* in JSON */
};

int spawner_main(int);
int spawner_exam(void);

#endif

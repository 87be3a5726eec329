/* Running another program. */

#ifndef SPAWN_H
#define SPAWN_H

#include <sys/types.h>

#include <stdbool.h>

#define SPAWN_FDS 5

/* What a child finds at one of its descriptors. */
enum wiring {
	WIRE_INHERIT,
	WIRE_GIVE,    /* "fd", which stays open here too */
	WIRE_TO,      /* a new pipe; "fd" is set to our end of it */
	WIRE_FROM,    /* likewise, for it to write */
	WIRE_MESSAGES /* likewise, a pair of sockets for msg.h */
};

struct wire {
	enum wiring how;
	int fd;
};

/* What is left 0 is inherited, or unlimited. */
struct spawn {
	const char *const *argv;
	const char *const *env;
	const char *cwd;
	struct wire wire[SPAWN_FDS];
	bool own_group;	  /* it leads a process group */
	bool own_session; /* ... or, a moment after it starts, a session */
	unsigned cpu_seconds;
	unsigned wall_seconds;
};

pid_t spawn(struct spawn *);
int spawn_wait(pid_t);
int shell_status(int);
int memory_file(const char *);

#endif

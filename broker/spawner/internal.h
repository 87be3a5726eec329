/* Between the files of the spawner. */

#ifndef INTERNAL_H
#define INTERNAL_H

#include <sys/types.h>

#include <poll.h>

#include "buf.h"
#include "msg.h"
#include "spawner.h"

/* An argument vector.  All zeroes is empty; failure to allocate is sticky. */
struct command {
	char **argv;
	size_t argc;
	bool failed;
};

/* brood.c */
int brood_init(void);
int brood_start(enum spawn, struct fds *);
int brood_wait(struct pollfd *, size_t);
void brood_end(void);

/* command.c */
int command_learn(const struct buf *, struct greeting *);
int command_build(struct command *, enum spawn, const char *);
void command_free(struct command *);

/* launch.c */
pid_t launch(enum spawn, char *const[], struct fds *);

/* rundir.c */
int rundir_name(char[PATH_MAX]);
void rundir_remove(void);

#endif

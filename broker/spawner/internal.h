/* Between the files of the spawner. */

#ifndef INTERNAL_H
#define INTERNAL_H

#include "proc/msg.h"
#include "spawner.h"

/* children.c */
int children_init(void);
int children_start(enum child_kind, struct fds *);
int children_wait(int, int);
void children_end(void);

/* command.c */
void command_init(const struct config *);
int command_learn(const struct buf *, struct greeting *);
const char *const *command_of(enum child_kind, const char *);

/* rundir.c */
int rundir_name(char[PATH_MAX]);
void rundir_remove(void);

/* spawner.c */
int spawner_main(const struct config *, int);

#endif

/*
 * Building a jail.  Three processes take part:
 *
 *	supervisor	stays outside, and watches
 *	  keeper	adopts and ends all below it; pid 1 in namespaces
 *	    command
 *
 * A socket pair, the lifeline, joins the supervisor to the other two.
 */

#ifndef JAIL_H
#define JAIL_H

#include <sys/types.h>

#include <stdbool.h>
#include <stddef.h>

#include "cli/config.h"

/* In the order of jail_tiers[]. */
enum tier {
	TIER_NAMESPACES,
	TIER_LANDLOCK,
	TIER_NONE
};

/* Of two at one path, the later in this order covers the earlier. */
enum kind {
	KIND_FOLDER, /* an empty one, on the way to something */
	KIND_LINK,
	KIND_PROC,
	KIND_TMP,
	KIND_DEVICE,
	KIND_SYSTEM,
	KIND_READ,
	KIND_SCRATCH
};

/* One thing that the jail shows.  No folder in its path is a link. */
struct entry {
	enum kind kind;
	char *path;
	char *target; /* of a link */
	int tree;     /* a detached mount, or -1 */
};

struct jail {
	enum tier tier;
	bool check;
	char **command;
	struct list read;
	struct list environment;
	int *keep; /* ends in -1 */
	const char *scratch;
	const char *pidfile;
	int watch_fd;
	long long memory_mib;
	long long file_mib;
	long long processes;
	long long nice;

	const char *cwd;    /* the caller's, or NULL */
	struct entry *view; /* parents before their children */
	size_t entries;
	pid_t keeper;
	int keeper_children; /* its list of them in /proc */
	int lifeline;
};

/* command.c */
_Noreturn void command_run(const struct jail *);

/* descriptors.c */
void descriptors_check(const struct jail *);
void descriptors_close(const int *, int);
void descriptors_release(const struct jail *);

/* environment.c */
void environment_enter(const struct jail *);

/* fail.c */
extern void (*fail_cleanup)(void); /* run first, if it is set */
_Noreturn void fail(const char *, ...) PRINTF(1);
_Noreturn void fail_host(const char *, ...) PRINTF(1);

/* identity.c */
void identity_map(pid_t, bool);
void identity_assume(bool);
int identity_stand_in(uid_t, gid_t);
void identity_disarm(void);

/* keeper.c */
void keeper_start(struct jail *);
int keeper_status(const struct jail *);
void keeper_stop(const struct jail *);

/* mounts.c */
void mounts_take(struct jail *, bool);
void mounts_enter(struct jail *);

/* options.c */
void options_read(struct jail *, int, char *[]);

/* pidfile.c */
void pidfile_claim(const struct jail *);
void pidfile_publish(pid_t);
void pidfile_withdraw(void);

/* rules.c */
void rules_enforce(const struct jail *);

/* threads.c */
int threads_intercept(void);
void threads_answer(int);

/* view.c */
void view_plan(struct jail *);
bool view_shows(const struct jail *, const char *);
bool path_within(const char *, const char *);

#endif

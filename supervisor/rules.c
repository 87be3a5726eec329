/* The view, made of Landlock rules. */

#include <errno.h>
#include <string.h>

#include "confine/landlock.h"
#include "jail.h"

#define FS_RUN (FS_READ | FS_EXECUTE)
#define FS_OWN (FS_READ | FS_WRITE | FS_ARRANGE)

static uint64_t
uses(const struct jail *j, enum kind kind)
{
	switch (kind) {
	case KIND_PROC:
		/*
		 * The host's shows its neighbours' command lines.  That is
		 * the price of /proc/self for the command's children, and
		 * not worth paying where they are its untrusted forks.
		 */
		return j->watch_fd == -1 ? FS_READ : 0;
	case KIND_TMP:
		return j->tier == TIER_NAMESPACES ? FS_OWN : 0;
	case KIND_DEVICE:
		return FS_READ | FS_WRITE | FS_IOCTL_DEV;
	case KIND_SYSTEM:
	case KIND_READ:
		return FS_RUN;
	case KIND_SCRATCH:
		return FS_RUN | FS_OWN;
	default:
		return 0;
	}
}

static void
grant(const struct landlock *l, const char *path, uint64_t granted)
{
	if (granted != 0 && landlock_grant(l, path, granted) == -1)
		fail("add a Landlock rule for %s", path);
}

/* Rules only ever add rights. */
static void
refuse_exceptions(const struct jail *j, const struct entry *e)
{
	errno = 0;
	if (e->kind >= KIND_SYSTEM && e->kind != KIND_SCRATCH &&
	    j->scratch != NULL && path_within(e->path, j->scratch) &&
	    strcmp(e->path, j->scratch) != 0)
		fail("Landlock cannot keep %s read-only within the scratch "
		     "folder: move one of them",
		    e->path);
}

/*
 * In namespaces this is a second lock, set where the kernel has it.  It stops
 * what mounts cannot: opening an inherited file anew, for writing, by way of
 * /proc/self/fd.
 */
void
rules_enforce(const struct jail *j)
{
	const struct entry *e;
	struct landlock l;

	if (j->tier == TIER_NAMESPACES && landlock_version() == -1)
		return;
	if (landlock_begin(&l, FS_ALL) == -1)
		fail("start Landlock (it needs Linux 5.13, and \"landlock\" in "
		     "the kernel's lsm= list)");
	for (e = j->view; e < j->view + j->entries; e++) {
		if (j->tier == TIER_LANDLOCK)
			refuse_exceptions(j, e);
		grant(&l, e->path, uses(j, e->kind));
	}
	grant(&l, j->tier == TIER_NAMESPACES ? "/" : "/proc/self", FS_READ);
	if (landlock_enforce(&l) == -1)
		fail("enforce Landlock");
}

#include <sys/stat.h>
#include <sys/syscall.h>

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "landlock.h"

#define ASK_VERSION 1
#define RULE_PATH_BENEATH 1
#define SCOPE_SOCKETS_AND_SIGNALS 0x3

/* The uses that make sense for what is not a folder. */
#define FS_OF_FILES \
	(FS_EXECUTE | FS_WRITE_FILE | FS_READ_FILE | FS_TRUNCATE | FS_IOCTL_DEV)

/* -1 if this kernel has no Landlock. */
int
landlock_version(void)
{
	return (int)syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);
}

/* Start on rules that withhold these uses of every file. */
int
landlock_begin(struct landlock *l, uint64_t withheld)
{
	struct {
		uint64_t files, network, scopes;
	} set = { 0 };
	int version;

	if ((version = landlock_version()) == -1)
		return -1;
	if (version < 2)
		withheld &= ~(uint64_t)FS_REFER;
	if (version < 3)
		withheld &= ~(uint64_t)FS_TRUNCATE;
	if (version < 5)
		withheld &= ~(uint64_t)FS_IOCTL_DEV;
	if (version >= LANDLOCK_SCOPES)
		set.scopes = SCOPE_SOCKETS_AND_SIGNALS;
	set.files = l->withheld = withheld;
	l->fd = (int)syscall(SYS_landlock_create_ruleset, &set, sizeof(set), 0);
	return l->fd == -1 ? -1 : 0;
}

/*
 * Give some uses back, on a file or beneath a folder.  A path that cannot be
 * reached needs no rule, and a pipe, which no rule governs, takes none.
 */
int
landlock_grant(const struct landlock *l, const char *path, uint64_t uses)
{
	struct __attribute__((packed)) {
		uint64_t uses;
		int32_t fd;
	} rule = { .uses = uses & l->withheld };
	struct stat st;
	int error = 0;

	if ((rule.fd = open(path, O_PATH | O_CLOEXEC)) == -1)
		return errno == EMFILE || errno == ENOMEM ? -1 : 0;
	if (fstat(rule.fd, &st) == -1 || !S_ISDIR(st.st_mode))
		rule.uses &= FS_OF_FILES;
	if (rule.uses != 0 &&
	    syscall(SYS_landlock_add_rule, l->fd, RULE_PATH_BENEATH, &rule,
		0) == -1 &&
	    errno != EBADFD)
		error = errno;
	close(rule.fd);
	errno = error;
	return error == 0 ? 0 : -1;
}

/*
 * Needs no_new_privs.  Whatever the rules say of files, the process also
 * loses the right to trace, or look into, any that is not its descendant.
 */
int
landlock_enforce(struct landlock *l)
{
	if (syscall(SYS_landlock_restrict_self, l->fd, 0) == -1)
		return -1;
	return close(l->fd);
}

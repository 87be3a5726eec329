#include <sys/stat.h>
#include <sys/syscall.h>

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "confine/landlock.h"

#define ASK_VERSION 1
#define RULE_PATH_BENEATH 1
#define SCOPE_SOCKETS_AND_SIGNALS 0x3

/* The uses that make sense for what is not a folder. */
#define FS_OF_FILES \
	(FS_EXECUTE | FS_WRITE_FILE | FS_READ_FILE | FS_TRUNCATE | FS_IOCTL_DEV)

/* The rules' header is cut short where it has no scopes. */
static int
create(uint64_t files, uint64_t scopes)
{
	uint64_t set[] = { files, 0, scopes };

	return (int)syscall(SYS_landlock_create_ruleset, set,
	    scopes != 0 ? sizeof(set) : sizeof(set[0]), 0);
}

/*
 * -1 if this kernel has no Landlock.  Some of RHEL 9 give a version that has
 * scopes and then refuse them; those count as the version before.
 */
int
landlock_version(void)
{
	int fd, version;

	version =
	    (int)syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);
	if (version < LANDLOCK_SCOPES)
		return version;
	if ((fd = create(FS_EXECUTE, SCOPE_SOCKETS_AND_SIGNALS)) != -1)
		close(fd);
	else if (errno == EINVAL || errno == E2BIG)
		return LANDLOCK_SCOPES - 1;
	return version;
}

/* Start on rules that withhold these uses of every file. */
int
landlock_begin(struct landlock *l, uint64_t withheld)
{
	int version;

	if ((version = landlock_version()) == -1)
		return -1;
	if (version < 2)
		withheld &= ~(uint64_t)FS_REFER;
	if (version < 3)
		withheld &= ~(uint64_t)FS_TRUNCATE;
	if (version < 5)
		withheld &= ~(uint64_t)FS_IOCTL_DEV;
	l->withheld = withheld;
	l->fd = create(withheld,
	    version >= LANDLOCK_SCOPES ? SCOPE_SOCKETS_AND_SIGNALS : 0);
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

/* The view, made of mounts. */

#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>

#include "jail.h"

#define INERT (MS_NOSUID | MS_NODEV | MS_NOEXEC)

/* Any folder will do, once all that is wanted of the host has been taken. */
#define BUILDING_SITE "/dev"

/* Trees of mounts.  C libraries before glibc 2.36 have no names for these. */
#define TREE_CLONE 0x1	      /* open_tree(2) */
#define TREE_BY_FD 0x4	      /* move_mount(2) */
#define TREE_RECURSIVE 0x8000 /* open_tree(2) and mount_setattr(2) */

#define TREE_READ_ONLY 0x1
#define TREE_NO_SUID 0x2
#define TREE_NO_DEV 0x4
#define TREE_NO_EXEC 0x8
#define TREE_MAP_IDS 0x100000

struct tree_attributes {
	uint64_t set;
	uint64_t clear;
	uint64_t propagation;
	uint64_t user_namespace;
};

/* On the whole tree: remounting would leave the mounts within it writable. */
static int
tree_set(int tree, struct tree_attributes set)
{
	return (int)syscall(SYS_mount_setattr, tree, "",
	    AT_EMPTY_PATH | TREE_RECURSIVE, &set, sizeof(set));
}

static uint64_t
attributes(enum kind kind)
{
	if (kind == KIND_DEVICE)
		return TREE_READ_ONLY | TREE_NO_SUID | TREE_NO_EXEC;
	if (kind == KIND_SCRATCH)
		return TREE_NO_SUID | TREE_NO_DEV;
	return TREE_READ_ONLY | TREE_NO_SUID | TREE_NO_DEV;
}

/* Is it a folder that root made under a tight umask, and not the system's? */
static bool
closed_by_root(const struct entry *e)
{
	const mode_t open_to_all = S_IROTH | S_IXOTH;
	struct stat st;

	if (path_within(e->path, "/usr") || path_within(e->path, "/etc"))
		return false;
	return e->kind == KIND_READ && fstat(e->tree, &st) == 0 &&
	    S_ISDIR(st.st_mode) && st.st_uid == 0 &&
	    (st.st_mode & open_to_all) != open_to_all;
}

/*
 * Root has named a folder that nobody could not use as it is meant to.  Let the
 * jail act there, and only there, as the folder's owner.  Not every file system
 * can; the keeper finds out, and says so.
 */
static void
lend(const struct entry *e)
{
	struct tree_attributes set = { .set = TREE_MAP_IDS };
	struct stat st;
	int fd;

	if (fstat(e->tree, &st) == -1 || st.st_uid == NOBODY ||
	    (st.st_mode & S_IWOTH) != 0 ||
	    (fd = identity_stand_in(st.st_uid, st.st_gid)) == -1)
		return;
	set.user_namespace = (uint64_t)fd;
	tree_set(e->tree, set);
	close(fd);
}

/*
 * Take a detached copy of every host path that is still wanted.  Root tries
 * from outside, where it can pass through anyone's folders, but in a container
 * it may have no right to; so the keeper tries again, and must succeed.
 */
void
mounts_take(struct jail *j, bool must)
{
	struct tree_attributes set = { .propagation = MS_PRIVATE };
	struct entry *e;

	for (e = j->view; e < j->view + j->entries; e++) {
		if (e->kind < KIND_DEVICE || e->tree != -1)
			continue;
		e->tree = (int)syscall(SYS_open_tree, AT_FDCWD, e->path,
		    TREE_CLONE | TREE_RECURSIVE | O_CLOEXEC);
		if (e->tree == -1 && !must)
			return;
		if (e->tree == -1)
			(errno == EACCES ? fail : fail_host)(
			    "bind %s", e->path);
		set.set = attributes(e->kind);
		if (tree_set(e->tree, set) == -1)
			fail_host("lock %s", e->path);
		if (!must && (e->kind == KIND_SCRATCH || closed_by_root(e)))
			lend(e);
	}
}

/* The kernel gives a new /proc only while an old one is in full view. */
static void
change_root(void)
{
	if (mount("jail", BUILDING_SITE, "tmpfs", INERT, "mode=755") == -1 ||
	    chdir(BUILDING_SITE) == -1)
		fail_host("mount the new root");
	if (mkdir("proc", 0755) == -1 ||
	    mount("proc", "proc", "proc", INERT | MS_RDONLY, "subset=pid") ==
		-1)
		fail_host("mount /proc");
	if (syscall(SYS_pivot_root, ".", ".") == -1)
		fail_host("pivot_root");
	if (umount2(".", MNT_DETACH) == -1 || chdir("/") == -1)
		fail_host("detach the old root");
}

static int
make_folder(const char *path)
{
	return mkdir(path, 0755) == -1 && errno != EEXIST ? -1 : 0;
}

static int
attach(const struct entry *e)
{
	struct stat st;

	if (fstat(e->tree, &st) == -1)
		return -1;
	if (S_ISDIR(st.st_mode) ?
		make_folder(e->path) == -1 :
		mknod(e->path, S_IFREG | 0444, 0) == -1 && errno != EEXIST)
		return -1;
	return (int)syscall(
	    SYS_move_mount, e->tree, "", AT_FDCWD, e->path, TREE_BY_FD);
}

static int
place(const struct entry *e)
{
	switch (e->kind) {
	case KIND_FOLDER:
	case KIND_PROC:
		return make_folder(e->path);
	case KIND_LINK:
		return symlink(e->target, e->path);
	case KIND_TMP:
		if (make_folder(e->path) == -1)
			return -1;
		return mount("tmp", e->path, "tmpfs", INERT,
		    "size=64m,nr_inodes=16k,mode=1777");
	default:
		return attach(e);
	}
}

static bool
read_only(const char *path)
{
	struct statvfs fs;

	return statvfs(path, &fs) == 0 && (fs.f_flag & ST_RDONLY) != 0;
}

/* Check each lock, and that the jail's user can use what it was given. */
static void
inspect(const struct entry *e)
{
	if (e->kind == KIND_SCRATCH && access(e->path, W_OK | X_OK) == -1)
		fail("let uid %u write the scratch folder %s", getuid(),
		    e->path);
	if (e->kind != KIND_READ)
		return;
	errno = 0;
	if (!read_only(e->path))
		fail("make %s read-only", e->path);
	if (access(e->path, R_OK) == -1)
		warnx("%s is closed to the jail's uid, %u; chmod a+rX opens it",
		    e->path, getuid());
}

/* The old root goes first, so that no path below can lead back to it. */
void
mounts_enter(struct jail *j)
{
	const struct entry *e;
	mode_t mask = umask(0);

	change_root();
	for (e = j->view; e < j->view + j->entries; e++) {
		if (place(e) == -1)
			fail("show %s", e->path);
		inspect(e);
	}
	if (mount(NULL, "/", NULL, MS_REMOUNT | MS_RDONLY | INERT, NULL) ==
		-1 ||
	    !read_only("/"))
		fail_host("make the new root read-only");
	umask(mask);
}

/*
 * The user's cache: one flat folder of files named KIND-KEY, each put in place
 * whole.  It holds programs that we run, so it must be this user's alone.
 * Any of it may be deleted while no broker runs.
 *
 * A cache that was filled in an image may be read-only when it is used.  The
 * next folder in line then takes what is new, and links to what is old.
 */

#include <sys/file.h>
#include <sys/stat.h>

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/io.h"
#include "toolchain.h"

#define KEEP_SECONDS (60 * DAY) /* since an entry's last use */
#define KEY_LEN 32
#define SCRATCH "tmp-" /* left behind by a kill, it goes after a day */

static const char *read_only; /* the first that would do, but for that */

static bool
is_ours(const char *path, mode_t forbidden)
{
	struct stat st;

	return stat(path, &st) == 0 && S_ISDIR(st.st_mode) &&
	    st.st_uid == geteuid() && (st.st_mode & forbidden) == 0;
}

/* Make "path" if need be, and return its real name if it will do. */
static const char *
claim(const char *path)
{
	mkdir(path, 0700);
	if ((path = realpath(path, NULL)) == NULL ||
	    !is_ours(path, S_IWGRP | S_IWOTH))
		return NULL;
	if (access(path, W_OK) == 0)
		return path;
	if (read_only == NULL)
		read_only = path;
	return NULL;
}

const char *
parent(const char *path)
{
	return dirname(need(strdup(path)));
}

static void
make_folders(const char *path)
{
	if (mkdir(path, 0700) == -1 && errno == ENOENT) {
		make_folders(parent(path));
		mkdir(path, 0700);
	}
}

/* sudo may leave HOME as it was; root must not settle in there. */
static const char *
claim_in_home(const char *home)
{
	if (home == NULL || *home != '/' || !is_ours(home, 0))
		return NULL;
	mkdir(format("%s/.cache", home), 0700);
	return claim(format("%s/.cache/proofgate", home));
}

/* In a folder that all can write, a link could be turned elsewhere later. */
static const char *
claim_in_public(const char *folder)
{
	const char *path = format("%s/proofgate-%u", folder, geteuid());
	struct stat st;

	mkdir(path, 0700);
	if (lstat(path, &st) == -1 || !S_ISDIR(st.st_mode))
		return NULL;
	return claim(path);
}

/* NULL if there is none. */
const char *
cache_folder(void)
{
	static const char *folder;
	const char *base = getenv("XDG_CACHE_HOME");
	struct passwd *user;

	if (folder == NULL && base != NULL && *base == '/') {
		make_folders(base);
		folder = claim(format("%s/proofgate", base));
	}
	if (folder == NULL)
		folder = claim_in_home(getenv("HOME"));
	if (folder == NULL && (user = getpwuid(geteuid())) != NULL)
		folder = claim_in_home(user->pw_dir);
	if (folder == NULL)
		folder = claim_in_public("/var/tmp");
	if (folder == NULL)
		folder = claim_in_public("/tmp");
	if (folder == NULL)
		folder = read_only;
	return folder;
}

/* NULL if there is no cache, which the functions below take in their stride. */
const char *
cache_path(const char *kind, const char *key)
{
	const char *folder = cache_folder();

	return folder ? format("%s/%s-%.*s", folder, kind, KEY_LEN, key) : NULL;
}

/* The same, ending a hash for the key. */
const char *
cache_entry(const char *kind, struct hash *h)
{
	char key[HASH_SIZE];

	hash_end(h, key);
	return cache_path(kind, key);
}

static bool
mark_used(const char *path, int flags)
{
	struct stat st;

	if (fstatat(AT_FDCWD, path, &st, flags) == -1)
		return false;
	if (st.st_mtime < time(NULL) - DAY)
		utimensat(AT_FDCWD, path, NULL, flags);
	return true;
}

static void
borrow(const char *path)
{
	const char *old = format("%s%s", read_only, strrchr(path, '/'));

	if (access(path, F_OK) == -1 && access(old, F_OK) == 0) {
		unlink(path); /* a link to a cache that has gone */
		if (symlink(old, path) == -1 && errno != EEXIST)
			warn("%s", path);
	}
}

/* Asking counts as use, of a link and of what it leads to. */
bool
cache_has(const char *path)
{
	if (path == NULL)
		return false;
	if (read_only != NULL && read_only != cache_folder())
		borrow(path);
	return mark_used(path, 0) && mark_used(path, AT_SYMLINK_NOFOLLOW);
}

static time_t
lifetime(const char *name)
{
	return has_prefix(name, SCRATCH) ? DAY : KEEP_SECONDS;
}

static void
prune(void)
{
	const struct dirent *entry;
	time_t now = time(NULL);
	struct stat st;
	DIR *dir;

	if ((dir = opendir(cache_folder())) == NULL)
		return;
	while ((entry = readdir(dir)) != NULL)
		if (entry->d_name[0] != '.' &&
		    fstatat(dirfd(dir), entry->d_name, &st,
			AT_SYMLINK_NOFOLLOW) == 0 &&
		    st.st_mtime < now - lifetime(entry->d_name))
			remove_tree(
			    format("%s/%s", cache_folder(), entry->d_name));
	closedir(dir);
}

/* What cannot be stored is only worked out again. */
void
cache_store(const char *path, const void *data, size_t len)
{
	char *temporary;
	int fd, result;

	if (path == NULL)
		return;
	temporary = format("%s.XXXXXX", path);
	if ((fd = mkostemp(temporary, O_CLOEXEC)) == -1)
		return;
	result = write_all(fd, data, len);
	if (close(fd) == -1 || result == -1 || rename(temporary, path) == -1)
		unlink(temporary);
}

/*
 * Wait until nobody else holds this file, and say so if there is a "kind";
 * closing the result lets the next one in.  It only saves work, so it may fail.
 */
int
cache_lock(const char *path, const char *kind)
{
	int fd;

	if (path == NULL ||
	    (fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) == -1)
		return -1;
	futimens(fd, NULL);
	if (flock(fd, LOCK_EX | LOCK_NB) == -1 && errno == EWOULDBLOCK) {
		if (kind != NULL)
			warnx("waiting for another process's %s build", kind);
		flock(fd, LOCK_EX);
	}
	return fd;
}

/* A new folder from which files can be renamed into the cache, or NULL. */
const char *
scratch_make(void)
{
	char *path;

	if (cache_folder() == NULL) {
		warnx("no cache folder; set XDG_CACHE_HOME to one of your own");
		return NULL;
	}
	prune();
	path = format("%s/" SCRATCH "XXXXXX", cache_folder());
	if (mkdtemp(path) == NULL) {
		warn("%s", cache_folder());
		return NULL;
	}
	return path;
}

static int
remove_one(const char *path, const struct stat *st, int type, struct FTW *ftw)
{
	(void)st, (void)type, (void)ftw;
	remove(path);
	return 0;
}

void
remove_tree(const char *path)
{
	nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

/* Replace a file in such a folder, and never the one that it links to. */
int
scratch_write(const char *path, const struct buf *text)
{
	int fd, result;

	unlink(path);
	if ((fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) ==
	    -1)
		return -1;
	result = write_all(fd, text->data, text->len);
	return close(fd) == -1 ? -1 : result;
}

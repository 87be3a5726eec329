/*
 * A private folder for the engines' pidfiles, made when the first is needed.
 * It is locked while in use, so that one left by a spawner that was itself
 * killed can be told from a live one, and removed by the next.
 */

#include <sys/file.h>
#include <sys/stat.h>

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"

#define PREFIX "proofgate-run."
#define PIDFILE "engine."
#define DIR_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

static char folder[PATH_MAX - 32];
static int folder_fd = -1;

/* Remove the pidfiles, then the folder if that empties it.  Closes "fd". */
static void
remove_folder(int parent, const char *name, int fd)
{
	struct dirent *entry;
	DIR *dir;

	if ((dir = fdopendir(fd)) == NULL) {
		close(fd);
		return;
	}
	while ((entry = readdir(dir)) != NULL)
		if (has_prefix(entry->d_name, PIDFILE))
			unlinkat(fd, entry->d_name, 0);
	unlinkat(parent, name, AT_REMOVEDIR);
	closedir(dir);
}

static void
sweep(const char *tmp)
{
	struct dirent *entry;
	struct stat st;
	DIR *dir;
	int fd;

	if ((dir = opendir(tmp)) == NULL)
		return;
	while ((entry = readdir(dir)) != NULL) {
		if (!has_prefix(entry->d_name, PREFIX) ||
		    (fd = openat(dirfd(dir), entry->d_name, DIR_FLAGS)) == -1)
			continue;
		if (fstat(fd, &st) == 0 && st.st_uid == geteuid() &&
		    flock(fd, LOCK_EX | LOCK_NB) == 0)
			remove_folder(dirfd(dir), entry->d_name, fd);
		else
			close(fd);
	}
	closedir(dir);
}

/*
 * Another's sweep may take the new folder before it is locked; the next call
 * sees that.  Where there are no locks, nobody sweeps.
 */
static int
make_folder(void)
{
	static bool warned;
	const char *tmp = getenv("TMPDIR");
	int error;

	if (tmp == NULL || *tmp == '\0')
		tmp = "/tmp";
	sweep(tmp);
	snprintf(folder, sizeof(folder), "%s/" PREFIX "XXXXXX", tmp);
	if (mkdtemp(folder) == NULL) {
		error = errno;
		if (!warned)
			warnx(
			    "make a folder in %s: %s; set TMPDIR to one that is "
			    "writable",
			    tmp, strerror(error));
		warned = true;
		errno = error;
		return -1;
	}
	if ((folder_fd = open(folder, DIR_FLAGS)) == -1) {
		error = errno;
		rmdir(folder);
		errno = error;
		return -1;
	}
	flock(folder_fd, LOCK_EX);
	return 0;
}

/* The name for a new pidfile.  Long runs outlive the cleaners of /tmp. */
int
rundir_name(char path[PATH_MAX])
{
	static unsigned serial;

	if (folder_fd != -1 && access(folder, W_OK) == -1)
		rundir_remove();
	if (folder_fd == -1 && make_folder() == -1)
		return -1;
	snprintf(path, PATH_MAX, "%s/" PIDFILE "%u.pid", folder, ++serial);
	return 0;
}

void
rundir_remove(void)
{
	if (folder_fd != -1)
		remove_folder(AT_FDCWD, folder, folder_fd);
	folder_fd = -1;
}

/* What the jail is to show, worked out once, for mounts and Landlock alike. */

#include <sys/stat.h>

#include <bsd/string.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "jail.h"

#define LINKS_MAX 40

static const char *const system_paths[] = { "/usr", "/bin", "/sbin", "/lib",
	"/lib32", "/lib64", "/libx32", "/etc/ld.so.cache", "/etc/ld.so.conf",
	"/etc/ld.so.conf.d", "/etc/nsswitch.conf", "/etc/passwd", "/etc/group",
	"/etc/localtime" };

static const char *const devices[] = { "/dev/null", "/dev/zero", "/dev/full",
	"/dev/random", "/dev/urandom" };

/* Is "path" the same as "top", or beneath it? */
bool
path_within(const char *path, const char *top)
{
	size_t len = strlen(top);

	return strncmp(path, top, len) == 0 &&
	    (path[len] == '\0' || path[len] == '/');
}

static const char *
add(struct jail *j, enum kind kind, const char *path, const char *target)
{
	struct entry *e;

	j->view = need(reallocarray(j->view, j->entries + 1, sizeof(*e)));
	e = &j->view[j->entries++];
	*e = (struct entry){ kind, need(strdup(path)), need(strdup(target)),
		-1 };
	return e->path;
}

/*
 * Walk on from "real" along "path", as realpath(3) would, but noting every
 * folder and link, so that the path leads to the same place in the jail.
 * The root is the empty string.
 */
static int
follow(struct jail *j, char real[PATH_MAX], const char *path, int *links)
{
	char target[PATH_MAX], *slash;
	size_t len, parent;
	ssize_t n;

	if (*path == '/')
		real[0] = '\0';
	for (; *(path += strspn(path, "/")) != '\0'; path += len) {
		len = strcspn(path, "/");
		if (len <= 2 && strspn(path, ".") == len) {
			if (len == 2 && (slash = strrchr(real, '/')) != NULL)
				*slash = '\0';
			continue;
		}
		parent = strlen(real);
		if (parent > 0)
			add(j, KIND_FOLDER, real, "");
		errno = ENAMETOOLONG;
		if (parent + 1 + len >= PATH_MAX)
			return -1;
		snprintf(real + parent, len + 2, "/%s", path);
		if ((n = readlink(real, target, sizeof(target) - 1)) == -1) {
			if (errno != EINVAL)
				return -1;
			if (strstr(path, "/..") != NULL)
				add(j, KIND_FOLDER, real, "");
			continue;
		}
		target[n] = '\0';
		add(j, KIND_LINK, real, target);
		real[parent] = '\0';
		errno = ELOOP;
		if (++*links > LINKS_MAX ||
		    follow(j, real, target, links) == -1)
			return -1;
	}
	return 0;
}

/* Its real path, or NULL. */
static const char *
show(struct jail *j, enum kind kind, const char *path)
{
	char real[PATH_MAX] = "", cwd[PATH_MAX];
	size_t before = j->entries;
	int links = 0;

	if (access(path, F_OK) == -1 ||
	    (*path != '/' &&
		(getcwd(cwd, sizeof(cwd)) == NULL ||
		    follow(j, real, cwd, &links) == -1)) ||
	    follow(j, real, path, &links) == -1) {
		j->entries = before;
		return NULL;
	}
	if (real[0] == '\0') {
		errno = 0;
		fail("%s is the whole machine: name the parts needed", path);
	}
	return add(j, kind, real, "");
}

static int
by_path(const void *a, const void *b)
{
	const struct entry *x = a, *y = b;
	int order = strcmp(x->path, y->path);

	return order != 0 ? order : (int)x->kind - (int)y->kind;
}

/* The innermost thing of the host's at or above a path, of the first "n". */
static const struct entry *
holder(const struct jail *j, size_t n, const char *path)
{
	while (n-- > 0)
		if (j->view[n].kind >= KIND_DEVICE &&
		    path_within(path, j->view[n].path))
			return &j->view[n];
	return NULL;
}

/* Would the first "n" entries show this one as well? */
static bool
redundant(const struct jail *j, size_t n, const struct entry *e)
{
	const struct entry *above = holder(j, n, e->path);

	if (n > 0 && by_path(&j->view[n - 1], e) == 0)
		return true;
	if (above == NULL)
		return false;
	if (e->kind == KIND_SYSTEM || e->kind == KIND_READ)
		return above->kind != KIND_SCRATCH;
	return e->kind == KIND_FOLDER || e->kind == KIND_LINK;
}

static void
show_scratch(struct jail *j)
{
	struct stat st;
	const char *real;

	if ((real = show(j, KIND_SCRATCH, j->scratch)) == NULL ||
	    stat(real, &st) == -1)
		fail("scratch folder %s", j->scratch);
	errno = ENOTDIR;
	if (!S_ISDIR(st.st_mode))
		fail("scratch folder %s", j->scratch);
	j->scratch = real;
}

void
view_plan(struct jail *j)
{
	size_t i, n = 0;

	add(j, KIND_PROC, "/proc", "");
	add(j, KIND_TMP, "/tmp", "");
	for (i = 0; i < nitems(system_paths); i++)
		show(j, KIND_SYSTEM, system_paths[i]);
	for (i = 0; i < nitems(devices); i++)
		if (show(j, KIND_DEVICE, devices[i]) == NULL)
			fail("find %s", devices[i]);
	for (i = 0; i < j->read.count; i++)
		if (show(j, KIND_READ, j->read.v[i]) == NULL)
			fail("read-only path %s", j->read.v[i]);
	if (j->scratch != NULL)
		show_scratch(j);

	qsort(j->view, j->entries, sizeof(*j->view), by_path);
	for (i = 0; i < j->entries; i++)
		if (!redundant(j, n, &j->view[i]))
			j->view[n++] = j->view[i];
	j->entries = n;
}

/* Does this path lead to something of the host's that the jail shows? */
bool
view_shows(const struct jail *j, const char *path)
{
	char real[PATH_MAX];

	return realpath(path, real) != NULL &&
	    (j->tier == TIER_NONE || holder(j, j->entries, real) != NULL);
}

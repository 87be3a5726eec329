/* The limits of our control group and of those above it, in v2 or v1. */

#include <bsd/string.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "buf.h"
#include "host.h"
#include "io.h"
#include "proofgate.h"

#define ROOT "/sys/fs/cgroup"

/* The limit that one group sets, or -1. */
typedef long long limit_fn(const char *);

/* The number after "key" in one of a group's files, or -1. */
static long long
field(const char *group, const char *file, const char *key)
{
	char path[PATH_MAX + 32];

	snprintf(path, sizeof(path), "%s/%s", group, file);
	return host_field(path, key);
}

static long long
cores_of(const char *group)
{
	long long period, quota;

	if ((quota = field(group, "cpu.max", "")) > 0)
		period = field(group, "cpu.max", " ");
	else {
		quota = field(group, "cpu.cfs_quota_us", "");
		period = field(group, "cpu.cfs_period_us", "");
	}
	return quota > 0 && period > 0 ? (quota + period - 1) / period : -1;
}

static long long
size_of(const char *group)
{
	long long limit;

	if ((limit = field(group, "memory.max", "")) == -1 &&
	    (limit = field(group, "memory.limit_in_bytes", "")) == -1)
		return -1;
	return limit / (long long)MIB;
}

/* The page cache gives way, so only anonymous memory counts as used. */
static long long
memory_of(const char *group)
{
	long long limit, used;

	if ((limit = field(group, "memory.max", "")) != -1)
		used = field(group, "memory.stat", "anon ");
	else if ((limit = field(group, "memory.limit_in_bytes", "")) != -1)
		used = field(group, "memory.stat", "total_rss ");
	else
		return -1;
	if (used > 0)
		limit = used < limit ? limit - used : 0;
	return limit / (long long)MIB;
}

/*
 * A container may be told the host's name for its group, yet have that group
 * mounted at the root; climbing gets there too.
 */
static long long
climb(const char *mount, const char *name, limit_fn *limit_of, long long least)
{
	char group[PATH_MAX], *slash;
	size_t top = strlen(mount);
	long long limit;

	snprintf(group, sizeof(group), "%s%s", mount, name);
	for (;;) {
		if ((limit = limit_of(group)) != -1 && limit < least)
			least = limit;
		if ((slash = strrchr(group + top, '/')) == NULL)
			return least;
		*slash = '\0';
	}
}

static bool
listed(char *list, const char *word)
{
	while (list != NULL)
		if (strcmp(strsep(&list, ","), word) == 0)
			return true;
	return false;
}

/* Each line of /proc/self/cgroup is "id:controllers:name"; v2 lists none. */
static long long
least_limit(const char *controller, limit_fn *limit_of)
{
	struct buf text = { 0 };
	long long least = LLONG_MAX;
	char mount[64], *controllers, *name, *rest = NULL;

	snprintf(mount, sizeof(mount), ROOT "/%s", controller);
	if (read_file("/proc/self/cgroup", MIB, &text) == 0)
		rest = text.data;
	while ((name = strsep(&rest, "\n")) != NULL) {
		strsep(&name, ":");
		controllers = strsep(&name, ":");
		if (name != NULL && *controllers == '\0')
			least = climb(ROOT, name, limit_of, least);
		else if (name != NULL && listed(controllers, controller))
			least = climb(mount, name, limit_of, least);
	}
	buf_free(&text);
	return least;
}

/* The quota, rounded up. */
long long
cgroup_cores(void)
{
	return least_limit("cpu", cores_of);
}

/* What is left, in MiB. */
long long
cgroup_memory(void)
{
	return least_limit("memory", memory_of);
}

/* All that it may ever have, in MiB. */
long long
cgroup_size(void)
{
	return least_limit("memory", size_of);
}

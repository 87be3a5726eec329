/* Our control group and those above it may each set a limit, in v2 or v1. */

#include <sys/param.h>

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "proc/host.h"

#define ROOT "/sys/fs/cgroup"

/* The limit that one group sets, or -1. */
typedef long long limit_fn(const char *);

/* The number that follows "key" in a file of the kernel's, or -1. */
long long
host_field(const char *path, const char *key)
{
	struct buf text = { 0 };
	long long n = -1;
	char *end, *p;

	if (read_file(path, MIB, &text) == 0 &&
	    (p = strstr(text.data, key)) != NULL) {
		p += strlen(key);
		n = strtoll(p, &end, 10);
		if (end == p || n < 0)
			n = -1;
	}
	buf_free(&text);
	return n;
}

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

/* At least 1.  A quota is rounded up. */
long long
host_cores(void)
{
	long long cores = sysconf(_SC_NPROCESSORS_ONLN);
	long long quota = least_limit("cpu", cores_of);
	cpu_set_t sets[8];

	if (sched_getaffinity(0, sizeof(sets), sets) == 0)
		cores = CPU_COUNT_S(sizeof(sets), sets);
	return MAX(1, MIN(cores, quota));
}

/* What is left, in MiB. */
long long
host_memory_free(void)
{
	long long kib = host_field("/proc/meminfo", "MemAvailable:");
	long long left = least_limit("memory", memory_of);

	return kib == -1 ? left : MIN(kib / 1024, left);
}

/* All that we may ever have, swap included, in MiB. */
long long
host_memory_size(void)
{
	long long ram = host_field("/proc/meminfo", "MemTotal:");
	long long swap = host_field("/proc/meminfo", "SwapTotal:");
	long long size = least_limit("memory", size_of);

	return ram == -1 ? size : MIN(size, (ram + MAX(0, swap)) / 1024);
}

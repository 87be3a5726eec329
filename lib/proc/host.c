/* Our control group and those above it may each set a limit, in v2 or v1. */

#include <sys/param.h>

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "proc/host.h"

#define ROOT "/sys/fs/cgroup"
#define GAUGES_MAX 8
#define UNLIMITED_MIB (1LL << 40) /* v1 spells no limit as a larger one */

/* An open file that says how much memory is in use. */
struct gauge {
	int fd;
	long long limit; /* a group's, in MiB; -1 for the whole host */
};

/* The limit that one group sets, or -1. */
typedef long long limit_fn(const char *);

static struct gauge gauges[GAUGES_MAX];
static size_t gauge_count;

static long long
number_after(const char *text, const char *key)
{
	long long n;
	char *end;

	if ((text = strstr(text, key)) == NULL)
		return -1;
	text += strlen(key);
	n = strtoll(text, &end, 10);
	return end == text || n < 0 ? -1 : n;
}

/* The number that follows "key" in a file of the kernel's, or -1. */
long long
host_field(const char *path, const char *key)
{
	struct buf text = { 0 };
	long long n = -1;

	if (read_file(path, MIB, &text) == 0)
		n = number_after(text.data, key);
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

static void
keep_open(const char *path, long long limit)
{
	int fd;

	if (gauge_count < GAUGES_MAX &&
	    (fd = open(path, O_RDONLY | O_CLOEXEC)) != -1)
		gauges[gauge_count++] = (struct gauge){ fd, limit };
}

/* Past memory.high a group is not killed, but it hardly runs. */
static long long
watch_group(const char *group)
{
	long long high = field(group, "memory.high", "");
	long long limit = size_of(group);
	char path[PATH_MAX + 32];

	if (high != -1 && (limit == -1 || high / (long long)MIB < limit))
		limit = high / (long long)MIB;
	if (limit == -1 || limit >= UNLIMITED_MIB)
		return -1;
	snprintf(path, sizeof(path), "%s/memory.stat", group);
	keep_open(path, limit);
	return limit;
}

/* The page cache gives way; anonymous memory and files in memory do not. */
static long long
used_by_group(const char *stat)
{
	bool v1 = strstr(stat, "\ntotal_rss ") != NULL;
	long long anon = number_after(stat, v1 ? "\ntotal_rss " : "\nanon ");
	long long shmem =
	    number_after(stat, v1 ? "\ntotal_shmem " : "\nshmem ");

	return (MAX(0, anon) + MAX(0, shmem)) / (long long)MIB;
}

static long long
read_gauge(const struct gauge *g)
{
	char text[8 * KIB] = "\n";
	long long kib;

	if (pread(g->fd, text + 1, sizeof(text) - 2, 0) <= 0)
		return LLONG_MAX;
	if (g->limit != -1)
		return MAX(0, g->limit - used_by_group(text));
	kib = number_after(text, "MemAvailable:");
	return kib == -1 ? LLONG_MAX : kib / 1024;
}

/*
 * What is left, in MiB.  The first call opens the files for good, so that later
 * ones are quick, and work in a process that can open nothing.
 */
long long
host_memory_free(void)
{
	static long long most = -1;
	long long left, least;
	size_t i;

	if (most == -1) {
		keep_open("/proc/meminfo", -1);
		most = least_limit("memory", watch_group);
	}
	for (least = most, i = 0; i < gauge_count; i++)
		if ((left = read_gauge(&gauges[i])) < least)
			least = left;
	return least;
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

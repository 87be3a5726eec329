/* How many workers the host can bear, and whether now is a good time. */

#include <sys/file.h>
#include <sys/param.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "host.h"
#include "io.h"
#include "proofgate.h"

#define DISKSTATS_NAME 2
#define DISKSTATS_IN_FLIGHT 11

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

static long long
usable_cores(void)
{
	long long cores = sysconf(_SC_NPROCESSORS_ONLN), quota = cgroup_cores();
	cpu_set_t sets[8];

	if (sched_getaffinity(0, sizeof(sets), sets) == 0)
		cores = CPU_COUNT_S(sizeof(sets), sets);
	return MAX(1, MIN(cores, quota));
}

/* In MiB. */
static long long
available_memory(void)
{
	long long kib = host_field("/proc/meminfo", "MemAvailable:");
	long long left = cgroup_memory();

	return kib == -1 ? left : MIN(kib / 1024, left);
}

/* A worker has a prover and a judge, and all share an engine. */
static long long
default_workers(void)
{
	long long cores = usable_cores(), fit;

	fit = available_memory() - config.memory_floor - config.engine_memory;
	fit = MAX(1, fit / (2 * config.memory));
	if (fit < cores && !config.print_pin &&
	    (config.verbose || isatty(STDERR_FILENO)))
		warnx("memory allows workers on %lld of %lld cores; "
		      "a smaller -m allows more, and -j overrides it",
		    fit, cores);
	return rlimits_workers(MIN(MIN(cores, fit), WORKERS_MAX));
}

/*
 * Under a cap that the host could never grant, the kernel would kill a greedy
 * candidate first, and that is not scored.  What is free just now is left out
 * of it, so that the cap is the same in every run.
 */
static void
fit_memory(void)
{
	long long ram = host_field("/proc/meminfo", "MemTotal:");
	long long swap = host_field("/proc/meminfo", "SwapTotal:");
	long long most, size = cgroup_size();

	if (ram != -1)
		size = MIN(size, (ram + MAX(0, swap)) / 1024);
	most = MAX(size - config.memory_floor, size / 2);
	if (config.memory <= most || most == 0)
		return;
	if (!config.print_pin)
		warnx(
		    "-m %lld: using %lld, since this host has %lld MiB in all",
		    config.memory, most, size);
	config.memory = most;
}

/* Choose the number of workers, and lower the caps that cannot be granted. */
void
host_fit(void)
{
	fit_memory();
	if (config.workers == 0)
		config.workers = default_workers();
	rlimits_fit();
}

/* The descriptor stays open, here and in the spawner, until both have gone. */
int
host_lock(void)
{
	int fd, flags = O_RDONLY | O_NONBLOCK | O_CLOEXEC;

	/* O_CREAT is refused for another user's file in a sticky folder. */
	if ((fd = open(config.lock, flags)) == -1 && errno == ENOENT)
		fd = open(config.lock, flags | O_CREAT, 0666);
	if (fd == -1) {
		warn("--lock %s", config.lock);
		return EXIT_USAGE;
	}
	if (flock(fd, LOCK_EX | LOCK_NB) == 0)
		return 0;
	if (errno == EWOULDBLOCK) {
		warnx("%s: waiting for the lock", config.lock);
		if (flock(fd, LOCK_EX) == 0)
			return 0;
	}
	warn("lock %s", config.lock);
	return EXIT_MACHINE;
}

static bool
memory_is_free(void)
{
	long long have = available_memory();
	long long need = config.memory_floor + 2 * config.memory;

	if (have >= need)
		return true;
	warnx("preflight: %lld MiB of memory is available, and one worker with "
	      "the floor needs %lld; wait, or lower -m or --memory-floor",
	    have, need);
	return false;
}

/* The load average is the whole host's, whatever part of it we may use. */
static bool
load_is_low(void)
{
	struct buf text = { 0 };
	double load, limit;

	if (read_file("/proc/loadavg", KIB, &text) == -1) {
		warn("preflight: /proc/loadavg");
		buf_free(&text);
		return false;
	}
	load = strtod(text.data, NULL);
	limit = (double)(config.max_load * sysconf(_SC_NPROCESSORS_ONLN)) / 100;
	if (load > limit)
		warnx("preflight: the load average is %.2f, above %.2f; "
		      "wait, or raise --max-load",
		    load, limit);
	buf_free(&text);
	return load <= limit;
}

static bool
disk_is_calm(char *line)
{
	char *word[DISKSTATS_IN_FLIGHT + 1], *rest;
	long long queue;
	size_t i;

	for (i = 0; i < nitems(word); i++, line = NULL)
		if ((word[i] = strtok_r(line, " ", &rest)) == NULL)
			return true;
	queue = strtoll(word[DISKSTATS_IN_FLIGHT], NULL, 10);
	if (queue > config.max_disk_queue)
		warnx(
		    "preflight: disk %s has %lld requests queued, above %lld; "
		    "wait, or raise --max-disk-queue",
		    word[DISKSTATS_NAME], queue, config.max_disk_queue);
	return queue <= config.max_disk_queue;
}

/* Some sandboxes show no disks, and then none is busy. */
static bool
disks_are_calm(void)
{
	struct buf text = { 0 };
	bool calm = true;
	char *rest;

	if (read_file("/proc/diskstats", 16 * MIB, &text) == 0)
		for (rest = text.data; rest != NULL;)
			calm &= disk_is_calm(strsep(&rest, "\n"));
	buf_free(&text);
	return calm;
}

/* Every complaint is made, not only the first. */
int
host_preflight(void)
{
	bool fit = memory_is_free();

	fit &= load_is_low();
	fit &= disks_are_calm();
	return fit ? 0 : EXIT_MACHINE;
}

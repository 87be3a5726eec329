/* How many workers the host can bear, and whether now is a good time. */

#include <sys/file.h>
#include <sys/param.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "proc/host.h"
#include "host.h"

#define DISKSTATS_NAME 2
#define DISKSTATS_IN_FLIGHT 11

/* All at their caps: each worker's prover and judge, and their one engine. */
static long long
workers_at_worst(const struct config *c, long long cores)
{
	long long fit;

	fit = host_memory_free() - c->memory_floor - c->limits.engine_memory;
	fit = MAX(1, fit / (2 * c->limits.memory));
	if (fit < cores && !c->print_pin &&
	    (c->verbose || isatty(STDERR_FILENO)))
		warnx("preflight: memory allows workers on %lld of %lld cores; "
		      "a smaller -m allows more, and -j overrides it",
		    fit, cores);
	return MIN(fit, cores);
}

/* Few jobs come near their caps, and floor.c sees to those that do. */
static long long
default_workers(const struct config *c)
{
	long long workers = MIN(host_cores(), WORKERS_MAX);

	if (c->preflight)
		workers = workers_at_worst(c, workers);
	return rlimits_workers(c, workers);
}

/*
 * Under a cap that the host could never grant, the kernel would kill a greedy
 * candidate first, and that is not scored.  What is free just now is left out
 * of it, so that the cap is the same in every run.
 */
static void
fit_memory(struct config *c)
{
	long long size = host_memory_size();
	long long most = MAX(size - c->memory_floor, size / 2);

	if (c->limits.memory <= most || most == 0)
		return;
	if (!c->print_pin)
		warnx(
		    "-m %lld: using %lld, since this host has %lld MiB in all",
		    c->limits.memory, most, size);
	c->limits.memory = most;
}

/* Choose the number of workers, and lower the caps that cannot be granted. */
void
host_fit(struct config *c)
{
	fit_memory(c);
	if (c->workers == 0)
		c->workers = default_workers(c);
	rlimits_fit(c);
}

/* The descriptor stays open, here and in the spawner, until both have gone. */
int
host_lock(const char *path)
{
	int fd, flags = O_RDONLY | O_NONBLOCK | O_CLOEXEC;

	/* O_CREAT is refused for another user's file in a sticky folder. */
	if ((fd = open(path, flags)) == -1 && errno == ENOENT)
		fd = open(path, flags | O_CREAT, 0666);
	if (fd == -1) {
		warn("--lock %s", path);
		return EXIT_USAGE;
	}
	if (flock(fd, LOCK_EX | LOCK_NB) == 0)
		return 0;
	if (errno == EWOULDBLOCK) {
		warnx("%s: waiting for the lock", path);
		if (flock(fd, LOCK_EX) == 0)
			return 0;
	}
	warn("lock %s", path);
	return EXIT_MACHINE;
}

static bool
memory_is_free(const struct config *c)
{
	long long have = host_memory_free();
	long long wanted = c->memory_floor + 2 * c->limits.memory;

	if (have >= wanted)
		return true;
	warnx("preflight: %lld MiB of memory is available, and one worker with "
	      "the floor needs %lld; wait, or lower -m or --memory-floor",
	    have, wanted);
	return false;
}

/* The load average is the whole host's, whatever part of it we may use. */
static bool
load_is_low(const struct config *c)
{
	struct buf text = { 0 };
	double load, limit;

	if (read_file("/proc/loadavg", KIB, &text) == -1) {
		warn("preflight: /proc/loadavg");
		buf_free(&text);
		return false;
	}
	load = strtod(text.data, NULL);
	limit = (double)(c->max_load * sysconf(_SC_NPROCESSORS_ONLN)) / 100;
	if (load > limit)
		warnx("preflight: the load average is %.2f, above %.2f; "
		      "wait, or raise --max-load",
		    load, limit);
	buf_free(&text);
	return load <= limit;
}

static bool
disk_is_calm(const struct config *c, char *line)
{
	char *word[DISKSTATS_IN_FLIGHT + 1], *rest;
	long long queue;
	size_t i;

	for (i = 0; i < nitems(word); i++, line = NULL)
		if ((word[i] = strtok_r(line, " ", &rest)) == NULL)
			return true;
	queue = strtoll(word[DISKSTATS_IN_FLIGHT], NULL, 10);
	if (queue > c->max_disk_queue)
		warnx(
		    "preflight: disk %s has %lld requests queued, above %lld; "
		    "wait, or raise --max-disk-queue",
		    word[DISKSTATS_NAME], queue, c->max_disk_queue);
	return queue <= c->max_disk_queue;
}

/* Some sandboxes show no disks, and then none is busy. */
static bool
disks_are_calm(const struct config *c)
{
	struct buf text = { 0 };
	bool calm = true;
	char *rest;

	if (read_file("/proc/diskstats", 16 * MIB, &text) == 0)
		for (rest = text.data; rest != NULL;)
			calm &= disk_is_calm(c, strsep(&rest, "\n"));
	buf_free(&text);
	return calm;
}

/* Every complaint is made, not only the first. */
int
host_preflight(const struct config *c)
{
	bool fit = memory_is_free(c);

	fit &= load_is_low(c);
	fit &= disks_are_calm(c);
	return fit ? 0 : EXIT_MACHINE;
}

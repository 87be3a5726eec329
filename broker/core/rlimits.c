/*
 * Resource limits, which all that we start inherit.  A prover that met one
 * would seem to have crashed by itself.  So each is raised as far as its hard
 * limit allows, and a job's caps are lowered to fit within it.  If even the
 * least of them do not fit, nothing is judged.
 */

#include <sys/param.h>
#include <sys/resource.h>

#include <bsd/stdlib.h>
#include <dirent.h>
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "proc/host.h"
#include "host.h"

#define FILES_MAX 65536
#define STACK_MIB 8
#define THREAD_MIB 1088 /* Lean reserves this for each thread */
#define CORE_MIB 3072	/* Lean's own libraries, mapped, and an engine's heap */
#define PROJECT_MIB 8192 /* the same with Mathlib */
#define ENGINE_MIB 1024	 /* that heap alone */
#define THREADS_MIN 8	 /* an ordinary proof takes six */
#define THREADS_AMPLE 16 /* workers are given up to keep this many */
#define MEMORY_MIN 1024
#define MEMORY_STEP 64
#define JUDGE_THREADS 8
#define START_SECONDS 30

struct need {
	int resource;
	char flag; /* of ulimit(1) */
	const char *what;
	rlim_t unit;	/* as that counts */
	long long base; /* in those units */
	long long per_worker;
	rlim_t most; /* to set it to */
	const char *lower;
};

enum {
	NEEDS = 8
};

/* The threads that count against the same limit on processes as ours will. */
static long long
threads_of_user(void)
{
	long long count = 0, user = getuid() != 0 ? getuid() : NOBODY;
	const struct dirent *d;
	char path[64];
	long long pid;
	DIR *proc;

	if ((proc = opendir("/proc")) == NULL)
		return 0;
	while ((d = readdir(proc)) != NULL) {
		pid = strtonum(d->d_name, 1, INT_MAX, NULL);
		snprintf(path, sizeof(path), "/proc/%lld/status", pid);
		if (pid != 0 && host_field(path, "\nUid:") == user)
			count += MAX(0, host_field(path, "\nThreads:"));
	}
	closedir(proc);
	return count;
}

/* Counting them is slow, and none can be more than the host has. */
static long long
threads_in_use(long long wanted)
{
	static long long counted = -1;
	long long all = host_field("/proc/loadavg", "/");
	struct rlimit limit;

	if (all != -1 && getrlimit(RLIMIT_NPROC, &limit) == 0 &&
	    limit.rlim_max >= (rlim_t)(all + wanted))
		return 0;
	if (counted == -1)
		counted = threads_of_user();
	return counted;
}

/*
 * A fresh prover may spend one budget of CPU time on the header and two on the
 * proof.  An older one that the limit kills is replaced at no cost to its job.
 * Two of a fork's threads have small stacks, and its allocator reserves as much
 * as one more.
 */
static void
list_needs(const struct config *c, struct need list[NEEDS], long long workers,
    long long threads)
{
	long long data_mib = (threads - 1) * THREAD_MIB + c->limits.memory;
	long long mapped_mib = c->project != NULL ? PROJECT_MIB : CORE_MIB;
	long long own = 16 + 8 * c->engines;
	long long sockets = c->listen != NULL ? c->clients + CALLERS_MAX : 0;
	long long each = 1 + threads + JUDGE_THREADS;
	/* clang-format off */
	const struct need needs[NEEDS] = {
		{ RLIMIT_CPU, 't', "seconds of CPU time", 1,
		    3 * c->limits.time + START_SECONDS, 0, RLIM_INFINITY, "-t" },
		{ RLIMIT_AS, 'v', "KiB of address space", KIB,
		    (data_mib + mapped_mib) * 1024, 0, RLIM_INFINITY,
		    "-m or --threads" },
		{ RLIMIT_DATA, 'd', "KiB of data", KIB,
		    (data_mib + ENGINE_MIB) * 1024, 0, RLIM_INFINITY,
		    "-m or --threads" },
		{ RLIMIT_STACK, 's', "KiB of stack", KIB,
		    STACK_MIB * 1024LL, 0, STACK_MIB * MIB, NULL },
		{ RLIMIT_FSIZE, 'f', "KiB of file size", KIB,
		    c->file_size * 1024, 0, RLIM_INFINITY, "--file-size" },
		{ RLIMIT_NOFILE, 'n', "open files", 1,
		    32 + 8 * c->engines + sockets, 8, FILES_MAX,
		    c->listen != NULL ? "-j or --clients" : "-j" },
		{ RLIMIT_NPROC, 'u', "processes and threads", 1,
		    own + threads_in_use(own + each * workers), each,
		    RLIM_INFINITY, "-j or --threads" },
		{ RLIMIT_SIGPENDING, 'i', "pending signals", 1,
		    16, 4, RLIM_INFINITY, "-j" },
	};
	/* clang-format on */

	memcpy(list, needs, sizeof(needs));
}

static bool
suffices(const struct need *n, const struct rlimit *limit, long long workers)
{
	return limit->rlim_max / n->unit >=
	    (rlim_t)(n->base + n->per_worker * workers);
}

/* As many of these workers as the hard limits allow, and one at least. */
long long
rlimits_workers(const struct config *c, long long workers)
{
	struct need *n, needs[NEEDS];
	struct rlimit limit;

	list_needs(c, needs, workers, MIN(c->limits.threads, THREADS_AMPLE));
	for (n = needs; n < needs + NEEDS; n++)
		if (n->per_worker > 0 && getrlimit(n->resource, &limit) == 0)
			while (workers > 1 && !suffices(n, &limit, workers))
				workers--;
	return workers;
}

/* The flag of a hard limit that is too low for the caps, or 0. */
static char
too_low(const struct config *c)
{
	struct need *n, needs[NEEDS];
	struct rlimit limit;

	list_needs(c, needs, c->workers, c->limits.threads);
	for (n = needs; n < needs + NEEDS; n++)
		if (getrlimit(n->resource, &limit) == 0 &&
		    !suffices(n, &limit, c->workers))
			return n->flag;
	return 0;
}

/* Threads go first, since hardly any proof uses them. */
void
rlimits_fit(struct config *c)
{
	char flag = too_low(c);

	while (c->limits.threads > THREADS_MIN && too_low(c)) {
		c->limits.threads--;
		c->fewer_threads = true;
	}
	while (c->limits.memory > MEMORY_MIN && too_low(c))
		c->limits.memory =
		    MAX(MEMORY_MIN, c->limits.memory - MEMORY_STEP);
	if (flag != 0 && !too_low(c) && !c->print_pin)
		warnx("using --threads %lld and -m %lld, to fit ulimit -%c",
		    c->limits.threads, c->limits.memory, flag);
}

static bool
claim(const struct config *c, const struct need *n)
{
	struct rlimit limit;

	if (getrlimit(n->resource, &limit) == -1) {
		warn("read ulimit -%c", n->flag);
		return false;
	}
	limit.rlim_cur = MIN(limit.rlim_max, n->most);
	if (setrlimit(n->resource, &limit) == -1) {
		warn("raise ulimit -%c", n->flag);
		return false;
	}
	if (suffices(n, &limit, c->workers))
		return true;
	warnx("ulimit -%c allows %llu %s, and judging may need %lld; "
	      "raise the hard limit%s%s",
	    n->flag, (unsigned long long)(limit.rlim_max / n->unit), n->what,
	    n->base + n->per_worker * c->workers,
	    n->lower != NULL ? " or lower " : "",
	    n->lower != NULL ? n->lower : "");
	return false;
}

/* 0, or a status to exit with.  Every limit that is too low is named. */
int
rlimits_claim(const struct config *c)
{
	struct need *n, needs[NEEDS];
	bool enough = true;

	list_needs(c, needs, c->workers, c->limits.threads);
	for (n = needs; n < needs + NEEDS; n++)
		enough &= claim(c, n);
	return enough ? 0 : EXIT_MACHINE;
}

/* Using up what the watchdog counts. */

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "probe.h"
#include "proofgate.h"

#define PAGE 4096

/* Most loads go on to the action that follows them, if there is one. */
static int
then(char *a[])
{
	return a[0] == NULL ? 0 : perform(a);
}

static volatile char *
map(size_t size, int protection, int flags, int fd)
{
	void *p = mmap(NULL, size, protection, flags, fd, 0);

	if (p == MAP_FAILED)
		err(EXIT_BROKEN, "mmap");
	return p;
}

static int
fill(char *a[], int sharing)
{
	size_t i, size = number(a[0]) * MIB;
	volatile char *p;

	p = map(size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1);
	for (i = 0; i < size; i += PAGE)
		p[i] = 1;
	return then(a + 1);
}

static int
fill_private(char *a[])
{
	return fill(a, MAP_PRIVATE);
}

static int
fill_shared(char *a[])
{
	return fill(a, MAP_SHARED);
}

/* Reading untouched memory, sparsely, takes page tables and nothing else. */
static int
fill_tables(char *a[])
{
	size_t i, size = number(a[0]) * MIB / PAGE * 2 * MIB;
	volatile char *p;

	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	p = map(size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1);
	for (i = 0; i < size; i += 2 * MIB)
		(void)p[i];
	return then(a + 1);
}

/* As Lean does a library. */
static int
map_file(char *a[])
{
	volatile char *p;
	struct stat st;
	off_t i;
	int fd;

	if ((fd = open(a[0], O_RDONLY)) == -1 || fstat(fd, &st) == -1)
		err(EXIT_BROKEN, "%s", a[0]);
	p = map((size_t)st.st_size, PROT_READ, MAP_PRIVATE, fd);
	for (i = 0; i < st.st_size; i += PAGE)
		(void)p[i];
	return then(a + 1);
}

/* Use this many milliseconds of CPU. */
static int
spin(char *a[])
{
	clock_t end = clock() + (clock_t)number(a[0]) * (CLOCKS_PER_SEC / 1000);

	while (clock() < end)
		continue;
	return then(a + 1);
}

/* Hand back every turn on a CPU, for ever. */
static int
yield(char *a[])
{
	(void)a;
	while (sched_yield() == 0)
		continue;
	return -1;
}

static void *
idle(void *unused)
{
	(void)unused;
	linger();
}

/* Prints a dot for each that has started. */
static int
start_threads(char *a[])
{
	pthread_t thread;
	int n;

	for (n = number(a[0]); n > 0; n--)
		if ((errno = pthread_create(&thread, NULL, idle, NULL)) != 0 ||
		    write(STDOUT_FILENO, ".", 1) != 1)
			return -1;
	return then(a + 1);
}

/* Each child goes on to the action that follows; the parent lingers. */
static int
start_children(char *a[])
{
	pid_t pid;
	int n;

	for (n = number(a[0]); n > 0; n--)
		if ((pid = fork()) == -1)
			return -1;
		else if (pid == 0) {
			close(STDOUT_FILENO);
			_exit(then(a + 1) == -1);
		}
	linger();
}

static void *
carry_on(void *a)
{
	_exit(then(a) == -1);
}

/* /proc shows no memory for a process whose main thread has exited. */
static int
behead(char *a[])
{
	pthread_t thread;

	if ((errno = pthread_create(&thread, NULL, carry_on, a)) != 0)
		return -1;
	pthread_exit(NULL);
}

/* /proc gives no exact figures for a process that is not dumpable. */
static int
hide(char *a[])
{
	return prctl(PR_SET_DUMPABLE, 0) == -1 ? -1 : then(a);
}

static int
say(char *a[])
{
	return dprintf(STDOUT_FILENO, "%s\n", a[0]) < 0 ? -1 : then(a + 1);
}

static int
wait_for_ever(char *a[])
{
	(void)a;
	linger();
}

const struct action loads[] = {
	{ "fill", 1, fill_private },
	{ "fill-shared", 1, fill_shared },
	{ "fill-tables", 1, fill_tables },
	{ "map", 1, map_file },
	{ "spin", 1, spin },
	{ "yield", 0, yield },
	{ "threads", 1, start_threads },
	{ "children", 1, start_children },
	{ "behead", 1, behead },
	{ "hide", 1, hide },
	{ "say", 1, say },
	{ "linger", 0, wait_for_ever },
	{ NULL, 0, NULL },
};

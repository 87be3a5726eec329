/* The one place where broker sleeps, and where signals reach it. */

#include <sys/signalfd.h>

#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "broker.h"
#include "io.h"
#include "proofgate.h"

#define NEVER INT64_MAX
#define NS_PER_S 1000000000
#define CROWD 64
#define GATHER_NS 8000 /* between turns, for each descriptor */

static struct watch {
	const int *fd;
	handler_fn *handler;
	void *arg;
} * watches;

static const int fatal_signals[] = { SIGTERM, SIGINT, SIGHUP };
static struct pollfd *polls;
static size_t count;
static int64_t wake_at = NEVER;
static sigset_t blocked;
static int signals = -1, caught;

/* Under nohup(1), a hangup stays ignored. */
int
loop_init(void)
{
	size_t max =
	    (size_t)(16 + 2 * config.workers + 8 * (config.engines + 1));
	struct sigaction was;
	size_t i;

	sigemptyset(&blocked);
	for (i = 0; i < nitems(fatal_signals); i++)
		if (sigaction(fatal_signals[i], NULL, &was) == 0 &&
		    was.sa_handler != SIG_IGN)
			sigaddset(&blocked, fatal_signals[i]);
	if ((watches = calloc(max, sizeof(*watches))) == NULL ||
	    (polls = calloc(max, sizeof(*polls))) == NULL ||
	    sigprocmask(SIG_BLOCK, &blocked, NULL) == -1 ||
	    (signals = signalfd(-1, &blocked, SFD_CLOEXEC)) == -1) {
		warn("set up the main loop");
		return -1;
	}
	return 0;
}

/*
 * For the next wait only.  The handler, if any, is not called should an
 * earlier one have closed the descriptor and set "*fd" to -1.
 */
void
loop_watch(const int *fd, short events, handler_fn *handler, void *arg)
{
	if (*fd == -1)
		return;
	polls[count] = (struct pollfd){ .fd = *fd, .events = events };
	watches[count++] = (struct watch){ fd, handler, arg };
}

/* The next wait ends by this time. */
void
loop_wake(int64_t when)
{
	if (when < wake_at)
		wake_at = when;
}

/* Has it run out?  If not, the next wait ends when it must be read again. */
bool
loop_expired(struct countdown *c)
{
	int ms = countdown_next(c);

	if (ms > 0)
		loop_wake(now_ms() + ms);
	return ms == 0;
}

/* The signal is left pending, for loop_raise(). */
static void
on_signal(void *unused)
{
	sigset_t pending;
	size_t i;

	(void)unused;
	if (sigpending(&pending) == -1)
		sigfillset(&pending);
	for (i = 0; i < nitems(fatal_signals) && caught == 0; i++)
		if (sigismember(&pending, fatal_signals[i]) == 1)
			caught = fatal_signals[i];
	run.stopping = true;
}

static int
timeout(void)
{
	int64_t left;

	if (wake_at == NEVER)
		return -1;
	left = wake_at - now_ms();
	return left < 0 ? 0 : left > INT_MAX ? INT_MAX : (int)left;
}

/* Start on a new list of things to wait for. */
void
loop_forget(void)
{
	count = 0;
	wake_at = NEVER;
}

/*
 * A turn of the loop costs in proportion to the descriptors, however few are
 * ready.  With hundreds, turns are spaced out so that each serves several.
 */
static void
gather(void)
{
	static struct timespec next;

	if (count < CROWD)
		return;
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
	clock_gettime(CLOCK_MONOTONIC, &next);
	next.tv_nsec += (long)count * GATHER_NS;
	next.tv_sec += next.tv_nsec / NS_PER_S;
	next.tv_nsec %= NS_PER_S;
}

void
loop_wait(void)
{
	size_t i;

	if (caught == 0)
		loop_watch(&signals, POLLIN, on_signal, NULL);
	gather();
	if (poll(polls, count, timeout()) == -1 && errno != EINTR)
		stop(EXIT_MACHINE, "poll: %s", strerror(errno));
	for (i = 0; i < count; i++)
		if (polls[i].revents != 0 && *watches[i].fd == polls[i].fd &&
		    watches[i].handler != NULL)
			watches[i].handler(watches[i].arg);
	loop_forget();
}

/* Ask about one descriptor, outside the loop.  An error counts as ready. */
bool
loop_ready(int fd, short events, int patience_ms)
{
	struct pollfd p = { .fd = fd, .events = events };

	return poll_awake(&p, 1, patience_ms) == 1;
}

/* The signal that is ending the run, or 0. */
int
loop_signal(void)
{
	return caught;
}

/* Die of that signal, so that a shell or make(1) above us stops too. */
void
loop_raise(void)
{
	if (caught != 0)
		sigprocmask(SIG_UNBLOCK, &blocked, NULL);
}

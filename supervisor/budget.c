/*
 * Budgets for single processes, as asked for in watch.h.
 *
 * A process can gain memory only by running, so a timer on its own CPU clock
 * wakes us when it could first have reached either cap, and one that is idle
 * costs next to nothing.
 */

#include <sys/param.h>
#include <sys/syscall.h>

#include <bsd/stdlib.h>
#include <bsd/sys/tree.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/io.h"
#include "proc/msg.h"
#include "proc/watch.h"
#include "memory.h"
#include "proc.h"
#include "watchdog.h"

#define NS_PER_S 1000000000
#define PATROL_MS 250
#define IDLE_NS 100000000 /* of CPU time, free between two requests */
#define AMOUNT_MAX ((uint64_t)1 << 42) /* no sum of two overflows */

struct watched {
	RB_ENTRY(watched) link;
	pid_t pid;
	int pidfd;
	int channel;
	int statm;
	clockid_t clock;
	timer_t timer;
	bool timed;
	bool dying; /* killed, and nothing but its pidfd is left open */

	int64_t memory_cap; /* these are NEVER when they do not apply */
	int64_t thread_cap;
	int64_t cpu_end; /* in nanoseconds on its clock, as are the next four */
	int64_t alarm;
	int64_t cpu_start;
	int64_t cpu_stop;
	int64_t cpu_now;
	struct wall wall;

	int64_t first_kib; /* growth is counted from this */
	int64_t free_kib;  /* private memory that no cap counts */
	struct gauge gauge;
};

static int
by_pid(const struct watched *a, const struct watched *b)
{
	return a->pid - b->pid;
}

static RB_HEAD(roll, watched) roll = RB_INITIALIZER(&roll);
RB_GENERATE_PRIVATE(roll, watched, link, by_pid)

static int64_t next_patrol; /* no wall.due is earlier */

static struct watched *
find(pid_t pid)
{
	struct watched key = { .pid = pid };

	return RB_FIND(roll, &roll, &key);
}

static int
read_clock(struct watched *w)
{
	struct timespec t;

	if (clock_gettime(w->clock, &t) == -1)
		return -1;
	w->cpu_now = (int64_t)t.tv_sec * NS_PER_S + t.tv_nsec;
	return 0;
}

static int
report(const struct watched *w, enum watch_event event, int64_t kib)
{
	struct watch_report r = { .event = event,
		.cpu_ms = (uint64_t)(w->cpu_now - w->cpu_start) / NS_PER_MS,
		.grown_kib = kib > w->first_kib ? kib - w->first_kib : 0 };

	return msg_send(w->channel, &r, sizeof(r), NULL);
}

static void
disconnect(struct watched *w)
{
	if (w->timed)
		timer_delete(w->timer);
	events_close(w->channel);
	if (w->statm != -1)
		close(w->statm);
}

static void
release(struct watched *w)
{
	events_close(w->pidfd);
	free(w);
}

/* Until it has ended it has its memory, which the census must not count. */
static void
bury(struct watched *w)
{
	if (!proc_ended(w->pidfd))
		return;
	RB_REMOVE(roll, &roll, w);
	release(w);
}

/* Say why, and then kill it, so that the reason is there before the death. */
static void
finish(struct watched *w, enum watch_event why)
{
	if (w->dying) {
		bury(w);
		return;
	}
	if (why == WATCH_BLIND && proc_ended(w->pidfd))
		why = WATCH_GONE;
	read_clock(w);
	report(w, why, memory_anonymous(w->statm));
	syscall(SYS_pidfd_send_signal, w->pidfd, SIGKILL, NULL, 0);
	disconnect(w);
	w->dying = true;
	w->thread_cap = 0;
	w->wall.due = NEVER;
	bury(w);
}

static int
set_alarm(struct watched *w, int64_t when)
{
	struct itimerspec t = { 0 };

	w->alarm = MIN(when, w->cpu_end);
	t.it_value.tv_sec = w->alarm / NS_PER_S;
	t.it_value.tv_nsec = w->alarm % NS_PER_S;
	return timer_settime(w->timer, TIMER_ABSTIME, &t, NULL);
}

static int64_t
exact_alone(void *reading)
{
	return memory_exact(reading, true);
}

/* The cap that it has broken; or WATCH_USAGE, with the next alarm set. */
static enum watch_event
examine(struct watched *w)
{
	struct reading r;
	enum sight sight;
	int64_t room = 0;

	if (read_clock(w) == -1)
		return WATCH_BLIND;
	if (w->cpu_now >= w->cpu_end)
		return WATCH_CPU;
	sight = memory_read(w->pid, &r);
	if (gauge_blind(&w->gauge, sight == SIGHT_MISSED))
		return WATCH_BLIND;
	if (r.threads > w->thread_cap)
		return WATCH_THREADS;
	if (sight == SIGHT_SEEN)
		room = w->memory_cap -
		    gauge_used(
			&w->gauge, r.bound, w->memory_cap, exact_alone, &r);
	if (room < 0)
		return WATCH_MEMORY;
	if (set_alarm(w, w->cpu_now + gauge_pace(room) * NS_PER_MS) == -1)
		return WATCH_BLIND;
	return WATCH_USAGE;
}

static int64_t
amount(uint64_t asked)
{
	return (int64_t)MIN(asked, AMOUNT_MAX);
}

/* From one job to the next, the alarm that is set will nearly always do. */
static enum watch_event
start(struct watched *w, const struct watch_request *r)
{
	int64_t memory_cap = w->free_kib + amount(r->memory_kib);
	bool same = w->memory_cap == memory_cap && w->thread_cap == r->threads;

	if (read_clock(w) == -1)
		return WATCH_BLIND;
	w->memory_cap = memory_cap;
	w->thread_cap = r->threads;
	/* If we were held up, it has been at work since before we heard. */
	w->cpu_start = MIN(w->cpu_now, w->cpu_stop + IDLE_NS);
	w->cpu_end = w->cpu_start + amount(r->cpu_ms) * NS_PER_MS;
	wall_start(&w->wall, amount(r->wall_ms), w->cpu_now);
	next_patrol = MIN(next_patrol, w->wall.due);
	return same && w->alarm <= w->cpu_end ? WATCH_USAGE : examine(w);
}

static enum watch_event
stop(struct watched *w)
{
	enum watch_event event;
	int64_t kib = memory_anonymous(w->statm);

	w->cpu_end = w->wall.due = NEVER;
	if ((kib == 0 || kib > w->memory_cap) &&
	    (event = examine(w)) != WATCH_USAGE)
		return event;
	if (read_clock(w) == -1 || report(w, WATCH_USAGE, kib) == -1)
		return WATCH_BLIND;
	w->cpu_stop = w->cpu_now;
	return WATCH_USAGE;
}

/* What it took to get ready, its imports perhaps, is no request's doing. */
static enum watch_event
ready(struct watched *w)
{
	struct reading r;

	w->first_kib = memory_anonymous(w->statm);
	if (memory_read(w->pid, &r) == SIGHT_SEEN)
		w->free_kib = memory_exact(&r, true);
	return stop(w);
}

void
budget_request(pid_t pid)
{
	enum watch_event event = WATCH_GONE; /* closed, or a bad request */
	struct watch_request r;
	struct watched *w;
	ssize_t n;

	if ((w = find(pid)) == NULL || w->dying)
		return;
	if ((n = msg_recv(w->channel, &r, sizeof(r), NULL)) == -1 &&
	    errno == EAGAIN)
		return;
	if (n == sizeof(r) && r.op == WATCH_START)
		event = start(w, &r);
	else if (n == sizeof(r) && r.op == WATCH_STOP)
		event = stop(w);
	else if (n == sizeof(r) && r.op == WATCH_READY)
		event = ready(w);
	if (event != WATCH_USAGE)
		finish(w, event);
}

void
budget_alarm(pid_t pid)
{
	enum watch_event event;
	struct watched *w;

	if ((w = find(pid)) != NULL && !w->dying &&
	    (event = examine(w)) != WATCH_USAGE)
		finish(w, event);
}

void
budget_ended(pid_t pid)
{
	struct watched *w;

	if ((w = find(pid)) != NULL && proc_ended(w->pidfd))
		finish(w, WATCH_GONE);
}

/*
 * The kernel looks at CPU timers only when its tick finds the process running,
 * and a process can arrange never to be.
 */
static enum watch_event
patrol(struct watched *w)
{
	if (read_clock(w) == -1)
		return WATCH_BLIND;
	if (wall_spent(&w->wall, w->pid, w->cpu_now))
		return WATCH_WALL;
	return w->cpu_now < w->alarm ? WATCH_USAGE : examine(w);
}

/* Do what is due by the wall clock, and say when to come again. */
int64_t
budget_patrol(int64_t now)
{
	struct watched *w, *next;
	enum watch_event event;

	if (now < next_patrol)
		return next_patrol;
	/* At no fixed time, or a process could sleep between the looks. */
	next_patrol = now + PATROL_MS - arc4random_uniform(PATROL_MS / 4);
	RB_FOREACH_SAFE(w, roll, &roll, next)
		if (w->dying)
			bury(w);
		else if ((event = patrol(w)) != WATCH_USAGE)
			finish(w, event);
		else if (w->wall.due < next_patrol)
			next_patrol = w->wall.due;
	return next_patrol;
}

bool
budget_covers(pid_t pid)
{
	return find(pid) != NULL;
}

/* May it have this many threads?  If not, it has been killed for asking. */
bool
budget_admits(pid_t pid, int64_t threads)
{
	struct watched *w = find(pid);

	if (w == NULL || threads <= w->thread_cap)
		return true;
	finish(w, WATCH_THREADS);
	return false;
}

static int
connect_to(struct watched *w)
{
	struct sigevent alarm = { .sigev_notify = SIGEV_SIGNAL,
		.sigev_signo = SIGBUDGET,
		.sigev_value.sival_int = w->pid };

	if ((w->statm = proc_open(w->pid, "statm", O_RDONLY)) == -1 ||
	    clock_getcpuclockid(w->pid, &w->clock) != 0 ||
	    read_clock(w) == -1 ||
	    timer_create(w->clock, &alarm, &w->timer) == -1)
		return -1;
	w->timed = true;
	w->cpu_start = w->cpu_stop = w->cpu_now;
	w->first_kib = memory_anonymous(w->statm);
	if (events_add(w->channel, SOURCE_CHANNEL, w->pid) == -1 ||
	    events_add(w->pidfd, SOURCE_PIDFD, w->pid) == -1)
		return -1;
	return proc_ended(w->pidfd) ? -1 : 0;
}

/* A process that is not ours, or is watched already, is refused unharmed. */
static void
enlist(const struct jail *j, struct watched *w)
{
	w->statm = -1;
	w->memory_cap = w->thread_cap = NEVER;
	w->cpu_end = w->wall.due = w->alarm = NEVER;
	w->pid = proc_of_pidfd(w->pidfd);
	budget_ended(w->pid); /* one that had this pid before */
	if (set_nonblock(w->channel) == -1 ||
	    !proc_descends(w->pid, j->keeper) ||
	    RB_INSERT(roll, &roll, w) != NULL) {
		report(w, proc_ended(w->pidfd) ? WATCH_GONE : WATCH_BLIND, 0);
		disconnect(w);
		release(w);
	} else if (connect_to(w) == -1)
		finish(w, WATCH_BLIND);
}

/* Take one greeting, if there is one; else return -1. */
int
budget_hello(const struct jail *j)
{
	char text[sizeof(WATCH_HELLO)] = "";
	struct watched *w;
	struct fds fds;
	ssize_t n;

	n = msg_recv(j->watch_fd, text, sizeof(text), &fds);
	if (n > 0 && fds.count == 2 &&
	    memcmp(text, WATCH_HELLO, sizeof(text)) == 0 &&
	    (w = calloc(1, sizeof(*w))) != NULL) {
		w->pidfd = fds.fd[0];
		w->channel = fds.fd[1];
		enlist(j, w);
	} else
		fds_close(&fds);
	return n > 0 ? 0 : -1;
}

/*
 * Import sets: which have engines, and for how long.
 *
 *	COLD -> STARTING -> LOADING -> READY -> COLD
 *	            ^---------'  '---> SUSPECT -> BAD -> COLD
 *
 * A suspect is condemned once another set has been seen to load.  If none is
 * about to, the probe tries the empty one.
 */

#include <sys/param.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "broker.h"
#include "io.h"
#include "proofgate.h"

#define UNUSED_MAX 64 /* sets remembered that have no engine and no task */

struct imports_list live_imports = TAILQ_HEAD_INITIALIZER(live_imports);

static struct imports_list sets = TAILQ_HEAD_INITIALIZER(sets);
static struct imports probe = { .queue = TAILQ_HEAD_INITIALIZER(probe.queue) };
static long long places; /* taken, not counting the probe's */

static bool
is_live(const struct imports *s)
{
	return s->state >= IMPORTS_STARTING && s->state <= IMPORTS_READY;
}

static bool
is_unused(const struct imports *s)
{
	return s->running == 0 && TAILQ_EMPTY(&s->queue);
}

static void
enter(struct imports *s, enum imports_state state)
{
	if (state != IMPORTS_READY)
		engines_stop(s);
	if (is_live(s)) {
		TAILQ_REMOVE(&live_imports, s, live);
		places -= s != &probe;
	}
	s->state = state;
	s->since = now_ms();
	if (is_live(s)) {
		TAILQ_INSERT_TAIL(&live_imports, s, live);
		places += s != &probe;
	}
	loop_wake(0);
}

/* For messages; good until the next call. */
const char *
imports_name(const struct imports *s)
{
	static char name[120];
	size_t i, len;

	snprintf(name, sizeof(name), "%s",
	    s->text.len > 0 ? s->text.data : "no imports");
	for (i = 0, len = strlen(name); i < len; i++)
		if (name[i] == '\n')
			name[i] = i + 1 < len ? ' ' : '\0';
	return name;
}

/* The set that a plan asks for, new if need be; NULL if memory is short. */
struct imports *
imports_find(const struct plan *p)
{
	struct buf text = { 0 };
	struct imports *s = NULL;

	if (json_string(&p->imports, &text) == 0) {
		TAILQ_FOREACH_REVERSE(s, &sets, imports_list, all)
			if (s->module == p->module && s->text.len == text.len &&
			    memcmp(s->text.data, text.data, text.len) == 0)
				break;
		if (s == NULL && (s = calloc(1, sizeof(*s))) != NULL) {
			s->text = text;
			s->module = p->module;
			TAILQ_INIT(&s->queue);
			TAILQ_INSERT_TAIL(&sets, s, all);
			return s;
		}
	}
	buf_free(&text);
	return s;
}

void
imports_touch(struct imports *s)
{
	s->used_at = now_ms();
	TAILQ_REMOVE(&sets, s, all);
	TAILQ_INSERT_TAIL(&sets, s, all);
}

void
imports_ready(struct imports *s)
{
	say_verbose("%s: loaded in %.1f s", imports_name(s),
	    (double)(now_ms() - s->since) / 1000);
	blame_loaded();
	s->has_loaded = true;
	s->evidence = 0;
	s->turn_ends = run.lines;
	enter(s, s == &probe ? IMPORTS_COLD : IMPORTS_READY);
}

/* Its engines were up, and are no good now.  Workers report their own jobs. */
void
imports_lost(struct imports *s, const char *why)
{
	if (!is_unused(s))
		fault_strike(s->since, why);
	s->failures++;
	enter(s, IMPORTS_COLD);
}

void
imports_failed(struct imports *s, enum failure failure, const char *why)
{
	buf_reset(&s->why);
	buf_puts(&s->why, why);
	s->failure = failure;
	s->failures++;
	if (!blame_hopeless(s))
		enter(s, IMPORTS_STARTING);
	else if (s != &probe)
		enter(s, IMPORTS_SUSPECT);
	else {
		blame_toolchain(s);
		enter(s, IMPORTS_COLD);
	}
}

static bool
is_due(int64_t when)
{
	if (now_ms() >= when)
		return true;
	loop_wake(when);
	return false;
}

/* The first restart is at once. */
static void
step_starting(struct imports *s)
{
	int64_t when = s->since + fault_pace(s->failures - 1);

	if (s->text.len > IMPORTS_MAX)
		imports_failed(
		    s, FAILED_IMPORT, "the list of imports is too long");
	else if (is_due(when) && pin_holds(when)) {
		enter(s, IMPORTS_LOADING);
		countdown_start(&s->import_time, config.import_time * 1000);
		engines_start(s);
	}
}

static void
step_loading(struct imports *s)
{
	char why[96];

	if (!loop_expired(&s->import_time))
		return;
	snprintf(why, sizeof(why),
	    "importing took more than %lld s; --import-time allows more",
	    config.import_time);
	imports_failed(s, FAILED_EXIT, why);
}

static void
retire(struct imports *s)
{
	say_verbose("%s: retired", imports_name(s));
	enter(s, IMPORTS_COLD);
}

/*
 * The last set to be used stays, however long the wait for more.  Nor does it
 * go the moment that a stray job ends such a wait.
 */
static void
step_ready(struct imports *s)
{
	const struct imports *other;

	if (!is_unused(s))
		return;
	TAILQ_FOREACH(other, &live_imports, live)
		if (other != s && other->state == IMPORTS_READY &&
		    other->used_at >= s->used_at &&
		    is_due(MAX(s->used_at, other->since) +
			config.engine_idle * 1000)) {
			retire(s);
			return;
		}
}

/* A bad set gets a new chance now and then: it may have been the host. */
static void
step_bad(struct imports *s)
{
	if (now_ms() < s->since + config.engine_idle * 1000)
		blame_tasks(s);
	else {
		s->evidence = s->failures = 0;
		enter(s, IMPORTS_COLD);
	}
}

static void
step_suspect(struct imports *s)
{
	if (blame_provable(s))
		enter(s, IMPORTS_BAD);
	else if (probe.state == IMPORTS_COLD) {
		probe.failures = 0;
		enter(&probe, IMPORTS_STARTING);
	}
}

static void
step(struct imports *s)
{
	static void (*const steps[])(struct imports *) = {
		[IMPORTS_STARTING] = step_starting,
		[IMPORTS_LOADING] = step_loading,
		[IMPORTS_READY] = step_ready,
		[IMPORTS_SUSPECT] = step_suspect,
		[IMPORTS_BAD] = step_bad,
	};

	s->yielding = false;
	if (steps[s->state] != NULL && !run.stopping)
		steps[s->state](s);
}

/*
 * Has it had its turn?  That is every task that was read before it loaded,
 * so that sets which take turns do more than import.
 */
static bool
may_yield(const struct imports *s, const struct imports *to)
{
	const struct task *next = TAILQ_FIRST(&s->queue);

	return s->state == IMPORTS_READY &&
	    (next == NULL ||
		(next->number > s->turn_ends &&
		    next->number > TAILQ_FIRST(&to->queue)->number));
}

/* Free a place if that can be done now; else see that it can be soon. */
static void
make_place(const struct imports *wanted)
{
	struct imports *best = NULL, *s;

	TAILQ_FOREACH(s, &sets, all)
		if (may_yield(s, wanted) &&
		    (best == NULL || s->running < best->running))
			best = s;
	if (best != NULL && best->running == 0)
		retire(best);
	else if (best != NULL)
		best->yielding = true;
}

static void
imports_free(struct imports *s)
{
	TAILQ_REMOVE(&sets, s, all);
	buf_free(&s->text);
	buf_free(&s->why);
	free(s);
}

/* A place goes to the set whose task has waited longest, one each time round.
 */
void
imports_step(void)
{
	struct imports *next, *s, *wanted = NULL;
	size_t unused = 0;

	TAILQ_FOREACH_REVERSE_SAFE(s, &sets, imports_list, all, next)
	{
		step(s);
		if (!is_live(s) && is_unused(s) && ++unused > UNUSED_MAX)
			imports_free(s);
		else if (s->state == IMPORTS_COLD && !TAILQ_EMPTY(&s->queue) &&
		    (wanted == NULL ||
			TAILQ_FIRST(&s->queue)->number <
			    TAILQ_FIRST(&wanted->queue)->number))
			wanted = s;
	}
	step(&probe);
	if (wanted != NULL && places >= config.engines)
		make_place(wanted);
	if (wanted != NULL && places < config.engines) {
		enter(wanted, IMPORTS_STARTING);
		step(wanted);
	}
}

void
imports_watch(void)
{
	struct imports *s;

	TAILQ_FOREACH(s, &live_imports, live)
		engines_watch(s);
}

void
imports_abandon(void)
{
	struct imports *s;
	struct task *t;

	enter(&probe, IMPORTS_COLD);
	TAILQ_FOREACH(s, &sets, all) {
		enter(s, IMPORTS_COLD);
		while ((t = TAILQ_FIRST(&s->queue)) != NULL) {
			schedule_remove(t);
			task_abandon(t);
		}
	}
}

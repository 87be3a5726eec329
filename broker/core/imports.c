/*
 * Import sets: which have engines, and for how long.
 *
 *	COLD -> STARTING -> LOADING -> READY -> COLD
 *	            ^---------'  '---> SUSPECT -> BAD -> COLD
 *
 * To tell a bad import from a broken toolchain, broker first checks that Lean
 * can load something else.  If no other set is about to load, it tries the
 * probe, which is the empty set.
 */

#include <sys/param.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/io.h"
#include "cli/diag.h"
#include "proc/loop.h"
#include "engines.h"

#define UNUSED_MAX 64 /* sets remembered that have no engine and no task */

static TAILQ_HEAD(set_list, import_set) sets = TAILQ_HEAD_INITIALIZER(sets);
static struct import_set probe = { .name = "no imports", .is_probe = true };
static const struct config *config;
static bool have_native;
static void (*detach_workers)(struct import_set *);
static long long places; /* taken, not counting the probe's */

static bool
has_place(const struct import_set *s)
{
	return s != &probe && s->state >= SET_STARTING && s->state <= SET_READY;
}

static bool
is_unused(const struct import_set *s)
{
	return s->running == 0 && s->oldest == 0;
}

static void
enter(struct import_set *s, enum set_state state)
{
	if (s->state == SET_READY)
		detach_workers(s);
	if (state != SET_READY)
		engines_stop(s);
	places -= has_place(s);
	s->state = state;
	s->since = now_ms();
	places += has_place(s);
	loop_wake(0);
}

/* "detach" is called before the engines of a ready set are stopped. */
void
imports_init(
    const struct config *c, bool native, void (*detach)(struct import_set *))
{
	probe.config = config = c;
	probe.native = have_native = native;
	detach_workers = detach;
	/* A server finds out whether Lean works before any client does. */
	if (c->listen != NULL)
		enter(&probe, SET_STARTING);
}

/*
 * For a module, Lean runs only part of a compiled library's initializers, and
 * its code may then read a constant that is not there (lean4 issue 14359).
 */
static bool
can_be_native(const struct import_set *s)
{
	return have_native && !s->module;
}

static struct import_set *
set_new(struct buf text, bool module)
{
	struct import_set *s = need(malloc(sizeof(*s)));
	char *p;

	*s = (struct import_set){
		.config = config, .text = text, .module = module
	};
	s->native = can_be_native(s);
	snprintf(s->name, sizeof(s->name), "%s",
	    text.len > 0 ? text.data : probe.name);
	while ((p = strchr(s->name, '\n')) != NULL)
		*p = p[1] != '\0' ? ' ' : '\0';
	TAILQ_INSERT_TAIL(&sets, s, link);
	return s;
}

/* The set that a plan asks for, new if need be. */
struct import_set *
imports_find(const struct plan *p)
{
	struct import_set *s;
	struct buf text = { 0 };

	json_string(p->imports, &text);
	TAILQ_FOREACH_REVERSE(s, &sets, set_list, link)
		if (s->module == p->module && s->text.len == text.len &&
		    memcmp(s->text.data, text.data, text.len) == 0) {
			buf_free(&text);
			return s;
		}
	return set_new(text, p->module);
}

/* Of the sets in this state, the one whose task has waited longest; or NULL. */
struct import_set *
imports_most_due(enum set_state state)
{
	struct import_set *due = NULL, *s;

	TAILQ_FOREACH(s, &sets, link)
		if (s->state == state && s->oldest != 0 && !s->yielding &&
		    (due == NULL || s->oldest < due->oldest))
			due = s;
	return due;
}

bool
imports_any_ready(void)
{
	const struct import_set *s;

	TAILQ_FOREACH(s, &sets, link)
		if (s->state == SET_READY)
			return true;
	return false;
}

/* Has Lean passed its canary, with no sign since that it is broken? */
bool
imports_can_judge(void)
{
	const struct import_set *s;

	TAILQ_FOREACH(s, &sets, link)
		if (s->has_loaded && s->state >= SET_SUSPECT)
			return imports_any_ready();
	return blame_anything_loaded();
}

/* The member "engines" of a server's status. */
void
imports_put_status(struct buf *b)
{
	static const char *const states[] = { [SET_STARTING] = "loading",
		[SET_LOADING] = "loading",
		[SET_READY] = "ready",
		[SET_SUSPECT] = "failed",
		[SET_BAD] = "failed" };
	const struct import_set *s;

	json_open(b, "engines", '[');
	TAILQ_FOREACH(s, &sets, link) {
		if (s->state == SET_COLD)
			continue;
		json_put_comma(b);
		buf_putc(b, '{');
		json_add_string(b, "imports", s->text.len > 0 ? s->name : "");
		json_add_string(b, "state", states[s->state]);
		json_add_number(b, "busy", (long long)s->running);
		buf_putc(b, '}');
	}
	buf_putc(b, ']');
}

/* A task has come or gone. */
void
imports_touch(struct import_set *s)
{
	s->used_at = now_ms();
	TAILQ_REMOVE(&sets, s, link);
	TAILQ_INSERT_TAIL(&sets, s, link);
}

/* Its engines were up, and are no good now.  Workers report their own jobs. */
void
imports_lost(struct import_set *s, const char *why)
{
	if (!is_unused(s))
		blame_strike(s, s->since, why);
	s->failures++;
	enter(s, SET_COLD);
}

/* The first restart is at once. */
static void
step_starting(struct import_set *s)
{
	int64_t when = s->since + strikes_pause(s->failures - 1);

	if (loop_due(when) && pincheck_holds(when, !blame_anything_loaded())) {
		enter(s, SET_LOADING);
		countdown_start(
		    &s->import_time, config->limits.import_time * 1000);
		engines_start(s);
	}
}

static void
loaded(struct import_set *s)
{
	say_verbose("%s: loaded in %.1f s", s->name,
	    (double)(now_ms() - s->since) / 1000);
	blame_loaded();
	s->has_loaded = true;
	s->evidence = 0;
	s->turn_ends = s->newest;
	enter(s, s == &probe ? SET_COLD : SET_READY);
}

static void
failed_to_load(struct import_set *s)
{
	s->failures++;
	if (!blame_hopeless(s, can_be_native(s)))
		enter(s, SET_STARTING);
	else if (s != &probe)
		enter(s, SET_SUSPECT);
	else {
		blame_toolchain(s);
		enter(s, SET_COLD);
	}
}

static void
step_loading(struct import_set *s)
{
	char why[96];

	if (!engines_ready(s) && loop_expired(&s->import_time)) {
		snprintf(why, sizeof(why),
		    "importing took more than %lld s; --import-time allows more",
		    config->limits.import_time);
		engines_fail(s, FAILED_EXIT, why);
	}
	if (s->failure != FAILED_NOT)
		failed_to_load(s);
	else if (engines_ready(s))
		loaded(s);
}

static void
retire(struct import_set *s)
{
	say_verbose("%s: retired", s->name);
	enter(s, SET_COLD);
}

/*
 * The last set to be used stays, however long the wait for more.  Nor does it
 * go the moment that a stray job ends such a wait.
 */
static bool
is_superseded(const struct import_set *s)
{
	const struct import_set *other;

	TAILQ_FOREACH(other, &sets, link)
		if (other != s && other->state == SET_READY &&
		    other->used_at >= s->used_at &&
		    loop_due(MAX(s->used_at, other->since) +
			config->engine_idle * 1000))
			return true;
	return false;
}

static void
step_ready(struct import_set *s)
{
	if (s->failure != FAILED_NOT)
		imports_lost(s, buf_str(&s->why));
	else if (is_unused(s) && is_superseded(s))
		retire(s);
}

static void
step_suspect(struct import_set *s)
{
	if (blame_host_cleared(s))
		enter(s, SET_BAD);
	else if (probe.state == SET_COLD) {
		probe.failures = 0;
		enter(&probe, SET_STARTING);
	}
}

/* A bad set gets a new chance now and then: it may have been the host. */
static void
step_bad(struct import_set *s)
{
	if (now_ms() < s->since + config->engine_idle * 1000)
		return;
	s->evidence = s->failures = s->strikes.count = 0;
	s->failure = FAILED_NOT;
	s->reported &= !s->has_loaded;
	enter(s, SET_COLD);
}

static void
step(struct import_set *s)
{
	static void (*const steps[])(struct import_set *) = {
		[SET_STARTING] = step_starting,
		[SET_LOADING] = step_loading,
		[SET_READY] = step_ready,
		[SET_SUSPECT] = step_suspect,
		[SET_BAD] = step_bad,
	};

	s->yielding = false;
	if (s->failure == FAILED_OFTEN && s->state < SET_SUSPECT)
		enter(s, SET_SUSPECT);
	if (steps[s->state] != NULL && !stopping())
		steps[s->state](s);
}

/*
 * A set may give up its place once it has run every task that came before it
 * loaded.  So sets that take turns do more than import.  One that is loading
 * for a client that has left gives it up at once.
 */
static bool
may_yield(const struct import_set *s, const struct import_set *to)
{
	if (s->state != SET_READY)
		return has_place(s) && is_unused(s);
	return s->oldest == 0 || s->oldest > MAX(s->turn_ends, to->oldest);
}

/* Free a place if that can be done now; else see that it can be soon. */
static void
make_place(const struct import_set *wanted)
{
	struct import_set *best = NULL, *s;

	TAILQ_FOREACH(s, &sets, link)
		if (may_yield(s, wanted) &&
		    (best == NULL || s->running < best->running))
			best = s;
	if (best != NULL && best->running == 0)
		retire(best);
	else if (best != NULL)
		best->yielding = true;
}

static void
set_free(struct import_set *s)
{
	TAILQ_REMOVE(&sets, s, link);
	buf_free(&s->text);
	buf_free(&s->why);
	free(s);
}

/* Each time round, one place goes to the set whose task has waited longest. */
void
imports_step(void)
{
	struct import_set *next, *s;
	size_t unused = 0;

	TAILQ_FOREACH_REVERSE_SAFE(s, &sets, set_list, link, next) {
		step(s);
		if (!has_place(s) && s->running + s->waiting == 0 &&
		    ++unused > UNUSED_MAX)
			set_free(s);
	}
	step(&probe);
	if ((s = imports_most_due(SET_COLD)) == NULL)
		return;
	if (places >= config->engines)
		make_place(s);
	if (places < config->engines) {
		enter(s, SET_STARTING);
		step(s);
	}
}

/* Called after every step that could stop an engine. */
void
imports_watch(void)
{
	struct import_set *s;

	engines_watch(&probe);
	TAILQ_FOREACH(s, &sets, link)
		engines_watch(s);
	pincheck_watch();
}

void
imports_stop(void)
{
	struct import_set *s;

	enter(&probe, SET_COLD);
	TAILQ_FOREACH(s, &sets, link)
		enter(s, SET_COLD);
}

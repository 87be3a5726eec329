/*
 * Choosing an engine: the fast one if it gets through every step, else the
 * portable one.  The cache holds, by all that a step depends on,
 *
 *	passed-KEY	nothing
 *	failed-KEY	what was printed, if it would be printed again
 */

#include <err.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "toolchain.h"

static int lock = -1;

/* To follow an engine's name. */
const char *
engine_standing(const struct engine *e)
{
	static const char *const words[] = {
		[STEP_NONE] = "was not tried",
		[STEP_BUILD] = "will not build",
		[STEP_EXAM] = "fails its exam",
		[STEP_TRIP] = "fails in the jail",
		[STEP_DONE] = "passed",
	};

	return words[e->step];
}

/* An exam's key has no path, so that it serves every copy of a program. */
static const char *
entry(const char *kind, const struct setup *s, const struct engine *e)
{
	const char *runtime = format("%s/libleanshared.so", s->lean.core.path);
	struct list limits = { 0 };
	struct hash h;

	if (e->step == STEP_BUILD)
		return engine_entry(kind, s, e);
	hash_init(&h);
	hash_program(&h, e->path);
	if (access(runtime, R_OK) == 0)
		hash_program(&h, runtime);
	hash_string(&h, s->pin.lean);
	hash_field(&h, &s->lean.core.digest, sizeof(s->lean.core.digest));
	hash_string(&h, advisories_option(&s->lean));
	if (e->step == STEP_TRIP) {
		hash_string(&h, s->pin.verifier);
		hash_string(&h, s->config.jail);
	}
	if (e->step == STEP_TRIP && strcmp(kind, "failed") == 0) {
		config_spell(exam_config(&s->config), &limits);
		hash_string(&h, list_join(&limits, " "));
	}
	return cache_entry(kind, &h);
}

/* Is it known how the engine's present step ends? */
static bool
recall(const struct setup *s, struct engine *e, enum result *result)
{
	const char *failed;

	*result = PASSED;
	if (e->step == STEP_BUILD && engine_find(s, e))
		return true;
	if (s->config.exam)
		return false;
	if (cache_has(entry("passed", s, e)))
		return true;
	*result = FAILED;
	buf_reset(&e->why);
	return cache_has(failed = entry("failed", s, e)) &&
	    read_file(failed, MIB, &e->why) == 0;
}

/* The latest result replaces any other. */
static void
remember(const struct setup *s, const struct engine *e, enum result result)
{
	const char *failed = entry("failed", s, e);
	const char *passed = entry("passed", s, e);
	const char *words = last_words(&e->why);

	if (passed == NULL || run_stopped())
		return;
	unlink(failed);
	unlink(passed);
	if (result == FAILED)
		cache_store(failed, words, strlen(words));
	else if (result == PASSED && e->step != STEP_BUILD)
		cache_store(passed, "", 0);
}

static enum result
attempt(const struct setup *s, struct engine *e)
{
	enum result result;

	if (e->step == STEP_BUILD)
		result = engine_build(s, e);
	else if (e->step == STEP_EXAM)
		result = exam_sit(s, e);
	else
		result = exam_trip(s, e);
	remember(s, e, result);
	return result;
}

/* Whoever held the lock before us may have done the work. */
static enum result
take_step(const struct setup *s, struct engine *e)
{
	enum result result;

	if (recall(s, e, &result))
		return result;
	if (run_stopped())
		return TRANSIENT;
	if (lock == -1 &&
	    (lock = cache_lock(cache_path("engine", "lock"), "engine")) != -1 &&
	    recall(s, e, &result))
		return result;
	return attempt(s, e);
}

static void
qualify(const struct setup *s, struct engine *e)
{
	enum result result = PASSED;

	for (e->step = STEP_BUILD; e->step != STEP_DONE; e->step++)
		if ((result = take_step(s, e)) != PASSED)
			break;
	e->in_doubt = e->step == STEP_TRIP && result == TRANSIENT;
}

bool
jail_works(const struct config *c, struct buf *output)
{
	const char *argv[] = { own_file("bin", "supervisor"),
		format("--jail=%s", c->jail), "--check", NULL };

	return run(&(struct command){ .argv = argv }, output) == 0;
}

/*
 * The fast engine's trip has failed.  That is its own fault only if the
 * portable engine's goes well just now, and its own then fails again.
 */
static void
settle_trip(const struct setup *s, struct engine *fast, struct engine *portable)
{
	portable->step = STEP_TRIP;
	if (attempt(s, portable) != PASSED)
		return;
	portable->step = STEP_DONE;
	if (attempt(s, fast) == PASSED)
		fast->step = STEP_DONE;
	else
		remember(s, fast, FAILED);
}

/*
 * Returns -1 if the jail will not start, which is the host's fault, and no
 * reason to go on to the next engine.
 */
static int
try_engines(const struct setup *s, struct engine *fast, struct engine *portable,
    struct buf *jail)
{
	const struct config *c = &s->config;

	if (!c->portable) {
		qualify(s, fast);
		if (fast->in_doubt && !jail_works(c, jail))
			return -1;
		if (fast->step == STEP_DONE && !c->exam)
			return 0;
	}
	qualify(s, portable);
	if (portable->in_doubt && !jail_works(c, jail))
		return -1;
	if (fast->in_doubt && portable->step == STEP_DONE)
		settle_trip(s, fast, portable);
	return 0;
}

/*
 * A host that cannot judge, and so makes no trip, may still be asked for the
 * pin; or, where an image is built, to prepare for a host that can.
 */
static struct engine *
best(const struct config *c, struct engine engines[2], bool jailed)
{
	struct engine *e;

	for (e = engines; e < engines + 2; e++)
		if (e->step == STEP_DONE)
			return e;
	for (e = engines; e < engines + 2; e++)
		if (e->in_doubt && (c->print_pin || (c->prepare && !jailed)))
			return e;
	return NULL;
}

static void
complain(const struct setup *s, const struct engine engines[2])
{
	const struct engine *e;

	for (e = engines; e < engines + 2; e++)
		if (e->step != STEP_NONE)
			warnx("the %s engine %s, with Lean %s in %s:\n%s",
			    engine_name(e), engine_standing(e),
			    s->lean.release.version, s->lean.prefix,
			    last_words(&e->why));
	warnx("no engine may judge; broker --exam tries afresh, and prints a "
	      "report to send with this fault");
}

/*
 * Fill in the fast engine and the portable one, and point to the one to use.
 * For an exam, the report says what went wrong.
 */
int
engine_choose(
    const struct setup *s, struct engine engines[2], struct engine **chosen)
{
	const struct config *c = &s->config;
	struct buf jail = { 0 };
	bool jailed;

	engines[0] = (struct engine){ .portable = false };
	engines[1] = (struct engine){ .portable = true };
	if (c->engine != NULL) {
		*chosen = &engines[c->portable];
		(*chosen)->path = c->engine;
		return 0;
	}
	jailed = try_engines(s, &engines[0], &engines[1], &jail) == 0;
	if (lock != -1)
		close(lock);
	if (run_stopped())
		return EXIT_MACHINE;
	if ((*chosen = best(c, engines, jailed)) != NULL)
		return 0;
	if (!c->exam && !jailed)
		warnx("the jail (--jail=%s) will not start: %s", c->jail,
		    last_words(&jail));
	else if (!c->exam)
		complain(s, engines);
	return EXIT_MACHINE;
}

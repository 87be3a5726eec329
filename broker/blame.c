/*
 * When an import set will not load, is it the set or the verifier?  The first
 * costs its own jobs; the second must stop the run, and never be scored.
 */

#include <string.h>

#include "broker.h"
#include "io.h"
#include "proofgate.h"

#define JAIL_TRIES 3  /* before any jail has been built on this host */
#define OWN_REPORTS 8 /* candidates can name any number of import sets */

static int64_t loaded_at = -1; /* when any engine last came up */
static bool job_loaded;	       /* some job's import set did */
static bool problem_failed;    /* some problem's did not */

void
blame_loaded(void)
{
	loaded_at = now_ms();
}

bool
blame_anything_loaded(void)
{
	return loaded_at != -1;
}

/*
 * Compiled tactics only save time, so they may not be why a set is blamed.  If
 * it does no better without them, its next chance begins with them again.
 */
static bool
try_interpreted(struct imports *s)
{
	if (!(s->interpreted = engines_native(s)))
		return false;
	say_verbose("%s: trying without the compiled tactics: %s",
	    imports_name(s), buf_str(&s->why));
	s->evidence = s->failures = 0;
	return true;
}

/*
 * Weigh the latest failure: is it time to stop trying?  Lean's own word is
 * enough, a kill may have come from anywhere, and what went wrong before the
 * engine ran says nothing about its imports.
 */
bool
blame_hopeless(struct imports *s)
{
	switch (s->failure) {
	case FAILED_JAIL:
		if (!blame_anything_loaded() && s->failures >= JAIL_TRIES &&
		    !run.stopping)
			stop(EXIT_MACHINE,
			    "the jail (--jail=%s) will not start: %s\n"
			    "supervisor --check names the remedy",
			    config.jail, buf_str(&s->why));
		/* FALLTHROUGH */
	case FAILED_SPAWN:
		fault_strike(s->since, buf_str(&s->why));
		return false;
	case FAILED_KILLED:
		s->evidence++;
		break;
	case FAILED_EXIT:
	case FAILED_CANARY:
		s->evidence += (config.tries + 1) / 2;
		break;
	case FAILED_IMPORT:
		s->evidence += config.tries;
		break;
	}
	return s->evidence >= config.tries && !try_interpreted(s);
}

/* Has something else been seen to load, recently enough to clear the host? */
bool
blame_provable(const struct imports *s)
{
	if (s->failure == FAILED_IMPORT)
		return blame_anything_loaded();
	return loaded_at >= s->since;
}

static const char *
kind_of_failure(const struct imports *s)
{
	return s->failure == FAILED_CANARY ? "the canary failed: " : "";
}

/* Not even the empty import set will load. */
void
blame_toolchain(const struct imports *s)
{
	struct buf hint = { 0 };
	size_t i;

	for (i = 0; config.defines[i] != NULL; i++)
		buf_printf(&hint, "%s -D %s",
		    i == 0 ? "\nthe cause may be among these options:" : "",
		    config.defines[i]);
	if (!run.stopping)
		stop(EXIT_MACHINE,
		    "the verifier is broken, even with no imports: %s%s%s",
		    kind_of_failure(s), buf_str(&s->why), buf_str(&hint));
	buf_free(&hint);
}

static const char *
project_hint(void)
{
	return config.project == NULL ?
	    "name the Lake project that has these libraries with -C" :
	    "is -C the right project, and has lake build been run there?";
}

static void
report(struct imports *s, bool own)
{
	static int own_reports;

	if (s->reported || (own && own_reports == OWN_REPORTS))
		return;
	s->reported = true;
	if (!own)
		say("%s: these imports will not load, so their problems are "
		    "invalid: %s",
		    imports_name(s), buf_str(&s->why));
	else if (s->failure == FAILED_IMPORT)
		say("%s: Lean refuses these self-stated imports: %.2048s\n"
		    "if they should load: %s",
		    imports_name(s), buf_str(&s->why), project_hint());
	else
		say("%s: the engine fails on these self-stated imports: %s",
		    imports_name(s), buf_str(&s->why));
	if (own && ++own_reports == OWN_REPORTS)
		say("no more self-stated imports that fail will be reported");
}

static void
settle(struct task *t, bool own)
{
	struct buf text = { 0 };

	report(t->imports, own);
	buf_printf(
	    &text, "the imports do not load: %s", buf_str(&t->imports->why));
	if (own && t->imports->failure != FAILED_IMPORT)
		outcome_make(
		    &t->outcome, "infrastructure", "limit", buf_str(&text));
	else
		outcome_make(&t->outcome,
		    own ? "compile_error" : "reference_invalid",
		    t->imports->failure == FAILED_IMPORT ? "lean" : "limit",
		    buf_str(&text));
	buf_free(&text);
	t->outcome.imports = own ? IMPORTS_UNTRIED : IMPORTS_FAILED;
	t->assigned_at = now_ms();
	schedule_remove(t);
	task_finish(t);
}

/*
 * Other sets load and this one does not.  If it once did, the fault is ours.
 * So is a failed canary.  Otherwise self-stated imports cannot stop the run,
 * and count against the candidate only if Lean itself refused them.
 */
void
blame_tasks(struct imports *s)
{
	struct task *t;
	bool own;

	while (!run.stopping && (t = TAILQ_FIRST(&s->queue)) != NULL) {
		own = STAILQ_FIRST(&t->jobs)->plan.self_stated;
		if (s->has_loaded || s->failure == FAILED_CANARY)
			stop(EXIT_MACHINE, "%s: the engine keeps failing: %s%s",
			    imports_name(s), kind_of_failure(s),
			    buf_str(&s->why));
		else
			settle(t, own);
	}
}

/* A verdict from the ledger shows as well as any that its imports load. */
void
blame_outcome(const struct outcome *o)
{
	job_loaded |= o->imports == IMPORTS_LOADED;
	problem_failed |= o->imports == IMPORTS_FAILED;
}

/* Every problem may be wrong, but it is likelier that the command line is. */
void
blame_at_end(void)
{
	if (job_loaded || !problem_failed || config.framed)
		return;
	stop(EXIT_MACHINE, "no import set would load; %s", project_hint());
}

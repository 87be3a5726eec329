/*
 * When an import set will not load, is it the set or the verifier?  The first
 * costs its own jobs; the second must stop the run, and never be scored.
 */

#include "base/io.h"
#include "cli/diag.h"
#include "engines.h"

#define JAIL_TRIES 3  /* before any jail has been built on this host */
#define OWN_REPORTS 8 /* candidates can name any number of import sets */

static int64_t loaded_at = -1; /* when any engine last came up */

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
 * A fault has come with this set's engines or jobs.  A server must outlive
 * one client's imports, so it gives up only the set, and then tests itself.
 */
void
blame_strike(struct import_set *s, int64_t since, const char *why)
{
	struct buf text = { 0 };

	if (!s->config->keep_going || s->is_probe)
		strike(since, why);
	else if (strikes_out(&s->strikes, since, why)) {
		buf_puts(&text, why); /* which may lie in s->why */
		buf_free(&s->why);
		s->why = text;
		s->failure = FAILED_OFTEN;
	}
}

/*
 * Retry without the compiled tactics before blaming the imports.  If that does
 * no better, the next try has them again.
 */
static bool
try_interpreted(struct import_set *s, bool can_be_native)
{
	if (!s->native) {
		s->native = can_be_native;
		return false;
	}
	s->native = false;
	say_verbose("%s: trying without the compiled tactics: %s", s->name,
	    buf_str(&s->why));
	s->evidence = s->failures = 0;
	return true;
}

/*
 * Weigh the latest failure: is it time to stop trying?  Lean's own word is
 * enough, a kill may have come from anywhere, and what went wrong before the
 * engine ran says nothing about its imports.
 */
bool
blame_hopeless(struct import_set *s, bool can_be_native)
{
	switch (s->failure) {
	case FAILED_JAIL:
		if (!blame_anything_loaded() && s->failures >= JAIL_TRIES)
			stop_once(EXIT_MACHINE,
			    "the jail (--jail=%s) will not start: %s\n"
			    "supervisor --check names the remedy",
			    s->config->jail, buf_str(&s->why));
		/* FALLTHROUGH */
	case FAILED_NOT:
	case FAILED_SPAWN:
		blame_strike(s, s->since, buf_str(&s->why));
		/* FALLTHROUGH */
	case FAILED_OFTEN:
		return false;
	case FAILED_KILLED:
		s->evidence++;
		break;
	case FAILED_EXIT:
	case FAILED_CANARY:
		s->evidence += (s->config->tries + 1) / 2;
		break;
	case FAILED_IMPORT:
		s->evidence += s->config->tries;
		break;
	}
	return s->evidence >= s->config->tries &&
	    !try_interpreted(s, can_be_native);
}

/* Has something else been seen to load, recently enough to clear the host? */
bool
blame_host_cleared(const struct import_set *s)
{
	if (s->failure == FAILED_IMPORT)
		return blame_anything_loaded();
	return loaded_at >= s->since;
}

static const char *
kind_of_failure(const struct import_set *s)
{
	return s->failure == FAILED_CANARY ? "the canary failed: " : "";
}

/* Not even the empty import set will load. */
void
blame_toolchain(const struct import_set *s)
{
	const struct list *defines = &s->config->defines;

	stop_once(EXIT_MACHINE,
	    "the verifier is broken, even with no imports: %s%s%s%s",
	    kind_of_failure(s), buf_str(&s->why),
	    defines->count > 0 ? "\nthe cause may be among these options: -D " :
				 "",
	    list_join(defines, " -D "));
}

const char *
blame_project_hint(const struct config *config)
{
	if (config->connect != NULL)
		return "has the server the Lake project with these libraries, as -C?";
	return config->project == NULL ?
	    "name the Lake project that has these libraries with -C" :
	    "is -C the right project, and has lake build been run there?";
}

static void
report(struct import_set *s, bool own)
{
	static int own_reports;

	if (s->reported || (own && own_reports == OWN_REPORTS))
		return;
	s->reported = true;
	if (!own)
		say("%s: these imports will not load, so their problems are "
		    "invalid: %s",
		    s->name, buf_str(&s->why));
	else if (s->failure == FAILED_IMPORT)
		say("%s: Lean refuses these self-stated imports: %.2048s\n"
		    "if they should load: %s",
		    s->name, buf_str(&s->why), blame_project_hint(s->config));
	else
		say("%s: the engine fails on these self-stated imports: %s",
		    s->name, buf_str(&s->why));
	if (own && ++own_reports == OWN_REPORTS)
		say("no more self-stated imports that fail will be reported");
}

/* It is the verifier that fails with these imports.  Only a server goes on. */
static bool
blame_engine(struct import_set *s, struct outcome *o)
{
	struct buf text = { 0 };

	buf_printf(&text, "the engine keeps failing: %s%s", kind_of_failure(s),
	    buf_str(&s->why));
	if (!s->config->keep_going)
		stop(EXIT_MACHINE, "%s: %s", s->name, text.data);
	else {
		if (!s->reported)
			say("%s: %s", s->name, text.data);
		s->reported = true;
		outcome_fail(
		    o, "infrastructure", FAULT_FAILING, "limit", text.data);
	}
	buf_free(&text);
	return !stopping();
}

/*
 * Other sets load and this one does not.  Give one of its jobs an outcome; or
 * stop the run, if the set once loaded or its canary failed.  Imports that are
 * the candidate's "own" count against it only if Lean itself refused them.
 */
bool
blame_job(struct import_set *s, bool own, struct outcome *o)
{
	struct buf text = { 0 };

	if (s->has_loaded || s->failure == FAILED_CANARY ||
	    s->failure == FAILED_OFTEN)
		return blame_engine(s, o);
	report(s, own);
	buf_printf(&text, "the imports do not load: %s", buf_str(&s->why));
	if (s->failure == FAILED_IMPORT)
		outcome_fail(o, own ? "compile_error" : "reference_invalid",
		    FAULT_IMPORTS, "lean", buf_str(&text));
	else
		outcome_fail(o, own ? "infrastructure" : "reference_invalid",
		    FAULT_LOADING, "limit", buf_str(&text));
	buf_free(&text);
	return true;
}

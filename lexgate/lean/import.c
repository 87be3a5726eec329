/* Imports: whether they are well formed, and what one brings with it. */

#include <string.h>

#include "format/plan.h"
#include "problem.h"

#define BROUGHT_MAX 9

/* The libraries that a module imports, besides the modules under itself. */
static const struct {
	const char *module;
	const char *brings[BROUGHT_MAX + 1];
} libraries[] = {
	{ "Lean", { "Std" } },
	{ "Batteries", { "Lean", "Std" } },
	{ "Mathlib.Tactic", { "Lean", "Std", "Aesop", "Qq" } },
	{ "Mathlib",
	    { "Lean", "Std", "Batteries", "Aesop", "Qq", "Plausible",
		"ProofWidgets", "ImportGraph", "LeanSearchClient" } },
};

/* module, or [public] [meta] import [all] NAME, and nothing else. */
static bool
is_import(const struct lean *s, const struct command *c)
{
	const struct token *t = s->tokens + c->first,
			   *last = s->tokens + c->end - 1;

	if (t->word == W_MODULE)
		return t == last;
	t += t->word == W_PUBLIC;
	t += t->word == W_META;
	if (t++->word != W_IMPORT)
		return false;
	t += t->word == W_ALL;
	return t == last && t->kind == K_NAME &&
	    memchr(s->text + t->at, '\n', t->len) == NULL;
}

/*
 * Why an engine cannot load the imports that begin a text, and at which token;
 * NULL if it can.
 */
const char *
imports_fault(const struct lean *s, uint32_t *where)
{
	const struct command *c;
	const struct token *t;
	size_t bytes = 0;

	for (c = s->commands;
	     c < s->commands + s->ncommands && command_imports(c); c++) {
		*where = c->head;
		if (c->word == W_PRELUDE)
			return "`prelude` could redefine what the kernel has "
			       "built in; remove it";
		if (!is_import(s, c))
			return "an import is malformed";
		for (t = s->tokens + c->first; t < s->tokens + c->end; t++)
			bytes += t->len + 1;
	}
	return bytes > IMPORTS_MAX ? "there are too many imports" : NULL;
}

/* Does an import name that module, or one under it? */
static bool
is_under(const struct lean *s, const struct command *c, const char *module,
    size_t len)
{
	const struct token *t = s->tokens + c->end - 1;
	const char *name = s->text + t->at;

	return t->len >= len && memcmp(name, module, len) == 0 &&
	    (t->len == len || name[len] == '.');
}

static bool
is_brought(const struct lean *s, const struct command *c, const char *module,
    size_t len)
{
	const char *const *library;
	size_t i;

	for (i = 0; i < nitems(libraries); i++) {
		if (strlen(libraries[i].module) != len ||
		    memcmp(libraries[i].module, module, len) != 0)
			continue;
		for (library = libraries[i].brings; *library != NULL; library++)
			if (is_under(s, c, *library, strlen(*library)))
				return true;
	}
	return is_under(s, c, module, len);
}

/*
 * Do the problem's imports already provide this one of the candidate's?  We go
 * by names alone.  A wrong yes is harmless, since the candidate's imports are
 * never loaded.
 */
bool
import_is_covered(
    const struct lean *s, const struct command *c, const struct lean *problem)
{
	const struct command *o;
	const struct token *t;

	if (c->word != W_IMPORT || !is_import(s, c) || c->end > c->head + 2)
		return false;
	for (o = problem->commands;
	     o < problem->commands + problem->ncommands && command_imports(o);
	     o++) {
		t = problem->tokens + o->end - 1;
		if (o->word == W_IMPORT &&
		    is_brought(s, c, problem->text + t->at, t->len))
			return true;
	}
	return is_under(s, c, "Init", 4);
}

/* What broker --exam prints of the toolchain, the jail and the engines. */

#include <err.h>
#include <stdio.h>
#include <string.h>

#include "toolchain.h"

/* The first line of "text" follows the label, and the rest lie under it. */
static void
put(const char *label, const char *text)
{
	struct list lines = list_split(text, "\n");
	size_t i;

	for (i = 0; i < lines.count; i++)
		printf("%-12s%s\n", i == 0 ? label : "", lines.v[i]);
	fflush(stdout);
}

static const char *
or_none(const struct list *list, const char *separator)
{
	return list->count > 0 ? list_join(list, separator) : "none";
}

static void
put_toolchain(const struct setup *s)
{
	const struct lean *lean = &s->lean;

	put("toolchain", format("Lean %s in %s", s->pin.lean, lean->prefix));
	put("project",
	    s->project.path == NULL ? "none" :
				      format("%s, with %zu built packages",
					  s->project.path, s->project.count));
	put("options", or_none(&s->options, " "));
	put("advisories",
	    lean->safer_releases.count == 0 ?
		"none" :
		format("predates the soundness fixes in %s\npull requests %s",
		    list_join(&lean->safer_releases, ", "),
		    or_none(&lean->lacks, ", ")));
}

static void
put_engine(const struct engine *e)
{
	put(engine_name(e), engine_standing(e));
	if (e->path != NULL)
		put("", e->path);
	if (e->step > STEP_EXAM)
		put("",
		    format("ok its exam, of %zu proofs and cheats",
			list_split(buf_str(&e->exam), "\n").count - 1));
	if (e->step == STEP_DONE)
		put("", "ok a proof and a cheat, through the jail");
	else if (e->step != STEP_NONE)
		put("", last_words(&e->why));
}

/* The line that imports a module "A/B". */
static const char *
import_of(const char *module)
{
	struct list parts = list_split(module, "/");
	size_t i;

	for (i = 0; i < parts.count; i++)
		if (strpbrk(parts.v[i], " -.") != NULL)
			parts.v[i] = format("«%s»", parts.v[i]);
	return format("import %s\n", list_join(&parts, "."));
}

/* The engine's own trip has neither the project nor the options. */
static bool
try_project(const struct setup *s, struct engine *e)
{
	const char *root = project_root(&s->project);
	const char *header = root != NULL ? import_of(root) : "";
	bool passed;

	if (s->project.path == NULL && s->options.count == 0)
		return true;
	passed = exam_project(s, e, header);
	put("trial",
	    format("%s a proof with these options and %s",
		passed ? "ok" : "FAILED", root != NULL ? header : "no import"));
	if (!passed)
		put("", last_words(&e->why));
	return passed;
}

/* The status is that with which a run would start. */
int
report(struct setup *s)
{
	struct engine engines[2], *chosen = NULL;
	struct buf text = { 0 };
	bool jailed;
	int status;

	put_toolchain(s);
	jailed = jail_works(&s->config, &text);
	put("jail", last_words(&text));
	status = engine_choose(s, engines, &chosen);
	if (run_stopped())
		return EXIT_MACHINE;
	put_engine(&engines[0]);
	put_engine(&engines[1]);
	if (status != 0 || !jailed || !try_project(s, chosen)) {
		put("engine", "none may judge");
		return EXIT_MACHINE;
	}
	put("engine", s->pin.engine = engine_name(chosen));
	pin_seal(&s->pin);
	buf_reset(&text);
	pin_put(&text, &s->pin);
	put("pin", buf_str(&text));
	if (ferror(stdout))
		errx(EXIT_MACHINE, "standard output: cannot write the report");
	return 0;
}

/* toolchain: tell broker, in one line of JSON, how to start an engine. */

#include <sys/resource.h>
#include <sys/stat.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/io.h"
#include "toolchain.h"

static bool pin_only, sources;

static void
configure(struct config *c, int argc, char *argv[])
{
	static struct cli cli = { .program = "toolchain (proofgate)",
		.usage = "usage: toolchain [OPTION]... [BROKER-OPTION]...\n"
			 "Tell broker how to start an engine; "
			 "see proofgate-toolchain(7).\n" };
	const struct cli_option own[] = {
		{ "pin-only", 0, NULL, "take the engine to be chosen already",
		    .flag = &pin_only },
		{ "sources", 0, NULL, "print a digest of the engines' sources",
		    .flag = &sources },
	};
	struct list given = { 0 };
	const char *engine;

	*c = config_default;
	cli_add(&cli, own, nitems(own), NULL);
	config_options(&cli, c, &given);
	if (*cli_parse(&cli, argc, argv) != NULL)
		errx(EXIT_USAGE, "see toolchain --help");
	if ((engine = c->engine) != NULL &&
	    ((c->engine = realpath(engine, NULL)) == NULL ||
		access(c->engine, X_OK) == -1))
		err(EXIT_USAGE, "%s", engine);
}

/* The first toolchain; with a project, the first that can have built it. */
static int
choose_lean(struct lean *lean, struct project *project)
{
	struct buf first = { 0 }, later = { 0 };
	struct list prefixes = { 0 };
	size_t i;
	int status;

	if ((status = lean_prefixes(project->path, &prefixes)) != 0 ||
	    (status = lean_open(prefixes.v[0], lean)) != 0 ||
	    project->path == NULL ||
	    (status = project_open(project, lean, &first)) == 0)
		return status;
	for (i = 1; status == EXIT_MACHINE && i < prefixes.count; i++)
		if (lean_open(prefixes.v[i], lean) == 0 &&
		    project_open(project, lean, &later) == 0)
			return 0;
	if (first.len > 0)
		warnx("%s: %s", project->path, buf_str(&first));
	return status;
}

static int
set_up(struct setup *s)
{
	const struct config *c = &s->config;
	int status;

	s->project.afresh = c->exam;
	if ((c->project != NULL &&
		(status = project_find(c->project, &s->project)) != 0) ||
	    (status = choose_lean(&s->lean, &s->project)) != 0 ||
	    (status = advisories_read(&s->lean)) != 0 ||
	    (status = options_check(&s->lean, &c->defines)) != 0)
		return status;
	if (!c->no_project_options)
		options_merge(&s->options, &s->project.options);
	if ((status = options_weaken(&s->lean, &s->options)) != 0)
		return status;
	options_merge(&s->options, &c->defines);
	return pin_begin(s);
}

static void
warn_of_project(const struct setup *s)
{
	const struct project *project = &s->project;
	const struct library *l;
	size_t i;

	for (i = 0; i < project->count; i++)
		if ((l = &project->libraries[i])->modules.count == 0)
			warnx("warning: %s: built by another Lean than %s, so "
			      "it is left out; run \"lake build\"",
			    l->path, s->lean.release.version);
	if (project->path != NULL && *project->unread != '\0' &&
	    !s->config.no_project_options)
		warnx("warning: %s: going on without its leanOptions, which "
		      "Lake would not give; set them with -D and "
		      "--no-project-options:\n%s",
		    project->path, project->unread);
	lean_check_request(&s->lean, project->path);
}

static int
answer(struct setup *s)
{
	const struct config *c = &s->config;
	struct engine engines[2] = { { .portable = c->portable } };
	struct engine *chosen = engines;
	struct buf out = { 0 };
	const char *native = NULL;
	bool judging = !pin_only && !c->print_pin;
	int status;

	if (judging)
		advisories_warn(&s->lean);
	if (!pin_only && (status = engine_choose(s, engines, &chosen)) != 0)
		return status;
	if (judging && chosen->portable && !c->portable)
		warnx("using the portable engine: on Lean %s the fast one %s "
		      "(see broker --exam)",
		    s->lean.release.version, engine_standing(&engines[0]));
	s->pin.engine = engine_name(chosen);
	pin_seal(&s->pin);
	if (judging && !c->no_native && !chosen->portable)
		native = native_find(&s->lean, &s->project, &s->pin);
	if (run_stopped())
		return EXIT_MACHINE;

	buf_puts(&out, "{\"pin\":");
	pin_put(&out, &s->pin);
	launch_put(&out, s, judging ? chosen : NULL, native);
	buf_puts(&out, "}\n");
	if (write_all(STDOUT_FILENO, out.data, out.len) == -1)
		err(EXIT_MACHINE, "standard output");
	return 0;
}

/* For make, which leaves this beside each engine. */
static int
print_sources(void)
{
	char digest[HASH_SIZE];
	int status;

	if ((status = engine_sources(digest)) == 0)
		puts(digest);
	return status;
}

int
main(int argc, char *argv[])
{
	static struct setup s;
	int status;

	setlinebuf(stderr); /* for those who log a message as it comes */
	configure(&s.config, argc, argv);
	if (sources)
		return print_sources();
	/* Root's jail runs as another user, and reads what we make. */
	umask(022);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	if ((status = set_up(&s)) != 0)
		return status;
	if (!pin_only && !s.config.print_pin)
		warn_of_project(&s);
	return s.config.exam ? report(&s) : answer(&s);
}

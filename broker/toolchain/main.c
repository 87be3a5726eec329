/* toolchain: tell broker, in one line of JSON, how to start an engine. */

#include <sys/stat.h>

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io.h"
#include "json.h"
#include "proofgate.h"
#include "toolchain.h"

#define USAGE                                                          \
	"usage: toolchain [-C project] [--engine path] [--no-native] " \
	"[--pin-only]\n"

struct options {
	const char *project;
	const char *engine;
	bool no_native;
	bool pin_only;
};

static void
parse_options(int argc, char *argv[], struct options *o)
{
	static const struct option known[] = {
		{ "engine", required_argument, NULL, 'e' },
		{ "help", no_argument, NULL, 'h' },
		{ "no-native", no_argument, NULL, 'n' },
		{ "pin-only", no_argument, NULL, 'p' },
		{ "project", required_argument, NULL, 'C' },
		{ "version", no_argument, NULL, 'v' },
		{ NULL, 0, NULL, 0 },
	};
	int c;

	while ((c = getopt_long(argc, argv, "C:", known, NULL)) != -1)
		switch (c) {
		case 'C':
			o->project = optarg;
			break;
		case 'e':
			if ((o->engine = realpath(optarg, NULL)) == NULL ||
			    access(o->engine, X_OK) == -1)
				err(EXIT_USAGE, "%s", optarg);
			break;
		case 'n':
			o->no_native = true;
			break;
		case 'p':
			o->pin_only = true;
			break;
		case 'h':
			fputs(USAGE "See proofgate-toolchain(7).\n", stdout);
			exit(0);
		case 'v':
			puts("toolchain (proofgate) " VERSION);
			exit(0);
		default:
			fputs(USAGE, stderr);
			exit(EXIT_USAGE);
		}
	if (optind < argc) {
		fputs(USAGE, stderr);
		exit(EXIT_USAGE);
	}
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

static void
warn_of_stale(const struct lean *lean, const struct project *project)
{
	const struct library *l;
	size_t i;

	for (i = 0; i < project->count; i++)
		if ((l = &project->libraries[i])->modules.count == 0)
			warnx("warning: %s: built by another Lean than %s, so "
			      "it is left out; run \"lake build\"",
			    l->path, lean->release.version);
	lean_check_request(lean, project->path);
}

/* Add a path, and what it is a link to, unless a folder above is there. */
static void
expose(struct list *paths, const char *path)
{
	const char *real = realpath(path, NULL);
	size_t i;

	if (real == NULL)
		return;
	if (strcmp(real, path) != 0)
		expose(paths, real);
	for (i = 0; i < paths->count; i++)
		if (has_prefix(path, paths->v[i]) &&
		    strchr("/", path[strlen(paths->v[i])]) != NULL)
			return;
	list_add(paths, path);
}

static void
expose_library(struct list *paths, const struct library *library)
{
	size_t i;

	expose(paths, library->path);
	for (i = 0; i < library->links.count; i++)
		expose(paths, library->links.v[i]);
}

static void
put_list(struct buf *out, const char *key, const char *flag, struct list list)
{
	size_t i;

	json_put_key(out, key);
	buf_putc(out, '[');
	for (i = 0; i < list.count; i++) {
		buf_puts(out, i > 0 ? "," : "");
		if (flag != NULL)
			buf_printf(out, "\"%s\",", flag);
		json_put_cstring(out, list.v[i]);
	}
	buf_putc(out, ']');
}

static void
put_pin(struct buf *out, const struct pin *pin)
{
	buf_puts(out, "\"pin\":{\"lean\":");
	json_put_cstring(out, pin->lean);
	buf_printf(out,
	    ",\"libraries\":\"%s\",\"verifier\":\"%s\",\"hash\":\"%s\"}",
	    pin->libraries, pin->verifier, pin->hash);
}

/* The jail sees libraries, and neither sources nor the rest of a prefix. */
static void
put_launch(struct buf *out, const struct lean *lean,
    const struct project *project, const char *engine, const char *native)
{
	struct list env = { 0 }, load = { 0 }, paths = { 0 };
	const char *search = "LEAN_PATH=";
	size_t i;

	expose(&paths, format("%s/lib", lean->prefix));
	expose_library(&paths, &lean->core);
	expose(&paths, engine);
	for (i = 0; i < project->count; i++) {
		/* Not every build of Lean would refuse another's files. */
		if (project->libraries[i].modules.count == 0)
			continue;
		expose_library(&paths, &project->libraries[i]);
		search = format("%s%s:", search, project->libraries[i].path);
	}
	lean_env(lean, &env);
	list_add(&env, format("%s%s", search, lean->core.path));
	if (native != NULL) {
		expose(&paths, native);
		list_add(&load, native);
	}

	json_put_key(out, "project");
	if (project->path != NULL)
		json_put_cstring(out, project->path);
	else
		buf_puts(out, "null");
	json_put_key(out, "engine");
	json_put_cstring(out, engine);
	put_list(out, "read", NULL, paths);
	put_list(out, "env", NULL, env);
	put_list(out, "args", "-D", project->options);
	json_put_key(out, "lacks");
	json_put_cstring(out, advisories_option(lean));
	put_list(out, "native", "--load", load);
}

static int
prepare(struct buf *out, const struct options *o, const struct lean *lean,
    const struct project *project, const struct pin *pin)
{
	const char *engine = o->engine, *native = NULL;
	int status;

	warn_of_stale(lean, project);
	advisories_warn(lean);
	if (engine == NULL && (status = engine_find(lean, pin, &engine)) != 0)
		return status;
	if (!o->no_native)
		native = native_find(lean, project, pin);
	put_launch(out, lean, project, engine, native);
	return run_stopped() ? EXIT_MACHINE : 0;
}

int
main(int argc, char *argv[])
{
	struct options o = { 0 };
	struct project project = { 0 };
	struct buf out = { 0 };
	struct lean lean;
	struct pin pin;
	int status;

	parse_options(argc, argv, &o);
	umask(
	    022); /* root's jail runs as another user, and reads what we make */
	if ((o.project != NULL &&
		(status = project_find(o.project, &project)) != 0) ||
	    (status = choose_lean(&lean, &project)) != 0 ||
	    (status = advisories_read(&lean)) != 0 ||
	    (status = pin_make(&lean, &project, o.engine, &pin)) != 0)
		return status;

	buf_putc(&out, '{');
	put_pin(&out, &pin);
	if (!o.pin_only &&
	    (status = prepare(&out, &o, &lean, &project, &pin)) != 0)
		return status;
	buf_puts(&out, "}\n");
	if (out.failed || write_all(STDOUT_FILENO, out.data, out.len) == -1)
		err(EXIT_MACHINE, "standard output");
	return 0;
}

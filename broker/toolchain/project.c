/*
 * A built Lake project, which we only read.  prelude/lake/Describe.lean says
 * where its libraries are and what options it sets, or else lake.c does.  The
 * answer is kept for as long as the files that it came from stay the same.
 */

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "toolchain.h"

#define DESCRIPTION_MAX (16 * MIB)
#define SCRIPT "lake/Describe.lean"
#define EXIT_BAD_PROJECT 2 /* of the script */

int
project_find(const char *name, struct project *project)
{
	const char *path = realpath(name, NULL);

	if (path == NULL || access(format("%s/.", path), X_OK) == -1) {
		warn("%s", name);
		return EXIT_USAGE;
	}
	if (access(format("%s/lakefile.toml", path), F_OK) == -1 &&
	    access(format("%s/lakefile.lean", path), F_OK) == -1) {
		warnx("%s: not a Lake project: it has no lakefile.toml or "
		      "lakefile.lean",
		    name);
		return EXIT_USAGE;
	}
	project->path = path;
	return 0;
}

static struct list
strings(const struct json *description, const char *key)
{
	const struct json *array = json_get(description, key), *item;
	struct list list = { 0 };

	JSON_FOREACH(item, array)
		list_add(&list, string_of(item));
	return list;
}

static void
hash_inputs(const struct json *description, char out[HASH_SIZE])
{
	struct list inputs = strings(description, "inputs");
	struct hash h;
	size_t i;

	hash_init(&h);
	for (i = 0; i < inputs.count; i++)
		hash_contents(&h, inputs.v[i]);
	hash_end(&h, out);
}

/* An entry is the hash of the inputs, its NUL, and the description. */
static const struct json *
recall(const char *entry)
{
	const struct json *description;
	struct buf text = { 0 };
	char now[HASH_SIZE];

	if (!cache_has(entry) ||
	    read_file(entry, DESCRIPTION_MAX, &text) == -1 ||
	    text.len < HASH_SIZE)
		return NULL;
	description =
	    parse_for_good(text.data + HASH_SIZE, text.len - HASH_SIZE);
	hash_inputs(description, now);
	return memcmp(now, text.data, HASH_SIZE) == 0 ? description : NULL;
}

static void
remember(const char *entry, const struct json *description)
{
	struct buf text = { 0 };
	char inputs[HASH_SIZE];

	hash_inputs(description, inputs);
	buf_add(&text, inputs, sizeof(inputs));
	json_put_raw(&text, description);
	cache_store(entry, text.data, text.len);
	buf_free(&text);
}

/* Did make build this program from today's script, and for this Lean? */
static bool
is_compiled_script(const char *program, const struct lean *lean)
{
	struct buf script = { 0 }, source = { 0 };

	return *lean->release.commit != '\0' &&
	    read_file(format("%s.source", program), MIB, &source) == 0 &&
	    read_file(own_file("prelude", SCRIPT), MIB, &script) == 0 &&
	    strcmp(buf_str(&source),
		format("%s\n%s", lean->release.commit, buf_str(&script))) == 0;
}

/* The compiled script only saves time, so its failures count for nothing. */
static bool
run_compiled_script(
    const char *path, const struct lean *lean, const char *scratch)
{
	const char *argv[] = { own_file("libexec", "describe"), lean->prefix,
		scratch, NULL };
	struct list env = { 0 };
	struct command describe = { .argv = argv, .env = &env, .cwd = path };
	struct buf output = { 0 };

	lean_build_env(lean, scratch, &env);
	lean_env(lean, &env);
	return is_compiled_script(argv[0], lean) &&
	    run(&describe, &output) == 0;
}

/* Returns the script's status. */
static int
ask_script(const char *path, const struct lean *lean, const char *scratch,
    struct buf *answer, struct buf *output)
{
	const char *argv[] = { format("%s/bin/lean", lean->prefix),
		format("--plugin=%s/libLake_shared.so", lean->core.path),
		"--run", own_file("prelude", SCRIPT), lean->prefix, scratch,
		NULL };
	struct list env = { 0 };
	struct command describe = { .argv = argv, .env = &env, .cwd = path };
	int status;

	lean_build_env(lean, scratch, &env);
	if (!run_compiled_script(path, lean, scratch) &&
	    (status = run(&describe, output)) != 0)
		return status;
	return read_file(
	    format("%s/project.json", scratch), DESCRIPTION_MAX, answer);
}

/* The project is blamed only if the script ran far enough to blame it. */
static int
ask_lake(const char *path, const struct lean *lean, struct buf *answer,
    struct buf *why)
{
	const char *scratch = scratch_make();
	struct buf of_lake = { 0 }, of_script = { 0 };
	int status;

	if (scratch == NULL)
		return EXIT_MACHINE;
	if ((status = ask_script(path, lean, scratch, answer, &of_script)) !=
	    0) {
		buf_reset(answer);
		if (lake_describe(path, lean, scratch, answer, &of_lake) ==
		    PASSED)
			status = 0;
	}
	remove_tree(scratch);
	if (status == 0)
		return 0;
	if (status == EXIT_BAD_PROJECT) {
		buf_printf(why,
		    "Lake cannot load it; does \"lake build\" succeed "
		    "there?\n%s",
		    last_words(&of_script));
		return EXIT_USAGE;
	}
	buf_printf(why,
	    "cannot read it with Lean %s in %s; does \"lake build\" succeed "
	    "there?\n%s",
	    lean->release.version, lean->prefix, last_words(&of_lake));
	return EXIT_MACHINE;
}

static int
describe(const struct project *project, const struct lean *lean,
    const struct json **out, struct buf *why)
{
	const char *path = project->path;
	struct buf answer = { 0 };
	const char *entry;
	struct hash h;
	int status;

	hash_init(&h);
	hash_string(&h, path);
	hash_string(&h, lean->release.version);
	hash_string(&h, lean->release.commit);
	hash_contents(&h, own_file("prelude", SCRIPT));
	hash_contents(&h, own_file("prelude", "lake/Options.lean"));
	entry = cache_entry("project", &h);
	if (!project->afresh && (*out = recall(entry)) != NULL)
		return 0;
	if ((status = ask_lake(path, lean, &answer, why)) != 0)
		return status;
	if ((*out = parse_for_good(buf_str(&answer), answer.len)) == NULL) {
		buf_puts(why, "its description is not JSON; is the disk full?");
		return EXIT_MACHINE;
	}
	remember(entry, *out);
	return 0;
}

/* A package of which nothing has been built adds nothing to the path. */
static int
add_library(struct project *project, const struct lean *lean, const char *path,
    const char *ir)
{
	struct library *library = &project->libraries[project->count];

	*library = (struct library){ .path = realpath(path, NULL), .ir = ir };
	if (library->path == NULL && errno == ENOENT)
		return 0;
	if (library->path == NULL) {
		warn("%s", path);
		return EXIT_USAGE;
	}
	if (strchr(library->path, ':') != NULL) {
		warnx("%s: Lean cannot search a path with a colon", path);
		return EXIT_USAGE;
	}
	if (library_scan(library, &lean->release) == -1)
		return EXIT_USAGE;
	project->count += library->modules.count + library->foreign > 0;
	return 0;
}

/* Lake leaves old modules lying about, so one that fits must be enough. */
static int
check_built(
    const struct project *project, const struct lean *lean, struct buf *why)
{
	const struct release *other;
	size_t i;

	for (i = 0; i < project->count; i++)
		if (project->libraries[i].modules.count > 0)
			return 0;
	if (project->count == 0) {
		if (project->empty)
			return 0;
		buf_puts(why, "not built; run \"lake build\" there");
		return EXIT_USAGE;
	}
	other = &project->libraries[project->count - 1].other;
	buf_printf(why,
	    "built by Lean %s (%s), but the Lean in %s is %s (%s); put the "
	    "project's own lean on PATH, or run \"lake build\" with this one",
	    *other->version != '\0' ? other->version : "of an unknown version",
	    other->commit, lean->prefix, lean->release.version,
	    lean->release.commit);
	return EXIT_MACHINE;
}

/* Where another toolchain might do better, the complaint is left in "why". */
int
project_open(struct project *project, const struct lean *lean, struct buf *why)
{
	const struct json *description;
	struct list ir, paths;
	size_t i;
	int status;

	if ((status = describe(project, lean, &description, why)) != 0)
		return status;
	paths = strings(description, "libraries");
	ir = strings(description, "ir");
	project->options = strings(description, "options");
	project->unread = string_of(json_get(description, "unread"));
	project->empty = json_true(json_get(description, "empty"));
	project->libraries =
	    need(calloc(paths.count + 1, sizeof(*project->libraries)));
	project->count = 0;
	for (i = 0; i < paths.count && i < ir.count; i++)
		if (add_library(project, lean, paths.v[i], ir.v[i]) != 0)
			return EXIT_USAGE;
	return check_built(project, lean, why);
}

/* A module counts for itself and for those below it.  Main is a program's. */
static size_t
weight(const struct list *modules, const char *module)
{
	const char *folder = format("%s/", module);
	size_t i, n = 1;

	if (strchr(module, '/') != NULL || strcmp(module, "Main") == 0)
		return 0;
	for (i = 0; i < modules->count; i++)
		n += has_prefix(modules->v[i], folder);
	return n;
}

/*
 * The module that problems are likeliest to import, as "A/B", or NULL: the
 * weightiest of the last package, which is the project's own if that is built.
 */
const char *
project_root(const struct project *project)
{
	const struct list *modules;
	const char *root = NULL;
	size_t i, j, most = 0, n;

	for (i = project->count; i > 0 && root == NULL; i--) {
		modules = &project->libraries[i - 1].modules;
		for (j = 0; j < modules->count; j++)
			if ((n = weight(modules, modules->v[j])) > most ||
			    root == NULL) {
				root = modules->v[j];
				most = n;
			}
	}
	return root;
}

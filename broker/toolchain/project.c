/*
 * A built Lake project, which we only read.  prelude/lake/Describe.lean says
 * where its libraries are and what options it sets; the answer is kept for as
 * long as the files that it came from stay the same.
 */

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "conf.h"
#include "io.h"
#include "json.h"
#include "proofgate.h"
#include "toolchain.h"

#define DESCRIPTION_MAX (16 * MIB)
#define EXIT_BAD_PROJECT 2 /* of Describe.lean */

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
	struct buf text;

	JSON_FOREACH(item, array) {
		text = (struct buf){ 0 };
		if (json_string(item, &text) == 0)
			list_add(&list, buf_str(&text));
	}
	return list;
}

static const struct json *
parse(const char *text, size_t len)
{
	return json_parse(
	    need(calloc(1, sizeof(struct json_doc))), text, len, 0);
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
	description = parse(text.data + HASH_SIZE, text.len - HASH_SIZE);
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
	if (!text.failed)
		cache_store(entry, text.data, text.len);
	buf_free(&text);
}

static int
ask_lake(const char *path, const struct lean *lean, const char *script,
    struct buf *answer, struct buf *why)
{
	const char *scratch = scratch_make();
	const char *argv[] = { format("%s/bin/lean", lean->prefix),
		format("--plugin=%s/libLake_shared.so", lean->core.path),
		"--run", script, lean->prefix, scratch, NULL };
	struct list env = { 0 };
	struct command describe = { .argv = argv, .env = &env, .cwd = path };
	struct buf output = { 0 };
	int status;

	if (scratch == NULL)
		return EXIT_MACHINE;
	lean_build_env(lean, scratch, &env);
	if ((status = run(&describe, &output)) == 0)
		status = read_file(format("%s/project.json", scratch),
		    DESCRIPTION_MAX, answer);
	remove_tree(scratch);
	if (status == 0)
		return 0;
	if (status == EXIT_BAD_PROJECT) {
		buf_printf(why,
		    "Lake cannot load it; does \"lake build\" succeed "
		    "there?\n%s",
		    last_words(&output));
		return EXIT_USAGE;
	}
	buf_printf(why,
	    "cannot read it with Lean %s in %s; proofgate-toolchain(7) names "
	    "the toolchains that work:\n%s",
	    lean->release.version, lean->prefix, last_words(&output));
	return EXIT_MACHINE;
}

static int
describe(const char *path, const struct lean *lean, const struct json **out,
    struct buf *why)
{
	char key[HASH_SIZE], script[PATH_MAX];
	struct buf answer = { 0 };
	const char *entry;
	struct hash h;
	int status;

	if (own_path(script, "prelude", "lake/Describe.lean") == -1)
		return EXIT_MACHINE;
	hash_init(&h);
	hash_string(&h, path);
	hash_field(&h, &lean->release, sizeof(lean->release));
	hash_contents(&h, script);
	hash_end(&h, key);
	if ((*out = recall(entry = cache_path("project", key))) != NULL)
		return 0;
	if ((status = ask_lake(path, lean, script, &answer, why)) != 0)
		return status;
	if ((*out = parse(buf_str(&answer), answer.len)) == NULL) {
		buf_printf(why, "%s wrote no JSON; is the disk full?", script);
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

	if ((status = describe(project->path, lean, &description, why)) != 0)
		return status;
	paths = strings(description, "libraries");
	ir = strings(description, "ir");
	project->options = strings(description, "options");
	project->empty = json_true(json_get(description, "empty"));
	project->libraries =
	    need(calloc(paths.count + 1, sizeof(*project->libraries)));
	project->count = 0;
	for (i = 0; i < paths.count && i < ir.count; i++)
		if (add_library(project, lean, paths.v[i], ir.v[i]) != 0)
			return EXIT_USAGE;
	return check_built(project, lean, why);
}

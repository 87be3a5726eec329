/*
 * Describing a project as prelude/lake/Describe.lean would, on releases where
 * that does not compile.  This needs only Lake's command line, and what a
 * lakefile may say.
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "toolchain.h"

#define LAKEFILE_MAX (16 * MIB)
#define SEARCH "LEAN_PATH="
#define SHADOW "/shadow."
#define ARGUMENT "argument " /* begins a line of Options.lean's */

struct lake {
	const struct lean *lean;
	struct workspace workspace;
	struct list env;
	struct buf answer, output; /* of its last command */
};

static enum result
run_lake(
    struct lake *l, const char *command, const char *first, const char *second)
{
	const char *argv[] = { format("%s/bin/lake", l->lean->prefix), command,
		first, second, NULL };
	struct command lake = { .argv = argv,
		.env = &l->env,
		.cwd = l->workspace.packages[0].shadow,
		.answer = &l->answer };
	int status = run(&lake, &l->output);

	if (status != 0)
		buf_puts(&l->output, buf_str(&l->answer));
	return result_of(status, &l->output);
}

/* The real folder for one in a shadow.  Old releases print relative paths. */
static const char *
unshadow(const struct workspace *w, const char *path)
{
	const char *found;
	unsigned long number;
	char *rest = NULL;

	if (*path != '/')
		path = format("%s/%s", w->packages[0].shadow, path);
	for (found = path; (found = strstr(found, SHADOW)) != NULL; found++)
		if ((number = strtoul(found + strlen(SHADOW), &rest, 10)) <
			w->count &&
		    *rest == '/')
			path = format("%s%s", w->packages[number].real, rest);
	return path;
}

/* Modules lie in BUILD/lib/lean, or BUILD/lib in old releases; C in BUILD/ir.
 */
static const char *
ir_beside(const char *library)
{
	return format(
	    "%s/..%s/ir", library, has_suffix(library, "/lean") ? "/.." : "");
}

static enum result
put_libraries(struct lake *l, struct buf *out)
{
	struct list folders = { 0 }, ir = { 0 }, libraries = { 0 }, lines;
	const char *path, *real;
	enum result result;
	size_t i;

	if ((result = run_lake(l, "env", NULL, NULL)) != PASSED)
		return result;
	lines = list_split(buf_str(&l->answer), "\n");
	for (i = 0; i < lines.count; i++)
		if (has_prefix(lines.v[i], SEARCH))
			folders = list_split(lines.v[i] + strlen(SEARCH), ":");
	if (folders.count == 0) {
		buf_puts(&l->output, "lake env printed no LEAN_PATH");
		return FAILED;
	}
	for (i = 0; i < folders.count; i++) {
		path = unshadow(&l->workspace, folders.v[i]);
		if ((real = realpath(path, NULL)) != NULL &&
		    strcmp(real, need(realpath(l->lean->core.path, NULL))) == 0)
			continue;
		list_add(&libraries, path);
		list_add(&ir, ir_beside(path));
	}
	list_put(out, "libraries", &libraries);
	list_put(out, "ir", &ir);
	return PASSED;
}

/* The "name=value" of each -D among the arguments that the script printed. */
static struct list
definitions(const char *printed)
{
	struct list lines = list_split(printed, "\n"), options = { 0 };
	const char *word;
	bool wanted = false;
	size_t i;

	for (i = 0; i < lines.count; i++) {
		if (!has_prefix(lines.v[i], ARGUMENT))
			continue;
		word = lines.v[i] + strlen(ARGUMENT);
		if (wanted)
			list_add(&options, word);
		else if (has_prefix(word, "-D") && word[2] != '\0')
			list_add(&options, word + 2);
		wanted = strcmp(word, "-D") == 0;
	}
	return options;
}

/* Add a script to the shadow's lakefile, which Lake can put into Lean. */
static enum result
run_script(struct lake *l, const char *lakefile)
{
	struct buf text = { 0 };
	enum result result;

	if (access(lakefile, F_OK) == -1 &&
	    (result = run_lake(l, "translate-config", "lean", lakefile)) !=
		PASSED)
		return result;
	if (read_file(lakefile, LAKEFILE_MAX, &text) == 0) {
		buf_putc(&text, '\n');
		if (read_file(own_file("prelude", "lake/Options.lean"),
			LAKEFILE_MAX, &text) == 0 &&
		    scratch_write(lakefile, &text) == 0)
			return run_lake(l, "run", "proofgateOptions", NULL);
	}
	buf_printf(&l->output, "%s: %s", lakefile, strerror(errno));
	return TRANSIENT;
}

/* Libraries are of use without the options, so only trouble fails this. */
static enum result
put_options(struct lake *l, struct buf *out)
{
	const char *root = l->workspace.packages[0].shadow;
	const char *lakefile = format("%s/lakefile.lean", root);
	struct buf text = { 0 };
	struct list options;
	enum result result;

	if (read_file(lakefile, LAKEFILE_MAX, &text) == -1)
		read_file(
		    format("%s/lakefile.toml", root), LAKEFILE_MAX, &text);
	if (l->workspace.count == 1 && !strstr(buf_str(&text), "lean_lib"))
		buf_puts(out, ",\"empty\":true");
	if (strstr(buf_str(&text), "leanOptions") == NULL &&
	    strstr(buf_str(&text), "LeanArgs") == NULL)
		return PASSED;
	if ((result = run_script(l, lakefile)) == PASSED) {
		options = definitions(buf_str(&l->answer));
		list_put(out, "options", &options);
	} else
		json_add_string(out, "unread", last_words(&l->output));
	return result == TRANSIENT ? TRANSIENT : PASSED;
}

/* Lake's messages should name the project's files, and not the shadow's. */
static void
put_complaint(const struct lake *l, struct buf *why)
{
	const struct package *p, *end;
	const char *text = last_words(&l->output);

	end = l->workspace.packages + l->workspace.count;
	while (*text != '\0') {
		for (p = end; p > l->workspace.packages; p--)
			if (has_prefix(text, p[-1].shadow))
				break;
		if (p == l->workspace.packages)
			buf_putc(why, *text++);
		else {
			buf_puts(why, p[-1].real);
			text += strlen(p[-1].shadow);
		}
	}
}

enum result
lake_describe(const char *project, const struct lean *lean, const char *scratch,
    struct buf *out, struct buf *why)
{
	struct lake l = { .lean = lean };
	enum result result;

	if (shadow_make(project, scratch, &l.workspace, why) == -1)
		return result_of(1, why);
	lean_build_env(lean, scratch, &l.env);
	list_add(&l.env, "GIT_ALLOW_PROTOCOL=");
	buf_putc(out, '{');
	list_put(out, "inputs", &l.workspace.inputs);
	if ((result = put_libraries(&l, out)) != PASSED ||
	    (result = put_options(&l, out)) != PASSED)
		put_complaint(&l, why);
	buf_putc(out, '}');
	return result;
}

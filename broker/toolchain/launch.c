/* How an engine is started, and what its jail must see. */

#include <stdlib.h>
#include <string.h>

#include "toolchain.h"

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

/* Add an argument that names a file, after "option" if any. */
static void
add_file(
    struct list *argv, struct list *paths, const char *option, const char *path)
{
	if (option != NULL)
		list_add(argv, option);
	list_add(argv, path);
	expose(paths, path);
}

static void
put_command(struct buf *out, struct list *paths, const struct engine *e)
{
	struct list argv = { 0 };

	if (e->portable) {
		add_file(&argv, paths, NULL, own_file("libexec", "launcher"));
		add_file(&argv, paths, "--engine", e->path);
		add_file(&argv, paths, "--preload",
		    own_file("libexec", "confine.so"));
	} else
		add_file(&argv, paths, NULL, e->path);
	json_add_string(out, "engine", e->path);
	list_put(out, "command", &argv);
}

static void
put_env(struct buf *out, struct list *paths, const struct setup *s)
{
	const struct library *l;
	struct list env = { 0 }, search = { 0 };
	size_t i;

	for (i = 0; i < s->project.count; i++) {
		/* Not every build of Lean would refuse another's files. */
		if ((l = &s->project.libraries[i])->modules.count == 0)
			continue;
		expose_library(paths, l);
		list_add(&search, l->path);
	}
	list_add(&search, s->lean.core.path);
	lean_env(&s->lean, &env);
	list_add(&env, format("LEAN_PATH=%s", list_join(&search, ":")));
	list_put(out, "env", &env);
}

/*
 * The members of our answer that follow the pin; with no engine, the project
 * alone.  The jail sees libraries, and neither sources nor the rest of a
 * prefix.
 */
void
launch_put(struct buf *out, const struct setup *s, const struct engine *e,
    const char *native)
{
	struct list args = { 0 }, load = { 0 }, paths = { 0 };
	size_t i;

	json_put_key(out, "project");
	if (s->project.path != NULL)
		json_put_cstring(out, s->project.path);
	else
		buf_puts(out, "null");
	if (e == NULL)
		return;

	expose(&paths, format("%s/lib", s->lean.prefix));
	expose_library(&paths, &s->lean.core);
	put_command(out, &paths, e);
	put_env(out, &paths, s);
	for (i = 0; i < s->options.count; i++) {
		list_add(&args, "-D");
		list_add(&args, s->options.v[i]);
	}
	list_put(out, "args", &args);
	json_add_string(out, "lacks", advisories_option(&s->lean));
	if (native != NULL)
		add_file(&load, &paths, "--load", native);
	list_put(out, "native", &load);
	list_put(out, "read", &paths);
}

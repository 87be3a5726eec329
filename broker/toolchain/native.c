/*
 * A project's tactics as one shared library, so that provers need not
 * interpret them.  No run waits for it.  The cache holds
 *
 *	object-KEY	a compiled module, by its C; see objects.c
 *	library-KEY	a library, by its objects
 *	tactics-KEY	a link to one, or an empty file for none, by the project
 */

#include <sys/stat.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "toolchain.h"

#define TRIAL_CPU_SECONDS 30

static struct command
in_scratch(const struct native *n, const char *const *argv)
{
	return (
	    struct command){ .argv = argv, .env = &n->env, .cwd = n->scratch };
}

static int
put(struct native *n, const char *name, const struct buf *text)
{
	const char *path = format("%s/%s", n->scratch, name);

	if (scratch_write(path, text) == -1)
		return blame_file(&n->output, path);
	return 0;
}

/* An entry point that makes the library a plugin, for try_out() alone. */
static int
put_entry_point(struct native *n)
{
	struct buf c = { 0 };
	size_t i;

	buf_puts(&c,
	    "#include <lean/lean.h>\n"
	    "#define RUN(f) lean_object *f(uint8_t); "
	    "if (lean_io_result_is_error(r = f(0))) return r;\n"
	    "LEAN_EXPORT lean_object *initialize_tactics(uint8_t builtin) {\n"
	    "lean_object *r;\n");
	for (i = 0; i < n->initializers.count; i++)
		buf_printf(&c, "RUN(%s)\n", n->initializers.v[i]);
	buf_puts(&c, "return r; }\n");
	return put(n, "entry.c", &c);
}

/* A symbol that is missing must show now, and not in a prover. */
static int
link_library(struct native *n)
{
	struct list argv = objects_compiler(&n->setup->lean, "tactics.so");
	static const char *const runtime[] = { "leanshared", "leanshared_1",
		"leanshared_2", "Init_shared" };
	struct buf names = { 0 };
	struct command cc;
	const char *path;
	size_t i;

	for (i = 0; i < n->objects.count; i++)
		buf_printf(&names, "..%s\n", strrchr(n->objects.v[i], '/'));
	if (put(n, "objects", &names) == -1 || put_entry_point(n) == -1)
		return -1;
	list_add(&argv, "-shared");
	list_add(&argv, "-Wl,-z,defs,-Bsymbolic-functions,--as-needed");
	list_add(&argv, "entry.c");
	list_add(&argv, "@objects");
	list_add(&argv, format("-L%s", n->setup->lean.core.path));
	for (i = 0; i < nitems(runtime); i++) {
		path =
		    format("%s/lib%s.so", n->setup->lean.core.path, runtime[i]);
		if (access(path, F_OK) == 0)
			list_add(&argv, format("-l%s", runtime[i]));
	}
	list_add(&argv, "-lm");
	cc = in_scratch(n, argv.v);
	return run(&cc, &n->output);
}

/* A constant that the interpreter would never compute may crash, or not end. */
static int
try_out(struct native *n)
{
	const char *argv[] = { format("%s/bin/lean", n->setup->lean.prefix),
		"--plugin=tactics.so", "--stdin", NULL };
	struct command lean = in_scratch(n, argv);

	lean.cpu_seconds = TRIAL_CPU_SECONDS;
	return run(&lean, &n->output);
}

/* The link is relative, so that the cache may be moved. */
static int
make_library(struct native *n, const char *entry)
{
	const char *library, *link = format("%s/link", n->scratch);
	struct hash h;
	size_t i;

	objects_key(&h, &n->setup->lean);
	for (i = 0; i < n->objects.count; i++)
		hash_string(&h, basename(n->objects.v[i]));
	if (!cache_has(library = cache_entry("library", &h))) {
		if (objects_compile(n) != 0 || link_library(n) != 0 ||
		    try_out(n) != 0)
			return -1;
		if (rename(format("%s/tactics.so", n->scratch), library) == -1)
			return blame_file(&n->output, library);
	}
	if (symlink(basename(library), link) == -1 || rename(link, entry) == -1)
		return blame_file(&n->output, entry);
	return 0;
}

/* Returns -1 with the cause in "output". */
static int
make_entry(struct native *n, const char *entry)
{
	int result;

	if ((n->scratch = scratch_make()) == NULL) {
		buf_puts(&n->output, "there is no folder to work in");
		return -1;
	}
	lean_build_env(&n->setup->lean, n->scratch, &n->env);
	result = make_library(n, entry);
	remove_tree(n->scratch);
	return result;
}

/* Whoever waits for the lock takes over where its holder stops. */
static int
take_turn(struct native *n, const char *entry)
{
	int lock, result;

	lock =
	    cache_lock(format("%s-lock", entry), n->behind ? NULL : "tactics");
	result = cache_has(entry) ? 0 : make_entry(n, entry);
	if (lock != -1)
		close(lock);
	return result;
}

/* Lean's options are no part of this, so one library serves them all. */
static const char *
entry_of(const struct setup *s)
{
	const struct library *l = s->project.libraries;
	struct hash h;

	objects_key(&h, &s->lean);
	hash_string(&h, s->pin.verifier);
	for (; l < s->project.libraries + s->project.count; l++)
		hash_field(&h, &l->digest, sizeof(l->digest));
	return cache_entry("tactics", &h);
}

/* Is nothing left to compile?  Then "library" is set, if there is one. */
bool
native_find(const struct setup *s, const char **library)
{
	const char *entry;
	struct stat st;

	if (s->project.count == 0)
		return true;
	if (!cache_has(entry = entry_of(s)))
		return false;
	if (stat(entry, &st) == 0 && st.st_size > 0)
		*library = realpath(entry, NULL);
	return true;
}

/* The objects are named before any wait, while the project is as "s" has it. */
int
native_build(const struct setup *s, bool behind)
{
	struct native n = { .setup = s, .behind = behind };
	const char *library;

	if (native_find(s, &library))
		return 0;
	modules_choose(&s->project, &n.sources, &n.initializers);
	if (n.sources.count == 0) {
		cache_store(entry_of(s), "", 0);
		return 0;
	}
	if (cache_folder() == NULL)
		buf_puts(&n.output, "no cache folder; set XDG_CACHE_HOME");
	else if (objects_name(&n) == 0 && take_turn(&n, entry_of(s)) == 0)
		return 0;
	if (!run_stopped())
		warnx("warning: %s: its tactics will be interpreted, as "
		      "compiling them failed; --no-native skips the try:\n%s",
		    s->project.path, last_words(&n.output));
	return EXIT_MACHINE;
}

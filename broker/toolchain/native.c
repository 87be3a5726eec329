/*
 * A project's tactics as one shared library, so that provers need not
 * interpret them.  This only saves time: whatever goes wrong, we warn and do
 * without.  The cache holds
 *
 *	object-KEY	a compiled module, by its C
 *	library-KEY	a library, by its objects
 *	tactics-KEY	a link to one, or an empty file for none, by the pin
 */

#include <sys/stat.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "toolchain.h"

#define TRIAL_CPU_SECONDS 30

struct build {
	const struct lean *lean;
	const char *project;
	const char *scratch;
	struct list env;
	struct list sources, initializers, objects; /* one of each a module */
	struct buf output;			    /* of the last step */
};

/* Lake's, but for -O3, which takes far longer for nothing. */
static const char *const cflags[] = { "-O1", "-w", "-fPIC", "-DNDEBUG",
	"-DLEAN_EXPORTING", "-fvisibility=hidden", "-ffp-contract=off",
	"-fno-semantic-interposition", "-foptimize-sibling-calls",
	"-fstack-clash-protection" };

static void
start_key(struct hash *h, const struct lean *lean)
{
	size_t i;

	hash_init(h);
	hash_field(h, &lean->core.digest, sizeof(lean->core.digest));
	for (i = 0; i < nitems(cflags); i++)
		hash_string(h, cflags[i]);
}

static struct list
compiler(const struct build *b, const char *output)
{
	struct list argv = { 0 };
	size_t i;

	list_add(&argv, "cc");
	for (i = 0; i < nitems(cflags); i++)
		list_add(&argv, cflags[i]);
	list_add(&argv, format("-I%s/include", b->lean->prefix));
	list_add(&argv, "-o");
	list_add(&argv, output);
	return argv;
}

static struct command
in_scratch(const struct build *b, const char *const *argv)
{
	return (
	    struct command){ .argv = argv, .env = &b->env, .cwd = b->scratch };
}

/* What was compiled is kept even if the rest was not. */
static int
compile_missing(struct build *b)
{
	size_t count = b->sources.count, i;
	struct command *commands = need(calloc(count + 1, sizeof(*commands)));
	bool *done = need(calloc(count + 1, sizeof(*done)));
	struct list argv, built = { 0 }, wanted = { 0 };
	int result;

	for (i = 0; i < count; i++) {
		if (cache_has(b->objects.v[i]))
			continue;
		list_add(&built, format("%s/%zu.o", b->scratch, i));
		argv = compiler(b, built.v[wanted.count]);
		list_add(&argv, "-c");
		list_add(&argv, b->sources.v[i]);
		commands[wanted.count] = in_scratch(b, argv.v);
		list_add(&wanted, b->objects.v[i]);
	}
	if (wanted.count > 0)
		warnx("%s: compiling its tactics, once (modules: %zu); "
		      "--no-native does without",
		    b->project, wanted.count);
	result = run_all(commands, wanted.count, done, &b->output);
	for (i = 0; i < wanted.count; i++)
		if (done[i] && rename(built.v[i], wanted.v[i]) == -1)
			result = blame_file(&b->output, wanted.v[i]);
	free(commands);
	free(done);
	return result;
}

static int
put(struct build *b, const char *name, const struct buf *text)
{
	const char *path = format("%s/%s", b->scratch, name);

	if (scratch_write(path, text) == -1)
		return blame_file(&b->output, path);
	return 0;
}

/* An entry point that makes the library a plugin, for try_out() alone. */
static int
put_entry_point(struct build *b)
{
	struct buf c = { 0 };
	size_t i;

	buf_puts(&c,
	    "#include <lean/lean.h>\n"
	    "#define RUN(f) lean_object *f(uint8_t); "
	    "if (lean_io_result_is_error(r = f(0))) return r;\n"
	    "LEAN_EXPORT lean_object *initialize_tactics(uint8_t builtin) {\n"
	    "lean_object *r;\n");
	for (i = 0; i < b->initializers.count; i++)
		buf_printf(&c, "RUN(%s)\n", b->initializers.v[i]);
	buf_puts(&c, "return r; }\n");
	return put(b, "entry.c", &c);
}

/* A symbol that is missing must show now, and not in a prover. */
static int
link_library(struct build *b)
{
	struct list argv = compiler(b, "tactics.so");
	static const char *const runtime[] = { "leanshared", "leanshared_1",
		"leanshared_2", "Init_shared" };
	struct buf names = { 0 };
	struct command cc;
	const char *path;
	size_t i;

	for (i = 0; i < b->objects.count; i++)
		buf_printf(&names, "..%s\n", strrchr(b->objects.v[i], '/'));
	if (put(b, "objects", &names) == -1 || put_entry_point(b) == -1)
		return -1;
	list_add(&argv, "-shared");
	list_add(&argv, "-Wl,-z,defs,-Bsymbolic-functions,--as-needed");
	list_add(&argv, "entry.c");
	list_add(&argv, "@objects");
	list_add(&argv, format("-L%s", b->lean->core.path));
	for (i = 0; i < nitems(runtime); i++) {
		path = format("%s/lib%s.so", b->lean->core.path, runtime[i]);
		if (access(path, F_OK) == 0)
			list_add(&argv, format("-l%s", runtime[i]));
	}
	list_add(&argv, "-lm");
	cc = in_scratch(b, argv.v);
	return run(&cc, &b->output);
}

/* A constant that the interpreter would never compute may crash, or not end. */
static int
try_out(struct build *b)
{
	const char *argv[] = { format("%s/bin/lean", b->lean->prefix),
		"--plugin=tactics.so", "--stdin", NULL };
	struct command lean = in_scratch(b, argv);

	lean.cpu_seconds = TRIAL_CPU_SECONDS;
	return run(&lean, &b->output);
}

static int
make_library(struct build *b, const char *entry)
{
	const char *library, *link = format("%s/link", b->scratch);
	struct hash all, one;
	size_t i;

	start_key(&all, b->lean);
	for (i = 0; i < b->sources.count; i++) {
		start_key(&one, b->lean);
		if (hash_contents(&one, b->sources.v[i]) == -1)
			return blame_file(&b->output, b->sources.v[i]);
		list_add(&b->objects, cache_entry("object", &one));
		hash_string(&all, b->objects.v[i]);
	}
	if (!cache_has(library = cache_entry("library", &all))) {
		if (compile_missing(b) != 0 || link_library(b) != 0 ||
		    try_out(b) != 0)
			return -1;
		if (rename(format("%s/tactics.so", b->scratch), library) == -1)
			return blame_file(&b->output, library);
	}
	if (symlink(library, link) == -1 || rename(link, entry) == -1)
		return blame_file(&b->output, entry);
	return 0;
}

static void
make_entry(
    const struct lean *lean, const struct project *project, const char *entry)
{
	struct build b = { .lean = lean, .project = project->path };

	modules_choose(project, &b.sources, &b.initializers);
	if (b.sources.count == 0) {
		cache_store(entry, "", 0);
		return;
	}
	if ((b.scratch = scratch_make()) == NULL)
		return;
	lean_build_env(lean, b.scratch, &b.env);
	if (make_library(&b, entry) == -1 && !run_stopped())
		warnx("warning: %s: its tactics will be interpreted, as "
		      "compiling them failed; --no-native skips the try:\n%s",
		    b.project, last_words(&b.output));
	remove_tree(b.scratch);
}

/* The library for provers to load, or NULL. */
const char *
native_find(const struct lean *lean, const struct project *project,
    const struct pin *pin)
{
	const char *entry = cache_path("tactics", pin->hash);
	struct stat st;
	int lock;

	if (project->count == 0 || entry == NULL)
		return NULL;
	if (!cache_has(entry)) {
		lock = cache_lock("tactics");
		if (!cache_has(entry))
			make_entry(lean, project, entry);
		close(lock);
	}
	return stat(entry, &st) == 0 && st.st_size > 0 ? realpath(entry, NULL) :
							 NULL;
}

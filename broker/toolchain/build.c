/* An engine that fits the toolchain: the one that make built, or a new one. */

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "toolchain.h"

const char *
engine_name(const struct engine *e)
{
	return e->portable ? "portable" : "fast";
}

/* The name of the program, of its makefile and of its kind in the cache. */
static const char *
file_name(const struct engine *e)
{
	return e->portable ? "portable" : "engine";
}

/* Add all that a build depends on. */
void
engine_key(struct hash *h, const struct setup *s, const struct engine *e)
{
	hash_string(h, file_name(e));
	hash_string(h, s->lean.prefix);
	hash_field(h, &s->lean.core.digest, sizeof(s->lean.core.digest));
	hash_string(h, s->pin.verifier);
}

static const char *
cached_path(const struct setup *s, const struct engine *e)
{
	char key[HASH_SIZE];
	struct hash h;

	hash_init(&h);
	engine_key(&h, s, e);
	hash_end(&h, key);
	return cache_path(file_name(e), key);
}

/* Was it built for this commit, and has this runtime all that it calls? */
static bool
fits(const char *program, const struct lean *lean, struct buf *output)
{
	return lean_ask(lean, program, "--toolchain", output) == 0 &&
	    has_prefix(buf_str(output), format("%s ", lean->release.commit));
}

/* Is it built already?  Then set its path. */
bool
engine_find(const struct setup *s, struct engine *e)
{
	const struct lean *lean = &s->lean;

	e->path = own_file("libexec", file_name(e));
	/* A Lean built outside Git has no commit to be known by. */
	if (*lean->release.commit != '\0' && access(e->path, X_OK) == 0 &&
	    fits(e->path, lean, &e->why))
		return true;
	e->path = cached_path(s, e);
	if (cache_has(e->path) && fits(e->path, lean, &e->why))
		return true;
	e->path = NULL;
	return false;
}

/* Without this, a build would fail late, and for no fault of Lean's. */
static bool
cc_works(struct command cc, struct buf *output)
{
	const char *argv[] = { "cc", "-xc", "-", "-o", "empty", NULL };

	cc.argv = argv;
	cc.input = "#include <stdio.h>\nint main(void) { return 0; }\n";
	return run(&cc, output) == 0;
}

static enum result
compile(const struct lean *lean, struct engine *e, const char *scratch)
{
	const char *argv[] = { "make", "-s", format("-j%zu", usable_cores()),
		"-f", own_file("prelude", format("%s.mk", file_name(e))),
		format("LEAN_ROOT=%s", lean->prefix), format("OUT=%s", scratch),
		format("LIB=%s", own_file("libexec", "lib.a")), NULL };
	struct list env = { 0 };
	struct command make = { .argv = argv, .env = &env, .cwd = scratch };

	lean_build_env(lean, scratch, &env);
	if (!e->portable && !cc_works(make, &e->why))
		return TROUBLED;
	warnx("building the %s engine for Lean %s in %s, once; this takes a "
	      "minute or two",
	    engine_name(e), lean->release.version, lean->prefix);
	return result_of(run(&make, &e->why), &e->why);
}

static enum result
keep(const struct setup *s, struct engine *e, const char *built)
{
	const char *path = cached_path(s, e);

	if (!fits(built, &s->lean, &e->why)) {
		buf_printf(&e->why, "\nit does not run on commit %s",
		    s->lean.release.commit);
		return result_of(1, &e->why);
	}
	if (rename(built, path) == -1) {
		buf_reset(&e->why);
		buf_printf(&e->why, "%s: %s", path, strerror(errno));
		return TROUBLED;
	}
	e->path = path;
	return PASSED;
}

/* Build it into the cache, and set its path. */
enum result
engine_build(const struct setup *s, struct engine *e)
{
	const char *scratch = scratch_make();
	enum result result;

	if (scratch == NULL) {
		buf_reset(&e->why);
		buf_puts(&e->why, "there is no folder to build it in");
		return TROUBLED;
	}
	if ((result = compile(&s->lean, e, scratch)) == PASSED)
		result = keep(s, e, format("%s/%s", scratch, file_name(e)));
	remove_tree(scratch);
	return result;
}

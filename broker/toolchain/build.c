/* An engine that fits the toolchain: the one that make built, or a new one. */

#include <err.h>
#include <stdio.h>
#include <unistd.h>

#include "base/io.h"
#include "proc/host.h"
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

/* The cache's entry of this kind, by all that a build depends on. */
const char *
engine_entry(const char *kind, const struct setup *s, const struct engine *e)
{
	struct hash h;

	hash_init(&h);
	hash_string(&h, file_name(e));
	hash_string(&h, s->lean.prefix);
	hash_field(&h, &s->lean.core.digest, sizeof(s->lean.core.digest));
	hash_string(&h, s->pin.verifier);
	return cache_entry(kind, &h);
}

/* Was it built for this commit, and has this runtime all that it calls? */
static enum result
check_fit(const char *program, const struct lean *lean, struct buf *output)
{
	int status = lean_ask(lean, program, "--toolchain", output);

	if (status == 0 &&
	    !has_prefix(buf_str(output), format("%s ", lean->release.commit)))
		return FAILED;
	return result_of(status, output);
}

/* Did make build it from the sources that are in prelude/ now? */
static bool
is_current(const char *program)
{
	struct buf then = { 0 };
	char now[HASH_SIZE];

	return read_file(format("%s.sources", program), KIB, &then) == 0 &&
	    engine_sources(now) == 0 && has_prefix(buf_str(&then), now);
}

/* Is it built already?  Then set its path. */
bool
engine_find(const struct setup *s, struct engine *e)
{
	const struct lean *lean = &s->lean;

	e->path = own_file("libexec", file_name(e));
	/* A Lean built outside Git has no commit to be known by. */
	if (*lean->release.commit != '\0' && access(e->path, X_OK) == 0 &&
	    is_current(e->path) && check_fit(e->path, lean, &e->why) == PASSED)
		return true;
	e->path = engine_entry(file_name(e), s, e);
	if (cache_has(e->path) && check_fit(e->path, lean, &e->why) == PASSED)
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
	cc.input = "#include <bsd/stdlib.h>\n#include <sha2.h>\n"
		   "int main(void) { return 0; }\n";
	return run(&cc, output) == 0;
}

static bool
link_into(
    const char *scratch, const char *name, const char *target, struct buf *why)
{
	const char *path = format("%s/%s", scratch, name);

	if (symlink(target, path) == 0)
		return true;
	blame_file(why, path);
	return false;
}

/* make cannot take a path with a space, so it is given links. */
static enum result
compile(const struct lean *lean, struct engine *e, const char *scratch)
{
	const char *argv[] = { "make", "-s", format("-j%lld", host_cores()),
		"-f", format("prelude/%s.mk", file_name(e)), "LEAN_ROOT=lean",
		"OUT=out", "LIB=libexec/lib.a", NULL };
	struct list env = { 0 };
	struct command make = { .argv = argv, .env = &env, .cwd = scratch };

	if (!link_into(scratch, "lean", lean->prefix, &e->why) ||
	    !link_into(scratch, "prelude", own_file("prelude", ""), &e->why) ||
	    !link_into(scratch, "libexec", own_file("libexec", ""), &e->why))
		return TRANSIENT;
	lean_build_env(lean, scratch, &env);
	if (!e->portable && !cc_works(make, &e->why))
		return TRANSIENT;
	warnx("building the %s engine for Lean %s in %s, once; this takes a "
	      "minute or two",
	    engine_name(e), lean->release.version, lean->prefix);
	return result_of(run(&make, &e->why), &e->why);
}

static enum result
keep(const struct setup *s, struct engine *e, const char *built)
{
	const char *path = engine_entry(file_name(e), s, e);
	enum result result;

	if ((result = check_fit(built, &s->lean, &e->why)) != PASSED) {
		buf_printf(&e->why, "\nit does not run on commit %s",
		    s->lean.release.commit);
		return result;
	}
	if (rename(built, path) == -1) {
		blame_file(&e->why, path);
		return TRANSIENT;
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
		return TRANSIENT;
	}
	if ((result = compile(&s->lean, e, scratch)) == PASSED)
		result = keep(s, e, format("%s/out/%s", scratch, file_name(e)));
	remove_tree(scratch);
	return result;
}

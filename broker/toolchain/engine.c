/* An engine that fits the toolchain: the one that make built, or a new one. */

#include <err.h>
#include <stdio.h>
#include <unistd.h>

#include "conf.h"
#include "proofgate.h"
#include "toolchain.h"

/* Was it built for this commit, and has this runtime all that it calls? */
static bool
fits(const char *engine, const struct lean *lean, struct buf *output)
{
	return lean_ask(lean, engine, "--toolchain", output) == 0 &&
	    has_prefix(buf_str(output), format("%s ", lean->release.commit));
}

static int
compile(const struct lean *lean, const char *scratch, struct buf *output)
{
	char lib[PATH_MAX], makefile[PATH_MAX];
	const char *argv[] = { "make", "-s", format("-j%zu", usable_cores()),
		"-f", makefile, format("LEAN_ROOT=%s", lean->prefix),
		format("OUT=%s", scratch), NULL, NULL };
	struct list env = { 0 };
	struct command make = { .argv = argv, .env = &env, .cwd = scratch };

	if (own_path(makefile, "prelude", "engine.mk") == -1 ||
	    own_path(lib, "libexec", "lib.a") == -1)
		return -1;
	argv[nitems(argv) - 2] = format("LIB=%s", lib);
	lean_build_env(lean, scratch, &env);
	return run(&make, output) == 0 ? 0 : -1;
}

static int
build(const struct lean *lean, const char *engine)
{
	const char *built, *scratch = scratch_make();
	struct buf output = { 0 };
	int status = EXIT_MACHINE;

	if (scratch == NULL)
		return EXIT_MACHINE;
	warnx("building an engine for Lean %s in %s, once; this takes a "
	      "minute or two",
	    lean->release.version, lean->prefix);
	built = format("%s/engine", scratch);
	if (compile(lean, scratch, &output) == -1 ||
	    !fits(built, lean, &output))
		warnx("the engine will not build for Lean %s in %s; it needs "
		      "make, cc and one of the toolchains that "
		      "proofgate-toolchain(7) names:\n%s",
		    lean->release.version, lean->prefix, last_words(&output));
	else if (rename(built, engine) == -1)
		warn("%s", engine);
	else
		status = 0;
	remove_tree(scratch);
	return status;
}

int
engine_find(const struct lean *lean, const struct pin *pin, const char **engine)
{
	char key[HASH_SIZE], own[PATH_MAX];
	struct buf output = { 0 };
	struct hash h;
	int lock, status;

	if (own_path(own, "libexec", "engine") == -1)
		return EXIT_MACHINE;
	/* A Lean built outside Git has no commit to be known by. */
	if (*lean->release.commit != '\0' && fits(own, lean, &output)) {
		*engine = format("%s", own);
		return 0;
	}
	if (run_stopped())
		return EXIT_MACHINE;

	hash_init(&h);
	hash_string(&h, lean->prefix);
	hash_field(&h, &lean->core.digest, sizeof(lean->core.digest));
	hash_string(&h, pin->verifier);
	hash_end(&h, key);
	if (cache_has(*engine = cache_path("engine", key)) &&
	    fits(*engine, lean, &output))
		return 0;
	lock = cache_lock("engine");
	if (cache_has(*engine) && fits(*engine, lean, &output))
		status = 0;
	else
		status = run_stopped() ? EXIT_MACHINE : build(lean, *engine);
	close(lock);
	return status;
}

/*
 * Compiling a project's modules, each to an object in the cache.  The work may
 * be cut short at any moment, so each is kept as soon as it is done, and the
 * small ones go first.
 */

#include <sys/param.h>
#include <sys/stat.h>

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/diag.h"
#include "proc/host.h"
#include "toolchain.h"

#define COMPILER_MIB 1024 /* what one may take for a large module */
#define REPORTS 10	  /* of progress, where there is no terminal */

struct unit {
	const char *source, *built, *object;
	off_t size;
};

struct progress {
	const struct native *native;
	struct buf units; /* those that are missing */
	size_t done;	  /* by this process or an earlier one */
	const char *why;  /* an object was not kept */
};

/* Lake's, but for -O3, which takes far longer for nothing. */
static const char *const cflags[] = { "-O1", "-w", "-fPIC", "-DNDEBUG",
	"-DLEAN_EXPORTING", "-fvisibility=hidden", "-ffp-contract=off",
	"-fno-semantic-interposition", "-foptimize-sibling-calls",
	"-fstack-clash-protection" };

/* Begin the key of anything that is compiled. */
void
objects_key(struct hash *h, const struct lean *lean)
{
	size_t i;

	hash_init(h);
	hash_field(h, &lean->core.digest, sizeof(lean->core.digest));
	for (i = 0; i < nitems(cflags); i++)
		hash_string(h, cflags[i]);
}

/* The start of a command that makes "output". */
struct list
objects_compiler(const struct lean *lean, const char *output)
{
	struct list argv = { 0 };
	size_t i;

	list_add(&argv, "cc");
	for (i = 0; i < nitems(cflags); i++)
		list_add(&argv, cflags[i]);
	list_add(&argv, format("-I%s/include", lean->prefix));
	list_add(&argv, "-o");
	list_add(&argv, output);
	return argv;
}

/* By what the file holds now.  NULL if it cannot be read. */
static const char *
object_of(const struct native *n, const char *source)
{
	struct hash h;

	objects_key(&h, &n->setup->lean);
	if (hash_contents(&h, source) == -1)
		return NULL;
	return cache_entry("object", &h);
}

/* Give each source its object.  Returns -1 with the cause in "output". */
int
objects_name(struct native *n)
{
	const char *object;
	size_t i;

	for (i = 0; i < n->sources.count; i++) {
		if ((object = object_of(n, n->sources.v[i])) == NULL)
			return blame_file(&n->output, n->sources.v[i]);
		list_add(&n->objects, object);
	}
	return 0;
}

static int
by_size(const void *a, const void *b)
{
	const struct unit *x = a, *y = b;

	return (x->size > y->size) - (x->size < y->size);
}

static void
find_missing(struct progress *p)
{
	const struct native *n = p->native;
	struct unit u;
	struct stat st;
	size_t i;

	for (i = 0; i < n->sources.count; i++) {
		if (cache_has(n->objects.v[i])) {
			p->done++;
			continue;
		}
		u = (struct unit){ n->sources.v[i],
			format("%s/%zu.o", n->scratch, i), n->objects.v[i],
			stat(n->sources.v[i], &st) == 0 ? st.st_size : 0 };
		buf_add(&p->units, &u, sizeof(u));
	}
	if (p->units.len > 0)
		qsort(p->units.data, COUNT(p->units, struct unit), sizeof(u),
		    by_size);
}

static void
show(const struct progress *p)
{
	size_t all = p->native->sources.count;
	const char *text = format("%zu of %zu modules compiled", p->done, all);

	if (isatty(STDERR_FILENO) && p->done < all)
		say_status(text);
	else if (p->done * REPORTS / all > (p->done - 1) * REPORTS / all)
		say("%s", text);
}

/* Lake may have built the project again since the object was named. */
static int
keep(void *progress, size_t i)
{
	struct progress *p = progress;
	const struct unit *u = &ITEMS(p->units, struct unit)[i];
	const char *object = object_of(p->native, u->source);

	if (object == NULL || strcmp(object, u->object) != 0) {
		p->why = format("%s has changed meanwhile", u->source);
		return -1;
	}
	if (rename(u->built, u->object) == -1) {
		p->why = format("%s: %s", u->object, strerror(errno));
		return -1;
	}
	p->done++;
	if (!p->native->behind)
		show(p);
	return 0;
}

/* Behind a run, half of what the machine could bear. */
static size_t
compilers(const struct native *n)
{
	long long room = host_memory_free() - n->setup->config.memory_floor;
	long long most = MIN(host_cores(), room / COMPILER_MIB);

	return (size_t)MAX(1, n->behind ? most / 2 : most);
}

/* Compile those that the cache lacks.  Returns as run() does. */
int
objects_compile(struct native *n)
{
	struct progress p = { .native = n };
	struct batch batch = {
		.at_once = compilers(n), .done = keep, .arg = &p
	};
	struct command *commands;
	const struct unit *u;
	struct list argv;
	size_t i;
	int status;

	find_missing(&p);
	if ((batch.count = COUNT(p.units, struct unit)) == 0)
		return 0;
	batch.commands = commands =
	    need(calloc(batch.count, sizeof(*commands)));
	for (i = 0; i < batch.count; i++) {
		u = &ITEMS(p.units, struct unit)[i];
		argv = objects_compiler(&n->setup->lean, u->built);
		list_add(&argv, "-c");
		list_add(&argv, u->source);
		commands[i] = (struct command){
			.argv = argv.v, .env = &n->env, .cwd = n->scratch
		};
	}
	if (n->behind)
		warnx("tactics are interpreted until compiled (%zu of %zu "
		      "modules); see broker --prepare",
		    p.done, n->sources.count);
	else
		warnx("%s: compiling its tactics, once (modules: %zu)",
		    n->setup->project.path, batch.count);
	status = run_all(&batch, &n->output);
	say_status(NULL);
	if (p.why != NULL)
		buf_puts(&n->output, p.why);
	free(commands);
	buf_free(&p.units);
	return status;
}

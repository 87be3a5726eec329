/* Lean's options, each "name=value", from a project and from the user. */

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "base/io.h"
#include "toolchain.h"

#define WEAK "weak." /* on a name: it may be one that Lean does not know */
#define UNKNOWN "unknown configuration option"

static const char *
plain(const char *option)
{
	return has_prefix(option, WEAK) ? option + strlen(WEAK) : option;
}

static int
by_name(const void *a, const void *b)
{
	const char *x = plain(*(const char *const *)a);
	const char *y = plain(*(const char *const *)b);
	size_t xlen = strcspn(x, "="), ylen = strcspn(y, "=");
	int order = memcmp(x, y, xlen < ylen ? xlen : ylen);

	return order != 0 ? order : (xlen > ylen) - (xlen < ylen);
}

/* The last value of a name counts, and the order of the rest does not. */
void
options_merge(struct list *options, const struct list *more)
{
	size_t i, j;

	for (i = 0; i < more->count; i++) {
		for (j = 0; j < options->count; j++)
			if (by_name(&options->v[j], &more->v[i]) == 0)
				break;
		if (j < options->count)
			options->v[j] = more->v[i];
		else
			list_add(options, more->v[i]);
	}
	if (options->count > 0)
		qsort(options->v, options->count, sizeof(*options->v), by_name);
}

/*
 * Does Lean, with no library, take this option?  If it does not even know the
 * name, that is no failure, but "known" is cleared.
 */
static enum result
ask(const struct lean *lean, const char *option, bool *known,
    struct buf *output)
{
	const char *argv[] = { format("%s/bin/lean", lean->prefix),
		format("-D%s", plain(option)), "--stdin", NULL };
	struct list env = { 0 };
	struct command command = { .argv = argv, .env = &env };
	const char *entry;
	struct hash h;
	int status = 0;

	hash_init(&h);
	hash_field(&h, &lean->core.digest, sizeof(lean->core.digest));
	hash_string(&h, argv[1]);
	buf_reset(output);
	lean_env(lean, &env);
	if (!cache_has(entry = cache_entry("option", &h)) ||
	    read_file(entry, MIB, output) == -1) {
		status = run(&command, output);
		if (status == 0)
			buf_reset(output);
		if (status == 0 || strstr(buf_str(output), UNKNOWN) != NULL)
			cache_store(entry, buf_str(output), output->len);
	}
	*known = strstr(buf_str(output), UNKNOWN) == NULL;
	return *known ? result_of(status, output) : PASSED;
}

static int
refuse(const struct lean *lean, const char *option, enum result result,
    const struct buf *output)
{
	warnx("-D %s: Lean %s refuses it:\n%s", option, lean->release.version,
	    last_words(output));
	return result == TRANSIENT ? EXIT_MACHINE : EXIT_USAGE;
}

/*
 * An option must suit every import set, or a job would fail for what it did
 * not import.  So one that is not weak must be Lean's own.  Lean is asked about
 * a weak one too: it may know it, and not the value.
 */
int
options_check(const struct lean *lean, const struct list *options)
{
	struct buf output = { 0 };
	enum result result;
	size_t i;
	bool known;

	for (i = 0; i < options->count; i++) {
		result = ask(lean, options->v[i], &known, &output);
		if (result != PASSED ||
		    (!known && !has_prefix(options->v[i], WEAK)))
			return refuse(lean, options->v[i], result, &output);
	}
	return 0;
}

/* A project may set a library's option, and a job not import that library. */
int
options_weaken(const struct lean *lean, struct list *options)
{
	struct buf output = { 0 };
	size_t i;
	bool known;

	for (i = 0; i < options->count; i++) {
		if (has_prefix(options->v[i], WEAK))
			continue;
		if (ask(lean, options->v[i], &known, &output) == TRANSIENT)
			return refuse(lean, options->v[i], TRANSIENT, &output);
		if (!known)
			options->v[i] = format(WEAK "%s", options->v[i]);
	}
	return 0;
}

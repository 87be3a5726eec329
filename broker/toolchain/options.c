/* Lean's options, each "name=value", from a project and from the user. */

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "proofgate.h"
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

/* Lean is asked about a weak option too: it may know it, and not the value. */
static int
check(const struct lean *lean, const char *option)
{
	const char *argv[] = { format("%s/bin/lean", lean->prefix),
		format("-D%s", plain(option)), "--stdin", NULL };
	struct list env = { 0 };
	struct command ask = { .argv = argv, .env = &env };
	struct buf output = { 0 };
	char key[HASH_SIZE];
	const char *entry;
	struct hash h;
	int status;

	hash_init(&h);
	hash_field(&h, &lean->core.digest, sizeof(lean->core.digest));
	hash_string(&h, option);
	hash_end(&h, key);
	if (cache_has(entry = cache_path("option", key)))
		return 0;
	lean_env(lean, &env);
	if ((status = run(&ask, &output)) == 0 ||
	    (has_prefix(option, WEAK) && strstr(buf_str(&output), UNKNOWN))) {
		cache_store(entry, "", 0);
		return 0;
	}
	warnx("-D %s: Lean %s refuses it:\n%s", option, lean->release.version,
	    last_words(&output));
	return result_of(status, &output) == FAILED ? EXIT_USAGE : EXIT_MACHINE;
}

/*
 * An option must suit every import set, or a job would fail for what it did
 * not import.  So one that is not weak must be Lean's own.
 */
int
options_check(const struct lean *lean, const struct list *options)
{
	size_t i;
	int status;

	for (i = 0; i < options->count; i++)
		if ((status = check(lean, options->v[i])) != 0)
			return status;
	return 0;
}

/*
 * The pin: all that a verdict depends on but the job, its policy and its
 * limits.  No path goes into it, so that two machines can agree.
 */

#include <err.h>
#include <fts.h>
#include <string.h>

#include "conf.h"
#include "proofgate.h"
#include "toolchain.h"

void
hash_string(struct hash *h, const char *text)
{
	hash_field(h, text, strlen(text));
}

static void
hash_digest(struct hash *h, XXH128_hash_t digest)
{
	XXH128_canonical_t bytes;

	XXH128_canonicalFromHash(&bytes, digest);
	hash_field(h, &bytes, sizeof(bytes));
}

/* A file that cannot be read counts as such, and returns -1 with errno set. */
int
hash_contents(struct hash *h, const char *path)
{
	XXH128_hash_t digest;

	if (digest_file(path, &digest) == -1) {
		hash_string(h, "");
		return -1;
	}
	hash_digest(h, digest);
	return 0;
}

static void
hash_libraries(
    const struct lean *lean, const struct project *project, struct pin *pin)
{
	struct hash h;
	size_t i;

	hash_init(&h);
	for (i = 0; i < project->count; i++)
		hash_digest(&h, project->libraries[i].digest);
	hash_digest(&h, lean->core.digest);
	for (i = 0; i < project->options.count; i++)
		hash_string(&h, project->options.v[i]);
	hash_end(&h, pin->libraries);
}

static int
by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool
is_source(const char *name)
{
	return *name != '.' &&
	    (has_suffix(name, ".lean") || has_suffix(name, ".c") ||
		has_suffix(name, ".h") || strcmp(name, "engine.mk") == 0);
}

/* Engines are built from these sources long after we are, so read them now. */
static int
hash_prelude(struct hash *h)
{
	char prelude[PATH_MAX], *roots[] = { prelude, NULL };
	const FTSENT *e;
	FTS *tree;
	int result = 0;

	if (own_path(prelude, "prelude", "") == -1)
		return -1;
	tree = need(fts_open(roots, FTS_LOGICAL, by_name));
	while (result == 0 && (e = fts_read(tree)) != NULL)
		if (e->fts_errno != 0) {
			warnx("%s: %s", e->fts_path, strerror(e->fts_errno));
			result = -1;
		} else if (e->fts_info == FTS_F && is_source(e->fts_name)) {
			hash_string(h, e->fts_path + strlen(prelude));
			if ((result = hash_contents(h, e->fts_path)) == -1)
				warn("%s", e->fts_path);
		}
	fts_close(tree);
	return result;
}

/* "engine" is NULL unless it is not one of ours. */
int
pin_make(const struct lean *lean, const struct project *project,
    const char *engine, struct pin *pin)
{
	struct hash h;

	pin->lean =
	    format("%s (%s)", lean->release.version, lean->release.commit);
	hash_libraries(lean, project, pin);

	hash_init(&h);
	hash_string(&h, SOURCES_HASH);
	hash_string(&h, advisories_option(lean));
	if (hash_prelude(&h) == -1)
		return EXIT_MACHINE;
	if (engine != NULL && hash_contents(&h, engine) == -1) {
		warn("%s", engine);
		return EXIT_USAGE;
	}
	hash_end(&h, pin->verifier);

	hash_init(&h);
	hash_string(&h, pin->lean);
	hash_string(&h, pin->libraries);
	hash_string(&h, pin->verifier);
	hash_end(&h, pin->hash);
	return 0;
}

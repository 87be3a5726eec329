/*
 * The pin: all that a verdict depends on but the job, its policy and its
 * limits.  No path goes into it, so that two machines can agree.
 */

#include <err.h>
#include <fts.h>
#include <string.h>

#include "toolchain.h"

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
hash_libraries(struct setup *s)
{
	const struct project *project = &s->project;
	struct hash h;
	size_t i;

	hash_init(&h);
	for (i = 0; i < project->count; i++)
		hash_digest(&h, project->libraries[i].digest);
	hash_digest(&h, s->lean.core.digest);
	for (i = 0; i < s->options.count; i++)
		hash_string(&h, s->options.v[i]);
	hash_end(&h, s->pin.libraries);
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
		has_suffix(name, ".h") ||
		(has_suffix(name, ".mk") && strcmp(name, "module.mk") != 0));
}

/* Engines are built from these sources long after we are, so read them now. */
static int
hash_prelude(struct hash *h, const char *part)
{
	char *roots[] = { format("%s", own_file("prelude", part)), NULL };
	const FTSENT *e;
	FTS *tree;
	int result = 0;

	tree = need(fts_open(roots, FTS_LOGICAL, by_name));
	while (result == 0 && (e = fts_read(tree)) != NULL)
		if (e->fts_errno != 0) {
			warnx("%s: %s", e->fts_path, strerror(e->fts_errno));
			result = -1;
		} else if (e->fts_info == FTS_F && is_source(e->fts_name)) {
			hash_string(h, e->fts_path + strlen(roots[0]));
			if ((result = hash_contents(h, e->fts_path)) == -1)
				warn("%s", e->fts_path);
		}
	fts_close(tree);
	return result;
}

/* The digest of what is compiled into the engines. */
int
engine_sources(char digest[HASH_SIZE])
{
	static const char *const parts[] = { "Core", "Fast", "Portable",
		"Spelling" };
	struct hash h;
	size_t i;

	hash_init(&h);
	for (i = 0; i < nitems(parts); i++)
		if (hash_prelude(&h, parts[i]) == -1)
			return EXIT_MACHINE;
	hash_end(&h, digest);
	return 0;
}

/* All but what depends on the choice of an engine. */
int
pin_begin(struct setup *s)
{
	const struct release *release = &s->lean.release;
	const char *engine = s->config.engine;
	struct hash h;

	s->pin.lean = format("%s (%s)", release->version, release->commit);
	s->pin.no_project_options = s->config.no_project_options;
	options_merge(&s->pin.options, &s->config.defines);
	hash_libraries(s);

	hash_init(&h);
	hash_string(&h, SOURCES_HASH);
	hash_string(&h, advisories_option(&s->lean));
	if (hash_prelude(&h, "") == -1)
		return EXIT_MACHINE;
	if (engine != NULL && hash_contents(&h, engine) == -1) {
		warn("%s", engine);
		return EXIT_USAGE;
	}
	hash_end(&h, s->pin.verifier);
	return 0;
}

/*
 * What is in a folder of Lean's search path.  Its digest covers the names and
 * contents of the files that an import reads, and not where the folder is.
 * They run to gigabytes, so a file is read again only if its inode has changed.
 */

#include <sys/stat.h>

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/io.h"
#include "toolchain.h"

#define DEPTH_MAX 32

/* A file's clock may tick so slowly that a second write leaves no mark. */
#define SETTLE_SECONDS 2

#define MEMO_FORMAT 2

struct olean_header {
	char magic[5];
	uint8_t format;
	union {
		char first_commit[COMMIT_LEN]; /* all that format 1 has */
		struct {
			uint8_t flags;
			char version[33];
			char commit[COMMIT_LEN];
		};
	};
};

/* A user can set the modification time, but not the change time. */
struct stamp {
	uint64_t inode, device, size;
	struct timespec modified, changed;
};

struct memo {
	struct stamp stamp;
	XXH128_hash_t digest;
	struct release release;
};

struct scan {
	struct library *library;
	const struct release *release;
	XXH3_state_t *state;
	struct buf known; /* struct memo, sorted */
	struct buf seen;  /* struct memo */
	time_t settled;
	bool learned;
};

static const char *const imported[] = { ".olean", ".olean.private",
	".olean.server", ".ir", ".ir.sig" };

/* Returns -1 with errno set.  An unknown format gives an empty release. */
static int
release_read(const char *olean, struct release *out)
{
	struct olean_header h;
	ssize_t n;
	int fd;

	memset(out, 0, sizeof(*out));
	if ((fd = open(olean, O_RDONLY | O_CLOEXEC)) == -1)
		return -1;
	n = read(fd, &h, sizeof(h));
	close(fd);
	if (n != sizeof(h) || memcmp(h.magic, "olean", sizeof(h.magic)) != 0)
		return n == -1 ? -1 : 0;
	if (h.format == 1)
		memcpy(out->commit, h.first_commit, sizeof(h.first_commit));
	else if (h.version[1] == '.') {
		memcpy(out->version, h.version, sizeof(h.version));
		memcpy(out->commit, h.commit, sizeof(h.commit));
	}
	return 0;
}

/* Returns -1 with errno set. */
int
digest_file(const char *path, XXH128_hash_t *out)
{
	static char block[256 * KIB];
	XXH3_state_t *state;
	ssize_t n;
	int fd;

	if ((fd = open(path, O_RDONLY | O_CLOEXEC)) == -1)
		return -1;
	XXH3_128bits_reset(state = need(XXH3_createState()));
	while ((n = read(fd, block, sizeof(block))) > 0)
		XXH3_128bits_update(state, block, (size_t)n);
	*out = XXH3_128bits_digest(state);
	XXH3_freeState(state);
	close(fd);
	return n == 0 ? 0 : -1;
}

static struct stamp
stamp_of(const struct stat *st)
{
	return (struct stamp){ st->st_ino, st->st_dev, (uint64_t)st->st_size,
		st->st_mtim, st->st_ctim };
}

/* Which file this is, and since when, without reading it. */
void
hash_stamp(struct hash *h, const char *path)
{
	struct stamp stamp = { 0 };
	struct stat st;

	if (stat(path, &st) == 0)
		stamp = stamp_of(&st);
	hash_string(h, path);
	hash_field(h, &stamp, sizeof(stamp));
}

/* The contents of a file that may be large, and is seldom changed. */
void
hash_program(struct hash *h, const char *path)
{
	XXH128_hash_t digest = { 0 };
	struct buf known = { 0 };
	const char *entry;
	struct hash stamp;
	struct stat st;

	hash_init(&stamp);
	hash_stamp(&stamp, path);
	if (cache_has(entry = cache_entry("digest", &stamp)) &&
	    read_file(entry, KIB, &known) == 0 && known.len == sizeof(digest))
		memcpy(&digest, known.data, sizeof(digest));
	else if (digest_file(path, &digest) == -1)
		err(EXIT_MACHINE, "%s", path);
	else if (stat(path, &st) == 0 &&
	    st.st_ctime < time(NULL) - SETTLE_SECONDS)
		cache_store(entry, &digest, sizeof(digest));
	hash_field(h, &digest, sizeof(digest));
	buf_free(&known);
}

static int
by_stamp(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct stamp));
}

static int
by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static int
recall(struct scan *s, const char *path, const struct stat *st, struct memo *m)
{
	const struct memo *known;

	memset(m, 0, sizeof(*m));
	m->stamp = stamp_of(st);
	known = bsearch(m, buf_str(&s->known), COUNT(s->known, struct memo),
	    sizeof(*m), by_stamp);
	if (known != NULL)
		*m = *known;
	else if (digest_file(path, &m->digest) == -1 ||
	    release_read(path, &m->release) == -1)
		return -1;
	if (st->st_ctime < s->settled) {
		buf_add(&s->seen, m, sizeof(*m));
		s->learned |= known == NULL;
	}
	return 0;
}

static int
take_file(struct scan *s, const char *path, const struct stat *st)
{
	struct library *library = s->library;
	const char *name = path + strlen(library->path) + 1;
	XXH128_canonical_t digest;
	struct memo m;

	if (recall(s, path, st, &m) == -1)
		return -1;
	XXH128_canonicalFromHash(&digest, m.digest);
	XXH3_128bits_update(s->state, name, strlen(name) + 1);
	XXH3_128bits_update(s->state, &digest, sizeof(digest));
	if (!has_suffix(name, ".olean"))
		return 0;
	if (strcmp(m.release.commit, s->release->commit) == 0)
		list_add(&library->modules,
		    need(strndup(name, strlen(name) - strlen(".olean"))));
	else {
		library->foreign++;
		library->other = m.release;
	}
	return 0;
}

static bool
is_imported(const char *name)
{
	size_t i;

	for (i = 0; i < nitems(imported); i++)
		if (has_suffix(name, imported[i]))
			return true;
	return false;
}

static int walk(struct scan *, const char *, int);

static int
take_entry(struct scan *s, int dir, const struct dirent *e, const char *path,
    int depth)
{
	struct stat st;
	char *target;

	if (fstatat(dir, e->d_name, &st, 0) == -1)
		return errno == ENOENT ? 0 : -1;
	if (!S_ISDIR(st.st_mode) &&
	    !(S_ISREG(st.st_mode) && is_imported(e->d_name)))
		return 0;
	if (e->d_type == DT_LNK && (target = realpath(path, NULL)) != NULL)
		list_add_once(&s->library->links,
		    S_ISDIR(st.st_mode) ? target : dirname(target));
	if (S_ISDIR(st.st_mode))
		return walk(s, path, depth + 1) == 0 ? 0 : 1;
	return take_file(s, path, &st);
}

/* Warns on failure. */
static int
walk(struct scan *s, const char *folder, int depth)
{
	struct dirent **entries, *e;
	struct buf path = { 0 };
	int count, dir = -1, i, result = 0;

	errno = ELOOP;
	if (depth > DEPTH_MAX ||
	    (dir = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC)) == -1 ||
	    (count = scandirat(dir, ".", &entries, NULL, by_name)) == -1) {
		warn("%s", folder);
		return -1;
	}
	for (i = 0; i < count; free(entries[i++])) {
		e = entries[i];
		if (result != 0 || strcmp(e->d_name, ".") == 0 ||
		    strcmp(e->d_name, "..") == 0 ||
		    (e->d_type == DT_REG && !is_imported(e->d_name)))
			continue;
		buf_reset(&path);
		buf_printf(&path, "%s/%s", folder, e->d_name);
		if ((result = take_entry(s, dir, e, path.data, depth)) == -1)
			warn("%s", path.data);
	}
	free(entries);
	buf_free(&path);
	close(dir);
	return result == 0 ? 0 : -1;
}

static const char *
memo_path(const char *folder)
{
	struct hash h;

	hash_init(&h);
	hash_string(
	    &h, format("%d %zu %s", MEMO_FORMAT, sizeof(struct memo), folder));
	return cache_entry("digests", &h);
}

/* Fill in a library from its path.  Warns and returns -1 on failure. */
int
library_scan(struct library *library, const struct release *release)
{
	struct scan s = { .library = library, .release = release };
	const char *memos = memo_path(library->path);
	int result;

	s.settled = time(NULL) - SETTLE_SECONDS;
	if (cache_has(memos) && read_file(memos, 256 * MIB, &s.known) == -1)
		buf_reset(&s.known);
	XXH3_128bits_reset(s.state = need(XXH3_createState()));
	result = walk(&s, library->path, 0);
	library->digest = XXH3_128bits_digest(s.state);
	if (result == 0 && s.learned) {
		qsort(s.seen.data, COUNT(s.seen, struct memo),
		    sizeof(struct memo), by_stamp);
		cache_store(memos, s.seen.data, s.seen.len);
	}
	XXH3_freeState(s.state);
	buf_free(&s.known);
	buf_free(&s.seen);
	return result;
}

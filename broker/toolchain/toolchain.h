/*
 * toolchain finds out what broker's engines are to run against, and makes
 * what they lack.  It lives for a moment, so it frees little.
 *
 * A function that returns an int gives 0 or, having said why, an exit status.
 */

#ifndef TOOLCHAIN_H
#define TOOLCHAIN_H

#include <sys/types.h>

#include <stdbool.h>
#include <xxhash.h>

#include "buf.h"
#include "hash.h"

#define COMMIT_LEN 40

/* All zeroes is an empty list; any other ends in a NULL that is not counted. */
struct list {
	const char **v;
	size_t count;
};

/* Which Lean this is, or which wrote an .olean file. */
struct release {
	char version[34];
	char commit[COMMIT_LEN + 1];
};

/* A folder on Lean's search path. */
struct library {
	const char *path;
	const char *ir; /* where Lake keeps its C */
	XXH128_hash_t digest;
	struct list modules;  /* those that our Lean can load, as "A/B" */
	struct list links;    /* folders that its symbolic links lead to */
	size_t foreign;	      /* modules that another Lean built */
	struct release other; /* ... such as this one */
};

struct lean {
	const char *prefix;
	struct release release;
	struct library core;
	struct list
	    safer_releases; /* those in conf/advisories that are later */
	struct list lacks;  /* the pull requests that they have */
};

struct project {
	const char *path; /* NULL if there is none */
	struct library *libraries;
	size_t count;
	struct list options; /* "name=value" */
	bool empty;	     /* it has nothing to build */
};

struct pin {
	const char *lean;
	char libraries[HASH_SIZE];
	char verifier[HASH_SIZE];
	char hash[HASH_SIZE];
};

struct command {
	const char *const *argv;
	const struct list *env; /* NULL for ours */
	const char *cwd;	/* NULL for ours */
	unsigned cpu_seconds;	/* 0 for no limit */
};

/* advisory.c */
int advisories_read(struct lean *);
void advisories_warn(const struct lean *);
const char *advisories_option(const struct lean *);

/* cache.c */
const char *cache_path(const char *, const char *);
bool cache_has(const char *);
void cache_store(const char *, const void *, size_t);
int cache_lock(const char *);
const char *scratch_make(void);
void remove_tree(const char *);

/* digest.c */
void hash_stamp(struct hash *, const char *);
int digest_file(const char *, XXH128_hash_t *);
int library_scan(struct library *, const struct release *);

/* engine.c */
int engine_find(const struct lean *, const struct pin *, const char **);

/* lean.c */
int lean_prefixes(const char *, struct list *);
int lean_ask(const struct lean *, const char *, const char *, struct buf *);
int lean_open(const char *, struct lean *);
void lean_check_request(const struct lean *, const char *);
void lean_env(const struct lean *, struct list *);
void lean_build_env(const struct lean *, const char *, struct list *);

/* list.c */
void *need(void *);
char *format(const char *, ...) __attribute__((format(printf, 1, 2)));
void list_add(struct list *, const char *);
void list_add_once(struct list *, const char *);
const char *list_join(const struct list *, const char *);
bool has_prefix(const char *, const char *);
bool has_suffix(const char *, const char *);

/* modules.c */
void modules_choose(const struct project *, struct list *, struct list *);

/* native.c */
const char *native_find(
    const struct lean *, const struct project *, const struct pin *);

/* pin.c */
void hash_string(struct hash *, const char *);
int hash_contents(struct hash *, const char *);
int pin_make(
    const struct lean *, const struct project *, const char *, struct pin *);

/* project.c */
int project_find(const char *, struct project *);
int project_open(struct project *, const struct lean *, struct buf *);

/* run.c */
int run(const struct command *, struct buf *);
int run_all(const struct command *, size_t, bool *, struct buf *);
bool run_stopped(void);
size_t usable_cores(void);
const char *last_words(const struct buf *);

#endif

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
#include "json.h"

#define COMMIT_LEN 40

/* All zeroes is an empty list; any other ends in a NULL that is not counted. */
struct list {
	const char **v;
	size_t count;
};

/* The command line. */
struct request {
	const char *project;
	const char *engine; /* one that is not ours */
	const char *jail;
	struct list options; /* Lean's, as "name=value" */
	struct list limits;  /* broker's, for the trip */
	bool exam;
	bool no_native;
	bool no_project_options;
	bool pin_only; /* and take the engine to be chosen already */
	bool portable;
	bool print_pin; /* choose the engine, though it is to judge nothing */
	bool sources;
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
	struct list safer_releases; /* the later ones in conf/advisories */
	struct list lacks;	    /* the pull requests that they have */
};

struct project {
	const char *path; /* NULL if there is none */
	struct library *libraries;
	size_t count;
	struct list options; /* "name=value" */
	const char *unread;  /* why its options are unknown, or NULL */
	bool afresh;	     /* ask Lake, whatever is remembered */
	bool empty;	     /* it has nothing to build */
};

struct pin {
	const char *lean;
	char libraries[HASH_SIZE];
	char verifier[HASH_SIZE];
	const char *engine;
	char hash[HASH_SIZE];
};

/* All that is known before an engine is chosen. */
struct setup {
	struct request request;
	struct lean lean;
	struct project project;
	struct list
	    options; /* what engines get: the project's and the user's */
	struct pin pin;
};

/* The steps that an engine must get through, in order. */
enum step {
	STEP_NONE,
	STEP_BUILD,
	STEP_EXAM,
	STEP_TRIP,
	STEP_DONE
};

struct engine {
	bool portable;
	const char *path;
	enum step step;	 /* at which it stopped */
	bool in_doubt;	 /* its trip failed, perhaps for the host's sake */
	struct buf exam; /* what its exam printed, if it sat it just now */
	struct buf why;	 /* what the step that failed printed */
};

/* How a step went. */
enum result {
	PASSED,
	FAILED,
	TROUBLED /* failed, but perhaps for the machine's sake */
};

struct command {
	const char *const *argv;
	const struct list *env; /* NULL for ours */
	const char *cwd;	/* NULL for ours */
	const char *input;	/* NULL for none */
	struct buf *answer;	/* for standard output alone, or NULL */
	unsigned cpu_seconds;	/* 0 for no limit */
	unsigned wall_seconds;	/* likewise */
};

/* One of a project's packages, and its stand-in; see shadow.c. */
struct package {
	const char *real;
	const char *shadow;
};

struct workspace {
	struct package *packages; /* the project's own first */
	size_t count;
	struct list inputs; /* the files that Lake will read */
};

/* advisory.c */
int advisories_read(struct lean *);
void advisories_warn(const struct lean *);
const char *advisories_option(const struct lean *);

/* build.c */
const char *engine_name(const struct engine *);
bool engine_find(const struct setup *, struct engine *);
enum result engine_build(const struct setup *, struct engine *);
void engine_key(struct hash *, const struct setup *, const struct engine *);

/* cache.c */
const char *cache_path(const char *, const char *);
bool cache_has(const char *);
void cache_store(const char *, const void *, size_t);
int cache_lock(const char *);
const char *scratch_make(void);
void remove_tree(const char *);

/* choose.c */
const char *engine_standing(const struct engine *);
bool jail_works(const struct request *, struct buf *);
int engine_choose(const struct setup *, struct engine[2], struct engine **);

/* digest.c */
void hash_stamp(struct hash *, const char *);
void hash_program(struct hash *, const char *);
int digest_file(const char *, XXH128_hash_t *);
int library_scan(struct library *, const struct release *);

/* exam.c */
enum result exam_sit(const struct setup *, struct engine *);
enum result exam_trip(const struct setup *, struct engine *);
bool exam_project(const struct setup *, struct engine *, const char *);

/* lake.c */
enum result lake_describe(const char *, const struct lean *, const char *,
    struct buf *, struct buf *);

/* launch.c */
void launch_put(
    struct buf *, const struct setup *, const struct engine *, const char *);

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
const char *own_file(const char *, const char *);
void list_add(struct list *, const char *);
void list_add_once(struct list *, const char *);
void list_extend(struct list *, const struct list *);
struct list list_split(const char *, const char *);
const char *list_join(const struct list *, const char *);
void list_put(struct buf *, const char *, const struct list *);
const struct json *parse(const char *, size_t);
bool has_prefix(const char *, const char *);
bool has_suffix(const char *, const char *);

/* modules.c */
void modules_choose(const struct project *, struct list *, struct list *);

/* native.c */
const char *native_find(
    const struct lean *, const struct project *, const struct pin *);

/* options.c */
int options_check(const struct lean *, const struct list *);
int options_weaken(const struct lean *, struct list *);
void options_merge(struct list *, const struct list *);

/* pin.c */
void hash_string(struct hash *, const char *);
int hash_contents(struct hash *, const char *);
int engine_sources(char[HASH_SIZE]);
int pin_begin(struct setup *);
void pin_finish(struct pin *, const struct engine *);
void pin_put(struct buf *, const struct setup *);

/* project.c */
int project_find(const char *, struct project *);
int project_open(struct project *, const struct lean *, struct buf *);
const char *project_root(const struct project *);

/* report.c */
int report(struct setup *);

/* run.c */
int run(const struct command *, struct buf *);
int run_all(const struct command *, size_t, bool *, struct buf *);
bool run_stopped(void);
size_t usable_cores(void);
const char *last_words(const struct buf *);

/* shadow.c */
int shadow_make(const char *, const char *, struct workspace *, struct buf *);
int shadow_write(const char *, const struct buf *);

/* trouble.c */
enum result result_of(int, const struct buf *);

#endif

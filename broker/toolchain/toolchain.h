/*
 * toolchain finds out what broker's engines are to run against, and makes
 * what they lack.  It lives for a moment, so it frees little.
 *
 * A function that returns an int gives 0 or, having said why, an exit status.
 */

#ifndef TOOLCHAIN_H
#define TOOLCHAIN_H

#include <stdbool.h>
#include <xxhash.h>

#include "cli/conf.h"
#include "cli/config.h"
#include "format/pin.h"

#define COMMIT_LEN 40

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
	const char *unread;  /* why its options are unknown, or "" */
	bool afresh;	     /* ask Lake, whatever is remembered */
	bool empty;	     /* it has nothing to build */
};

/* All that is known before an engine is chosen. */
struct setup {
	struct config config; /* broker's */
	struct lean lean;
	struct project project;
	struct list options; /* for engines: the project's and the user's */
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
	TRANSIENT /* failed, but perhaps for the machine's sake */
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

/* Commands to run side by side. */
struct batch {
	const struct command *commands;
	size_t count;
	size_t at_once;
	int (*done)(void *, size_t); /* after each success; -1 stops them */
	void *arg;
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

/* A project's tactics, as they are being compiled. */
struct native {
	const struct setup *setup;
	bool behind; /* a run, which has first call on the machine */
	const char *scratch;
	struct list env;
	struct list sources, initializers, objects; /* one of each a module */
	struct buf output;			    /* of the last step */
};

/* advisory.c */
int advisories_read(struct lean *);
void advisories_warn(const struct lean *);
const char *advisories_option(const struct lean *);

/* build.c */
const char *engine_name(const struct engine *);
bool engine_find(const struct setup *, struct engine *);
enum result engine_build(const struct setup *, struct engine *);
const char *engine_entry(
    const char *, const struct setup *, const struct engine *);

/* cache.c */
const char *cache_folder(void);
const char *cache_path(const char *, const char *);
const char *cache_entry(const char *, struct hash *);
bool cache_has(const char *);
void cache_store(const char *, const void *, size_t);
int cache_lock(const char *, const char *);
const char *scratch_make(void);
int scratch_write(const char *, const struct buf *);
const char *parent(const char *);
void remove_tree(const char *);

/* choose.c */
const char *engine_standing(const struct engine *);
bool jail_works(const struct config *, struct buf *);
int engine_choose(const struct setup *, struct engine[2], struct engine **);

/* digest.c */
void hash_stamp(struct hash *, const char *);
void hash_program(struct hash *, const char *);
int digest_file(const char *, XXH128_hash_t *);
int library_scan(struct library *, const struct release *);

/* exam.c */
struct config exam_config(const struct config *);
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

/* modules.c */
void modules_choose(const struct project *, struct list *, struct list *);

/* native.c */
bool native_find(const struct setup *, const char **);
int native_build(const struct setup *, bool);

/* objects.c */
void objects_key(struct hash *, const struct lean *);
struct list objects_compiler(const struct lean *, const char *);
int objects_name(struct native *);
int objects_compile(struct native *);

/* options.c */
int options_check(const struct lean *, const struct list *);
int options_weaken(const struct lean *, struct list *);
void options_merge(struct list *, const struct list *);

/* pin.c */
int hash_contents(struct hash *, const char *);
int engine_sources(char[HASH_SIZE]);
int pin_begin(struct setup *);

/* project.c */
int project_find(const char *, struct project *);
int project_open(struct project *, const struct lean *, struct buf *);
const char *project_root(const struct project *);

/* report.c */
int report(struct setup *);

/* run.c */
int run(const struct command *, struct buf *);
int run_all(const struct batch *, struct buf *);
bool run_stopped(void);
const char *last_words(const struct buf *);
int blame_file(struct buf *, const char *);

/* shadow.c */
int shadow_make(const char *, const char *, struct workspace *, struct buf *);

/* trouble.c */
enum result result_of(int, const struct buf *);

#endif

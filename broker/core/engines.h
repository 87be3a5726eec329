/*
 * The lowest layer of broker.  Problems with the same imports form an import
 * set, which shares engines.  This layer starts them for a set that has work
 * waiting, and finds out who is to blame if they will not start.
 */

#ifndef ENGINES_H
#define ENGINES_H

#include <bsd/sys/queue.h>

#include "base/countdown.h"
#include "format/verdict.h"
#include "../spawner/spawner.h"

/* How an engine failed, from the least telling way to the most. */
enum failure {
	FAILED_NOT,
	FAILED_SPAWN,
	FAILED_JAIL,
	FAILED_KILLED,
	FAILED_EXIT,
	FAILED_CANARY,
	FAILED_IMPORT,
	FAILED_OFTEN /* in a server: its jobs meet one fault after another */
};

enum set_state {
	SET_COLD,
	SET_STARTING, /* it has a place; its engines start shortly */
	SET_LOADING,
	SET_READY,
	SET_SUSPECT, /* it will not load; but does anything? */
	SET_BAD
};

/* Faults in a row.  All zeroes is none. */
struct strikes {
	long long count;
	int64_t last_at;
};

struct engine {
	struct import_set *set;
	struct child child;
	bool ready;
	struct buf complaint; /* the tail of its stderr */
};

struct import_set {
	TAILQ_ENTRY(import_set) link; /* the least recently used first */
	const struct config *config;
	struct buf text;
	char name[120]; /* for messages */
	bool module;
	bool is_probe;
	enum set_state state;
	int64_t since; /* in that state */
	struct countdown import_time;
	struct engine engine[2]; /* the provers', then any other */
	size_t engines;
	bool native;	    /* its provers get the compiled tactics */
	uint64_t turn_ends; /* the newest task when it became ready */
	bool yielding; /* it gets no more workers: another wants its place */

	enum failure failure; /* since its engines were last started */
	struct buf why;
	long long failures;	/* in a row, of any kind: they set the pace */
	long long evidence;	/* against the imports themselves */
	struct strikes strikes; /* in a server */
	bool has_loaded, reported;

	/* The queue and the pool maintain these. */
	size_t waiting;
	uint64_t oldest; /* of those waiting that may run, or 0 */
	uint64_t newest;
	size_t running;
	int64_t used_at;
};

/* imports.c */
void imports_init(const struct config *, bool, void (*)(struct import_set *));
struct import_set *imports_find(const struct plan *);
struct import_set *imports_most_due(enum set_state);
bool imports_any_ready(void);
bool imports_can_judge(void);
void imports_put_status(struct buf *);
void imports_touch(struct import_set *);
void imports_lost(struct import_set *, const char *);
void imports_step(void);
void imports_watch(void);
void imports_stop(void);

/* blame.c */
void blame_loaded(void);
bool blame_anything_loaded(void);
void blame_strike(struct import_set *, int64_t, const char *);
bool blame_hopeless(struct import_set *, bool);
bool blame_host_cleared(const struct import_set *);
void blame_toolchain(const struct import_set *);
bool blame_job(struct import_set *, bool, struct outcome *);
const char *blame_project_hint(const struct config *);

/* compiler.c */
void compiler_init(bool);
void compiler_step(void);
bool compiler_stop(void);

/* engine.c */
void engines_fail(struct import_set *, enum failure, const char *);
void engines_start(struct import_set *);
bool engines_ready(const struct import_set *);
void engines_watch(struct import_set *);
void engines_complaints(struct import_set *, struct buf *);
void engines_stop(struct import_set *);

/* pincheck.c */
void pincheck_init(const char *);
bool pincheck_holds(int64_t, bool);
void pincheck_watch(void);

/* strikes.c */
void strikes_init(const struct config *);
int64_t strikes_pause(long long);
bool strikes_out(struct strikes *, int64_t, const char *);
void strike(int64_t, const char *);
void strikes_job_ended(bool);

#endif

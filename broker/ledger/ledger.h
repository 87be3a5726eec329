/* The one program that opens a ledger.  See proofgate-ledger(5). */

#ifndef LEDGER_H
#define LEDGER_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"
#include "base/countdown.h"
#include "base/hash.h"
#include "format/pin.h"
#include "format/verdict.h"

#define LEDGER_APPLICATION 0x50664774 /* "PfGt" */
#define LEDGER_VERSION 2
#define DIGEST_SIZE SHA256_DIGEST_LENGTH

/* In a query: the text that a column refers to, checked against its hash. */
#define TEXT(column) \
	"(SELECT intact(hash, body) FROM text WHERE id = " column ")"

/* Of a job: what its samples are compared under; -1 if it was no job. */
#define PROBLEM_SQL(j)                               \
	"CASE WHEN " j ".candidate IS NULL THEN -1 " \
	"ELSE coalesce(" j ".statement, 0) END"

/* Of a verdict on a numbered job: the number that its sample last came with. */
#define LINE_SQL(v)                                                         \
	"coalesce(" v ".line, (SELECT line FROM verdict o WHERE o.job = " v \
	".job AND o.nth = " v ".nth AND line NOT NULL ORDER BY o.id DESC))"

enum access {
	ACCESS_READ,
	ACCESS_APPEND,
	ACCESS_CREATE
};

/* The conditions under which the verdicts now arriving were reached. */
struct setting {
	int64_t id;
	struct buf text;
	struct json_doc doc;
	const struct json *json; /* the "open" request */
};

/*
 * Failure is sticky: once "status" is set every query finds nothing and
 * changes nothing, so callers go on and look once, before they answer.
 */
struct ledger {
	const char *name;
	int fd; /* never closed, which would drop SQLite's locks */
	sqlite3 *db;
	struct {
		const char *sql;
		sqlite3_stmt *stmt;
	} prepared[64];
	struct countdown patience; /* with another's lock */
	int status;
	char error[1024];

	struct setting setting;
	bool locked; /* against other runs of reverify */
};

/* Serves one request, adding members to the reply. */
typedef void op_fn(struct ledger *, const struct json *, struct buf *);

/* cache.c */
void cache_key(struct ledger *, const struct plan *, uint8_t[DIGEST_SIZE]);
op_fn op_lookup;

/* confirm.c */
void put_checkers(struct ledger *, struct buf *, int64_t);
op_fn op_confirm;

/* export.c */
struct selection {
	const char *what;
	const char *policy;
	const char *pin;
};

void put_column(struct buf *, const char *, sqlite3_stmt *, int);
void put_members(struct buf *, sqlite3_stmt *, int);
void put_job_text(struct ledger *, struct buf *, int64_t);
void export_lines(struct ledger *, const struct selection *);

/* file.c */
void ledger_open(struct ledger *, const char *, enum access);

/* recheck.c */
op_fn op_lock, op_survey, op_fetch, op_recheck, op_release;

/* record.c */
struct sample {
	int64_t job;
	int64_t nth;
	bool recheck;
};

int64_t find_text(struct ledger *, const struct json *, uint8_t[DIGEST_SIZE]);
int64_t store_text(struct ledger *, const struct json *);
int64_t samples_of(struct ledger *, int64_t);
bool store_verdict(
    struct ledger *, const struct sample *, const struct json *, bool);
op_fn op_open;

/* run.c */
int64_t client_of(const struct json *);
void run_advance(struct ledger *, int64_t, const struct sample *, bool);
op_fn op_begin, op_end;

/* sample.c */
op_fn op_record;

/* schema.c */
void schema_update(struct ledger *);
void schema_add_scratch(struct ledger *);
void schema_imitate(struct ledger *);

/* serve.c */
void serve(struct ledger *);

/* sql.c */
void fail(struct ledger *, int, const char *, ...) PRINTF(3);
void fail_damaged(struct ledger *, const char *);
void digest(const void *, size_t, uint8_t[DIGEST_SIZE]);
void sql_attach(struct ledger *, const char *);
void sql_script(struct ledger *, const char *);
sqlite3_stmt *sql_query(struct ledger *, const char *, const char *, ...);
bool sql_row(struct ledger *, sqlite3_stmt *);
int64_t sql_number(struct ledger *, const char *, const char *, ...);
const char *sql_text(sqlite3_stmt *, int);
enum verdict_kind sql_kind(sqlite3_stmt *, int);
void sql_begin(struct ledger *, bool);
void sql_end(struct ledger *);

#endif

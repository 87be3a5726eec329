/* Queries, transactions, and what their failures mean to the user. */

#include <bsd/stdlib.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "ledger.h"

#define BUSY_MINUTES 10

/* The first failure stands. */
void
fail(struct ledger *l, int status, const char *format, ...)
{
	va_list ap;
	int n;

	if (l->status != 0)
		return;
	l->status = status;
	n = snprintf(l->error, sizeof(l->error), "%.512s: ", l->name);
	va_start(ap, format);
	vsnprintf(l->error + n, sizeof(l->error) - (size_t)n, format, ap);
	va_end(ap);
}

void
fail_damaged(struct ledger *l, const char *detail)
{
	fail(l, EXIT_USAGE,
	    "the ledger is damaged (%.200s); restore it from a backup, "
	    "or start another",
	    detail);
}

static void
fail_sqlite(struct ledger *l, int code)
{
	const char *text = sqlite3_errmsg(l->db);

	if (code == SQLITE_READONLY_ROLLBACK)
		fail(l, EXIT_MACHINE,
		    "a write to it was cut short; run tally on it once as a "
		    "user who may write it and its folder");
	switch (code & 0xff) {
	case SQLITE_ERROR: /* our own SQL fits any sound ledger */
	case SQLITE_CONSTRAINT:
	case SQLITE_CORRUPT:
	case SQLITE_NOTADB:
		fail_damaged(l, text);
		break;
	case SQLITE_CANTOPEN:
	case SQLITE_READONLY:
		fail(l, EXIT_USAGE,
		    "%s; both the ledger and its folder must be writable",
		    text);
		break;
	case SQLITE_BUSY:
		fail(l, EXIT_MACHINE,
		    "locked by another program for %d minutes; end that one",
		    BUSY_MINUTES);
		break;
	case SQLITE_FULL:
	case SQLITE_IOERR:
		fail(l, EXIT_MACHINE,
		    "%s; make room or mend the disk, and run the same command "
		    "again",
		    text);
		break;
	default:
		fail(l, EXIT_MACHINE, "%s", text);
	}
}

/*
 * Wait for a lock, unless nobody is left to answer.  The pauses are short and
 * random, so that no writer is starved by one that keeps coming back.
 */
static int
busy(void *arg, int tries)
{
	struct ledger *l = arg;
	struct pollfd out = { .fd = STDOUT_FILENO };

	if (tries == 0)
		countdown_start(&l->patience, BUSY_MINUTES * 60 * 1000);
	return poll(&out, 1, 1 + (int)arc4random_uniform(4)) <= 0 &&
	    countdown_next(&l->patience) > 0;
}

void
digest(const void *data, size_t len, uint8_t out[DIGEST_SIZE])
{
	SHA2_CTX sha;

	SHA256Init(&sha);
	SHA256Update(&sha, data, len);
	SHA256Final(out, &sha);
}

/* intact(hash, body) is the body.  SQLite itself keeps no checksums. */
static void
intact(sqlite3_context *context, int argc, sqlite3_value **argv)
{
	const void *hash = sqlite3_value_blob(argv[0]);
	const void *body = sqlite3_value_text(argv[1]);
	uint8_t found[DIGEST_SIZE];

	(void)argc;
	if (body != NULL && sqlite3_value_bytes(argv[0]) == DIGEST_SIZE) {
		digest(body, (size_t)sqlite3_value_bytes(argv[1]), found);
		if (memcmp(found, hash, DIGEST_SIZE) == 0) {
			sqlite3_result_value(context, argv[1]);
			return;
		}
	}
	sqlite3_result_error(context, "a text does not match its hash", -1);
}

/*
 * The journal is SQLite's rollback journal.  A write-ahead log would commit
 * sooner, but needs all users on one host, and readers who can write.
 */
void
sql_attach(struct ledger *l, const char *path)
{
	int code;

	code = sqlite3_open_v2(
	    path, &l->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
	if (code == SQLITE_OK)
		code = sqlite3_create_function(
		    l->db, "intact", 2, SQLITE_UTF8, NULL, intact, NULL, NULL);
	if (code != SQLITE_OK) {
		fail_sqlite(l, code);
		return;
	}
	sqlite3_extended_result_codes(l->db, 1);
	sqlite3_busy_handler(l->db, busy, l);
	sql_script(l,
	    "PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON;"
	    "PRAGMA temp_store = MEMORY; PRAGMA synchronous = EXTRA;"
	    "PRAGMA cache_size = -32768");
}

void
sql_script(struct ledger *l, const char *sql)
{
	int code;

	if (l->status == 0 &&
	    (code = sqlite3_exec(l->db, sql, NULL, NULL, NULL)) != SQLITE_OK)
		fail_sqlite(l, code);
}

/* Each query is compiled once, and known again by its address. */
static sqlite3_stmt *
prepare(struct ledger *l, const char *sql)
{
	size_t i = 0;
	int code;

	while (l->prepared[i].sql != NULL && l->prepared[i].sql != sql)
		if (++i == nitems(l->prepared))
			abort();
	if (l->prepared[i].sql == NULL) {
		code = sqlite3_prepare_v2(
		    l->db, sql, -1, &l->prepared[i].stmt, NULL);
		if (code != SQLITE_OK) {
			fail_sqlite(l, code);
			return NULL;
		}
		l->prepared[i].sql = sql;
	}
	sqlite3_reset(l->prepared[i].stmt);
	sqlite3_clear_bindings(l->prepared[i].stmt);
	return l->prepared[i].stmt;
}

static int
bind_json(sqlite3_stmt *stmt, int n, const struct json *v, bool decode)
{
	struct buf text = { 0 };

	if (v == NULL || (decode && v->type != JSON_STRING))
		return SQLITE_OK;
	if (!decode)
		return sqlite3_bind_text(stmt, n, v->raw, (int)v->len, NULL);
	json_string(v, &text);
	return sqlite3_bind_text(stmt, n, text.data, (int)text.len, free);
}

/*
 * "types" has a letter for each parameter.  A null pointer is SQL's NULL.
 *
 *	b  bool		i  int64_t	r  int64_t row id, with 0 for NULL
 *	d  digest	s  C string
 *	j  JSON value, as written	t  JSON string, decoded
 */
static sqlite3_stmt *
vquery(struct ledger *l, const char *sql, const char *types, va_list ap)
{
	sqlite3_stmt *stmt;
	int64_t number;
	int code = SQLITE_OK, n;

	if (l->status != 0 || (stmt = prepare(l, sql)) == NULL)
		return NULL;
	for (n = 1; *types != '\0' && code == SQLITE_OK; types++, n++)
		if (*types == 'b')
			code = sqlite3_bind_int(stmt, n, va_arg(ap, int));
		else if (*types == 'd')
			code = sqlite3_bind_blob(
			    stmt, n, va_arg(ap, uint8_t *), DIGEST_SIZE, NULL);
		else if (*types == 's')
			code = sqlite3_bind_text(
			    stmt, n, va_arg(ap, const char *), -1, NULL);
		else if (*types == 'j' || *types == 't')
			code = bind_json(stmt, n,
			    va_arg(ap, const struct json *), *types == 't');
		else if ((number = va_arg(ap, int64_t)) != 0 || *types == 'i')
			code = sqlite3_bind_int64(stmt, n, number);
	if (code != SQLITE_OK)
		fail(l, EXIT_MACHINE, "%s", sqlite3_errstr(code));
	return stmt;
}

sqlite3_stmt *
sql_query(struct ledger *l, const char *sql, const char *types, ...)
{
	sqlite3_stmt *stmt;
	va_list ap;

	va_start(ap, types);
	stmt = vquery(l, sql, types, ap);
	va_end(ap);
	return stmt;
}

/* Step to the next row, if there is one. */
bool
sql_row(struct ledger *l, sqlite3_stmt *stmt)
{
	int code;

	if (l->status != 0)
		return false;
	if ((code = sqlite3_step(stmt)) != SQLITE_ROW && code != SQLITE_DONE)
		fail_sqlite(l, code);
	return code == SQLITE_ROW;
}

/* The first value that a query gives, or 0; for an INSERT, the new id. */
int64_t
sql_number(struct ledger *l, const char *sql, const char *types, ...)
{
	sqlite3_stmt *stmt;
	int64_t number = 0;
	va_list ap;

	va_start(ap, types);
	stmt = vquery(l, sql, types, ap);
	va_end(ap);
	if (sql_row(l, stmt))
		number = sqlite3_column_int64(stmt, 0);
	else if (l->status == 0 && !sqlite3_stmt_readonly(stmt))
		number = sqlite3_last_insert_rowid(l->db);
	sqlite3_reset(stmt);
	return number;
}

/* Never NULL. */
const char *
sql_text(sqlite3_stmt *stmt, int column)
{
	const unsigned char *text = sqlite3_column_text(stmt, column);

	return text != NULL ? (const char *)text : "";
}

enum verdict_kind
sql_kind(sqlite3_stmt *stmt, int column)
{
	enum verdict_kind kind = VERDICT_ACCEPT;

	while (kind < VERDICT_INVALID &&
	    strcmp(sql_text(stmt, column), verdict_name(kind)) != 0)
		kind++;
	return kind;
}

/*
 * Be in a transaction.  One that has read is ended before one that writes
 * begins: two readers who both upgraded would wait for each other.
 */
void
sql_begin(struct ledger *l, bool write)
{
	if (l->status != 0)
		return;
	if (write && sqlite3_txn_state(l->db, "main") != SQLITE_TXN_WRITE)
		sql_end(l);
	if (sqlite3_get_autocommit(l->db))
		sql_script(l, write ? "BEGIN IMMEDIATE" : "BEGIN");
}

/* Commit, or after a failure roll back.  No lock is held on return. */
void
sql_end(struct ledger *l)
{
	size_t i;

	if (l->db == NULL || sqlite3_get_autocommit(l->db))
		return;
	for (i = 0; i < nitems(l->prepared); i++)
		sqlite3_reset(l->prepared[i].stmt);
	sql_script(l, "COMMIT");
	if (!sqlite3_get_autocommit(l->db))
		sqlite3_exec(l->db, "ROLLBACK", NULL, NULL, NULL);
}

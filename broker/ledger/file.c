/* Opening the file, and refusing it before anything has been written. */

#include <sys/stat.h>

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "confine/confine.h"
#include "ledger.h"

/*
 * A ledger up to this size is read in full whenever it is opened.  For a
 * larger one that would hold up every other user; its damage shows when the
 * page or the text in question is read.
 */
#define AUDIT_MAX (64 * MIB)

/* The start of SQLite's file format.  Numbers are big-endian. */
struct header {
	char magic[16];
	uint8_t unused[44];
	uint32_t user_version;
	uint32_t vacuum;
	uint32_t application_id;
};

static void
check_version(struct ledger *l, int64_t application, int64_t version)
{
	if (application != LEDGER_APPLICATION)
		fail(l, EXIT_USAGE,
		    "not a ledger, but some other database; name another file");
	else if (version > LEDGER_VERSION)
		fail(l, EXIT_USAGE,
		    "a newer proofgate wrote it (schema %lld; this one knows "
		    "%d); upgrade, or name another file",
		    (long long)version, LEDGER_VERSION);
	else if (version < 1)
		fail_damaged(l, "no schema version");
}

/* SQLite recovers journals as it reads, so it may see only what is ours. */
static void
check_header(struct ledger *l)
{
	struct header h;
	struct stat st;
	ssize_t n = 0;

	if (fstat(l->fd, &st) == 0 && !S_ISREG(st.st_mode))
		fail(l, EXIT_USAGE, "a ledger must be a regular file");
	else if ((n = pread(l->fd, &h, sizeof(h), 0)) == -1)
		fail(l, EXIT_MACHINE, "%s", strerror(errno));
	if (n <= 0)
		return;
	if ((size_t)n < sizeof(h) ||
	    memcmp(h.magic, "SQLite format 3", sizeof(h.magic)) != 0)
		fail(l, EXIT_USAGE,
		    "not a ledger, or a damaged one; name another file");
	else
		check_version(
		    l, be32toh(h.application_id), be32toh(h.user_version));
}

/* Under a lock, this is the size that the last commit left. */
static int64_t
file_size(struct ledger *l)
{
	struct stat st;

	sql_number(l, "PRAGMA page_count", "");
	if (fstat(l->fd, &st) == -1) {
		fail(l, EXIT_MACHINE, "%s", strerror(errno));
		return -1;
	}
	return st.st_size;
}

static void
audit(struct ledger *l)
{
	sqlite3_stmt *q = sql_query(l, "PRAGMA integrity_check(1)", "");

	if (sql_row(l, q) && strcmp(sql_text(q, 0), "ok") != 0)
		fail_damaged(l, "it fails SQLite's integrity check");
	sql_number(l, "SELECT count(intact(hash, body)) FROM text", "");
	if (sql_row(l, sql_query(l, "PRAGMA foreign_key_check", "")))
		fail_damaged(l, "rows are missing");
}

static void
check_contents(struct ledger *l)
{
	int64_t page, size = file_size(l);

	if (size == 0)
		fail(l, EXIT_USAGE, "empty; broker -l makes a ledger");
	check_version(l, sql_number(l, "PRAGMA application_id", ""),
	    sql_number(l, "PRAGMA user_version", ""));
	if ((page = sql_number(l, "PRAGMA page_size", "")) > 0 &&
	    size % page != 0)
		fail_damaged(l, "it ends within a page");
	sql_number(
	    l, "SELECT 1 FROM text, job, policy, setting, verdict LIMIT 0", "");
	if (size <= (int64_t)AUDIT_MAX)
		audit(l);
}

/* The folder is for the journal, which even a reader may have to play back. */
static void
attach(struct ledger *l)
{
	char path[PATH_MAX];
	const char *folder[] = { NULL, NULL };

	if (realpath(l->name, path) == NULL) {
		fail(l, EXIT_USAGE, "%s", strerror(errno));
		return;
	}
	sql_attach(l, path);
	folder[0] = dirname(path);
	if (l->status == 0 && confine(ROLE_LEDGER, folder) == -1)
		fail(l, EXIT_MACHINE, "cannot confine its helper");
}

void
ledger_open(struct ledger *l, const char *name, enum access access)
{
	static const int flags[] = {
		[ACCESS_READ] = O_RDONLY,
		[ACCESS_APPEND] = O_RDWR,
		[ACCESS_CREATE] = O_RDWR | O_CREAT,
	};
	bool old;

	l->name = name;
	if ((l->fd = open(name, flags[access] | O_NONBLOCK, 0666)) == -1) {
		fail(l,
		    errno == ENOSPC || errno == EDQUOT || errno == EIO ?
			EXIT_MACHINE :
			EXIT_USAGE,
		    "%s", strerror(errno));
		return;
	}
	check_header(l);
	if (l->status == 0)
		attach(l);
	if (access == ACCESS_CREATE && l->status == 0 && file_size(l) == 0)
		schema_update(l);
	sql_begin(l, false);
	check_contents(l);
	old = sql_number(l, "PRAGMA user_version", "") < LEDGER_VERSION;
	sql_end(l);
	if (old && access == ACCESS_READ)
		schema_imitate(l);
	else if (old)
		schema_update(l);
}

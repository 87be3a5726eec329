/*
 * The tables.  A released step never changes: a new version is one more step,
 * and has a fixture in t/fixtures.
 *
 * Only "run", "share" and a job's "resent" change in place; all other rows are
 * only ever added.  A reader therefore takes a snapshot by noting the highest
 * id, and need hold no lock from one stretch of rows to the next.
 */

#include "ledger.h"

#define STRING(x) #x
#define NUMBER(x) STRING(x)

/* clang-format off */
static const char *const steps[LEDGER_VERSION] = {
"PRAGMA application_id = " NUMBER(LEDGER_APPLICATION) ";\n"

"CREATE TABLE text (\n"
"  id INTEGER PRIMARY KEY,\n"
"  hash BLOB NOT NULL UNIQUE,     -- SHA-256 of the body\n"
"  body TEXT NOT NULL             -- one JSON value\n"
");\n"

"CREATE TABLE job (\n"
"  id INTEGER PRIMARY KEY,\n"
"  name TEXT NOT NULL,            -- its own id, in JSON\n"
"  problem_id TEXT,               -- JSON\n"
"  meta INTEGER REFERENCES text,\n"
"  statement INTEGER REFERENCES text,\n"
"  candidate INTEGER REFERENCES text, -- an object: the other fields\n"
"  self_stated INTEGER NOT NULL\n"
");\n"
"CREATE INDEX job_identity ON job\n"
"  (candidate, statement, meta, name, problem_id, self_stated);\n"

"CREATE TABLE policy (\n"
"  id INTEGER PRIMARY KEY,\n"
"  name TEXT NOT NULL,\n"
"  hash TEXT NOT NULL,\n"
"  path TEXT                      -- unless it came with proofgate\n"
");\n"

"CREATE TABLE setting (\n"
"  id INTEGER PRIMARY KEY,\n"
"  pin_hash TEXT NOT NULL,\n"
"  pin TEXT NOT NULL,             -- JSON\n"
"  jail TEXT NOT NULL,\n"
"  project TEXT,\n"
"  all_errors INTEGER NOT NULL,\n"
"  limits TEXT NOT NULL           -- JSON\n"
");\n"

"CREATE TABLE verdict (\n"
"  id INTEGER PRIMARY KEY,\n"
"  job INTEGER NOT NULL REFERENCES job,\n"
"  nth INTEGER NOT NULL,          -- among identical samples, from 1\n"
"  time INTEGER NOT NULL,         -- seconds since 1970\n"
"  source TEXT NOT NULL,          -- gate, lean or cache\n"
"  recheck INTEGER NOT NULL,      -- reached by reverify\n"
"  policy INTEGER NOT NULL REFERENCES policy,\n"
"  setting INTEGER NOT NULL REFERENCES setting,\n"
"  verdict TEXT NOT NULL,\n"
"  reasons TEXT NOT NULL,         -- JSON\n"
"  ms TEXT,                       -- JSON\n"
"  problem INTEGER REFERENCES text,\n"
"  axioms INTEGER REFERENCES text,\n"
"  messages INTEGER REFERENCES text,\n"
"  work BLOB                      -- the cache's key, if it may be reused\n"
");\n"
"CREATE INDEX verdict_sample ON verdict (job, nth);\n"
"CREATE INDEX verdict_work ON verdict (work) WHERE work IS NOT NULL;\n",

"ALTER TABLE verdict ADD COLUMN details TEXT /* JSON: further members */;\n"
"ALTER TABLE verdict ADD COLUMN line TEXT /* its id, if the job is numbered */;\n"
"ALTER TABLE job ADD COLUMN run TEXT /* the name that the user gave it */;\n"
"ALTER TABLE job ADD COLUMN numbered INTEGER /* it came with no id */;\n"
"ALTER TABLE job ADD COLUMN resent INTEGER /* to a service, which had it */;\n"

"CREATE TABLE run (\n"
"  id INTEGER PRIMARY KEY,\n"
"  time INTEGER NOT NULL,         -- seconds since 1970\n"
"  state TEXT NOT NULL,           -- working, idle or finished\n"
"  changed INTEGER NOT NULL       -- orders the changes of all runs\n"
");\n"
"CREATE INDEX run_changed ON run (changed);\n"

"CREATE TABLE share (\n"
"  problem INTEGER NOT NULL,      -- the job's statement\n"
"  job INTEGER NOT NULL REFERENCES job,\n"
"  run INTEGER NOT NULL REFERENCES run,\n"
"  samples INTEGER NOT NULL,\n"
"  PRIMARY KEY (problem, job, run)\n"
") WITHOUT ROWID;\n"
"CREATE INDEX share_run ON share (run);\n"

"CREATE TABLE confirmation (\n"
"  id INTEGER PRIMARY KEY,\n"
"  job INTEGER NOT NULL REFERENCES job,\n"
"  verdict INTEGER NOT NULL REFERENCES verdict, -- the accept\n"
"  time INTEGER NOT NULL,         -- seconds since 1970\n"
"  checker TEXT NOT NULL,         -- its command\n"
"  checker_hash TEXT NOT NULL,    -- of that, and of its program\n"
"  confirmed INTEGER NOT NULL     -- or else refused\n"
");\n"
"CREATE INDEX confirmation_job ON confirmation (job);\n",
};
/* clang-format on */

/* Create or upgrade the tables.  The write lock lets only one process do it. */
void
schema_update(struct ledger *l)
{
	int64_t version;

	sql_begin(l, true);
	version = sql_number(l, "PRAGMA user_version", "");
	if (version >= 0 && version < LEDGER_VERSION) {
		while (version < LEDGER_VERSION)
			sql_script(l, steps[version++]);
		sql_script(l, "PRAGMA user_version = " NUMBER(LEDGER_VERSION));
	}
	sql_end(l);
}

/* What a writer knows of the runs that it is serving stays in memory. */
void
schema_add_scratch(struct ledger *l)
{
	sql_script(l,
	    "CREATE TEMP TABLE client (id INTEGER PRIMARY KEY, run, since);"
	    "CREATE TEMP TABLE seen (client INTEGER, submission TEXT, "
	    "job INTEGER, samples INTEGER, UNIQUE (client, submission, job));"
	    "CREATE TEMP TABLE ending (job INTEGER PRIMARY KEY, "
	    "problem INTEGER, samples INTEGER)");
}

/*
 * Let a reader see version 1 as the latest, and leave the file as it is.  The
 * columns are spelt out, since a writer may convert the file meanwhile.
 */
void
schema_imitate(struct ledger *l)
{
	sql_script(l,
	    "CREATE TEMP VIEW verdict AS "
	    "SELECT id, job, nth, time, source, recheck, policy, setting, "
	    "verdict, reasons, ms, problem, axioms, messages, work, "
	    "NULL AS details, NULL AS line FROM main.verdict;"
	    "CREATE TEMP VIEW job AS "
	    "SELECT id, name, problem_id, meta, statement, candidate, "
	    "self_stated, NULL AS run, NULL AS numbered, NULL AS resent "
	    "FROM main.job;"
	    "CREATE TEMP TABLE run (id INTEGER PRIMARY KEY, state);"
	    "CREATE TEMP TABLE share (problem, job, run, samples);"
	    "CREATE TEMP TABLE confirmation (id INTEGER PRIMARY KEY, job, "
	    "verdict, time, checker, checker_hash, confirmed)");
}

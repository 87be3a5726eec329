/* Counting verdicts.  See tally(1). */

#ifndef TALLY_H
#define TALLY_H

#include <sys/types.h>

#include <bsd/sys/tree.h>
#include <stdbool.h>

#include "format/limits.h"
#include "format/pin.h"
#include "format/verdict.h"

#define VERDICTS VERDICT_INVALID /* how many kinds there are */
#define KS_MAX 64
#define BY_MAX 8
#define NAME_MAX_BYTES 72 /* in a report for people */
#define PERCENTILES 4
#define TIME_LIMITS 13

/* The samples of one problem: all of them, or those of one group. */
struct problem {
	size_t accepts;
	struct entry *whole; /* in a group: the problem among all samples */

	/* Among all samples only. */
	const struct json *fields; /* from --problems */
	const struct entry *text;  /* its latest hash */
	double fastest;		   /* the CPU time of its cheapest accept */
	size_t triers, solvers;	   /* groups */
	bool invalid;
	bool ambiguous;
};

/* One thing that is counted: a reason, a pin, a problem, a label. */
struct entry {
	RB_ENTRY(entry) node;
	size_t count;
	union {
		struct problem problem;
		struct entry *named; /* the problem that goes by this name */
		struct group *group;
		size_t refusals; /* by a checker */
		enum verdict_kind label;
	};
	const char *key; /* JSON, with each string spelt in one way */
};

/* All zeroes is an empty one. */
struct table {
	struct entry **list; /* in order of arrival, until sorted */
	size_t count;
	RB_HEAD(entry_tree, entry) tree;
};

/* Samples whose figures are given together. */
struct group {
	size_t total;
	size_t accepts;
	struct table problems;
	bool partial; /* more verdicts were due */
};

/* A field of --by. */
struct field {
	const char *name;
	bool of_problems; /* and not of samples */
	bool found;
};

struct source {
	const char *name;
	int fd;
	pid_t helper; /* that reads a ledger for us, or 0 */
	pid_t gate;   /* that makes plans of what it reads, or 0 */
};

enum stage {
	STAGE_QUEUE,
	STAGE_PROVE,
	STAGE_JUDGE,
	STAGE_CPU,
	STAGE_TOTAL,
	STAGES
};

/* What the figures belong to. */
enum facet {
	FACET_PIN,
	FACET_POLICY,
	FACET_BUDGET,
	FACET_JAIL,
	FACETS
};

struct options {
	const char *export;
	const char *into;
	const char *problems;
	struct list gate; /* lexgate's options for reading those */
	const char *policy;
	const char *pin;
	const char *field; /* that holds the label */
	bool label_files;
	size_t k[KS_MAX];
	size_t ks;
	struct field by[BY_MAX];
	size_t bys;
	bool by_default; /* by file, should the files share problems */
	bool pool;
	bool partial;
	bool json;
};

struct tally {
	struct options opt;

	struct group all;
	size_t verdicts[VERDICTS];
	size_t cached;
	size_t self_stated;
	size_t supplied; /* accepts whose holes were filled with the key */
	size_t unreadable;
	size_t unwritten; /* accepts that --export lean made no file of */
	struct buf first_unreadable;
	struct table reasons;
	struct table lean_errors;
	struct table checkers;
	struct table runs;
	struct table problem_hashes;
	struct table facets[FACETS];
	struct table superseded[FACETS];
	struct buf ms[STAGES]; /* of double */
	size_t slow_accepts[TIME_LIMITS];

	size_t unfinished; /* verdicts from runs that are */
	size_t abandoned;
	size_t added, merged; /* samples that several runs had */

	struct table names, hashes; /* of the problems of --problems */
	size_t unlisted;	    /* verdicts on other problems */

	struct table parts;  /* by the fields of samples */
	struct table groups; /* by all fields; a key has a line for each */
	bool rivals;	     /* some problem is in several groups */
	size_t uneven;	     /* problems that only some of those have */

	struct table labels; /* by id and field */
	struct table labelled_ids;
	size_t labelled;
	size_t matrix[VERDICTS][VERDICTS]; /* expected, then reached */
	struct table false_accepts;
	struct table missed_accepts;

	struct buf warnings; /* a line each */
};

struct rate {
	size_t hits;
	size_t trials;
	double value; /* these three are NaN with no trials */
	double low;
	double high;
};

struct pass {
	size_t problems; /* that it is the mean of */
	double value;	 /* these three are NaN if it cannot be given */
	double low;
	double high;
};

/* What a lower limit on CPU time would have changed. */
struct saving {
	int limit; /* seconds, like "cpu" */
	double cpu;
	double share; /* of all CPU time */
	size_t accepts;
	size_t problems;
};

typedef bool problem_fn(const struct entry *);

extern const char *const facet_names[FACETS];
extern const char *const stage_names[STAGES];
extern const int percentiles[PERCENTILES];

/* budget.c */
void count_cpu(struct tally *, struct entry *, double);
bool saving(const struct tally *, size_t, struct saving *);

/* conclude.c */
int conclude(struct tally *);

/* count.c */
void count_line(struct tally *, const char *, size_t, const char *, size_t);

/* errors.c */
void count_lean_error(struct tally *, const struct verdict *);

/* figures.c */
struct rate wilson(size_t, size_t);
problem_fn is_invalid, is_missing, is_solved, is_solved_alone;
size_t count_those(const struct group *, problem_fn *);
size_t median_samples(const struct group *);
struct pass pass_at(const struct tally *, const struct group *, size_t, bool);
double percentile(const struct buf *, int);

/* files.c */
int files_prepare(const char *);
int files_write(struct tally *, const char *, size_t);

/* groups.c */
struct group *part_of(struct tally *, const struct verdict *, const char *);
int form_groups(struct tally *);

/* key.c */
const struct json *parse_line(const char *, size_t);
const struct json *given(const struct json *);
const char *key_of(const struct json *);

/* labels.c */
int read_labels(struct tally *, const char *);
void count_label(struct tally *, const struct verdict *);

/* problems.c */
int read_problems(struct tally *);
struct entry *problem_of(struct tally *, const struct verdict *);

/* report_json.c, report_text.c */
void report_json(const struct tally *, struct buf *);
void report_text(const struct tally *, struct buf *);

/* source.c */
int source_open(struct source *, const char *, const struct options *);
int source_read(struct source *, struct tally *);

/* table.c */
struct entry *table_find(struct table *, const char *);
struct entry *table_add(struct table *, const char *);
struct entry *table_count(struct table *, const char *);
void table_sort(struct table *);

/* text.c */
void put_key(struct buf *, const char *, size_t);
void put_name(struct buf *, const struct entry *);
bool cut(struct buf *, size_t, size_t);
void put_percent(struct buf *, double);
void put_interval(struct buf *, double, double);

/* text_problems.c */
void put_problems(struct buf *, const struct tally *);
void put_groups(struct buf *, const struct tally *);

#endif

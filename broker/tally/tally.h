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
#define PERCENTILES 4

/* One thing that is counted: a reason, a pin, a problem, a label. */
struct entry {
	RB_ENTRY(entry) node;
	size_t count;
	union {
		struct {
			size_t accepts;
			const struct entry *text; /* its latest hash */
			bool invalid;
			bool ambiguous;
		} problem;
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

struct source {
	const char *name;
	int fd;
	pid_t helper; /* that reads a ledger for us, or 0 */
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
	const char *policy;
	const char *pin;
	const char *field; /* that holds the label */
	bool label_files;
	size_t k[KS_MAX];
	size_t ks;
	bool json;
};

struct tally {
	struct options opt;

	size_t total;
	size_t verdicts[VERDICTS];
	size_t cached;
	size_t self_stated;
	size_t supplied; /* accepts whose holes were filled with the key */
	size_t unreadable;
	struct buf first_unreadable;
	struct table reasons;
	struct table problems;
	struct table problem_hashes;
	struct table facets[FACETS];
	struct table superseded[FACETS];
	struct buf ms[STAGES]; /* of double */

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
	size_t problems; /* with k samples or more */
	double value;
};

extern const char *const facet_names[FACETS];
extern const char *const stage_names[STAGES];
extern const int percentiles[PERCENTILES];

/* count.c */
void count_line(struct tally *, const char *, size_t, const char *, size_t);

/* figures.c */
struct rate wilson(size_t, size_t);
size_t valid_problems(const struct tally *);
struct pass pass_at(const struct tally *, size_t, bool);
double percentile(const struct buf *, int);
void conclude(struct tally *);

/* key.c */
const struct json *parse_line(const char *, size_t);
const char *key_of(const struct json *);

/* labels.c */
int read_labels(struct tally *, const char *);
void count_label(struct tally *, const struct verdict *);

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

#endif

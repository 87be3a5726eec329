/* Counting verdicts.  See tally(1). */

#ifndef TALLY_H
#define TALLY_H

#include <sys/types.h>

#include <stdbool.h>
#include <stdint.h>

#include "buf.h"
#include "json.h"
#include "verdict.h"

#define VERDICTS VERDICT_INVALID /* how many kinds there are */
#define KS_MAX 64
#define PERCENTILES 4

/* One thing that is counted: a reason, a pin, a problem, a label. */
struct entry {
	struct entry *next; /* in its bucket */
	size_t count;
	union {
		struct {
			size_t accepts;
			uint64_t text; /* a digest of its first hash */
			bool invalid;
			bool ambiguous;
		} problem;
		enum verdict label;
	};
	size_t len;
	char key[]; /* JSON, with each string spelt in one way */
};

/* All zeroes is an empty one. */
struct table {
	struct entry **list; /* in order of arrival, until sorted */
	struct entry **buckets;
	size_t count;
	size_t cap;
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
	bool no_memory;

	size_t total;
	size_t verdicts[VERDICTS];
	size_t cached;
	size_t self_stated;
	size_t unreadable;
	struct buf first_unreadable;
	struct table reasons;
	struct table problems;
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
const struct buf *key_of(const struct json *);
struct entry *count_key(struct tally *, struct table *, const struct buf *);
void count_line(struct tally *, const char *, size_t, const char *, size_t);

/* figures.c */
struct rate wilson(size_t, size_t);
size_t valid_problems(const struct tally *);
struct pass pass_at(const struct tally *, size_t, bool);
double percentile(const struct buf *, int);
void conclude(struct tally *);

/* labels.c */
int read_labels(struct tally *, const char *);
void count_label(struct tally *, const struct json *, enum verdict);

/* report_json.c, report_text.c */
void report_json(const struct tally *, struct buf *);
void report_text(const struct tally *, struct buf *);

/* source.c */
const struct json *parse_line(struct json_doc *, const char *, size_t);
bool blank(const char *, size_t);
int source_open(struct source *, const char *, const struct options *);
int source_read(struct source *, struct tally *);

/* table.c */
uint64_t table_digest(const char *, size_t);
struct entry *table_find(const struct table *, const char *, size_t);
struct entry *table_add(struct table *, const char *, size_t);
void table_sort(struct table *);

#endif

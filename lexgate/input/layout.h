/* Which of a record's fields plays which part. */

#ifndef LAYOUT_H
#define LAYOUT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buf.h"
#include "base/json.h"

enum part {
	PART_ID,
	PART_PROBLEM_ID,
	PART_META,
	PART_HEADER,
	PART_STATEMENT,
	PART_ANSWER,
	PART_COMPLETION, /* the three forms of a candidate come last */
	PART_PROOF,
	PART_CONTINUATION,
	PART_COUNT
};

/* The user's own names for parts, from --field; NULL for the usual ones. */
struct layout {
	const char *field[PART_COUNT];
};

struct field {
	const char *name;
	const struct json *value; /* NULL if there is no such field */
};

const char *layout_part_name(enum part);
const char *layout_set(struct layout *, const char *);
bool layout_knows(const char *, size_t);
const struct json *layout_job(const struct json *);
struct field layout_find(const struct layout *, const struct json *, enum part);
struct field layout_name(const struct json *, size_t);
int layout_candidate(const struct layout *, const struct json *, struct field *,
    enum part *, struct buf *);

#endif

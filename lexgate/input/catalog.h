/* The problems of --problems, by name. */

#ifndef CATALOG_H
#define CATALOG_H

#include <stddef.h>

#include "buf.h"
#include "json.h"
#include "layout.h"

struct listing {
	const char *name;
	const char *place; /* file and line, for messages */
	const char *statement;
	const char *answer; /* or "" */
	size_t order;
};

/* All zeroes is an empty one. */
struct catalog {
	struct listing *listings; /* sorted */
	size_t count;
	size_t cap;
};

int catalog_load(
    struct catalog *, const char *, const struct layout *, const struct buf *);
const struct listing *catalog_find(
    const struct catalog *, const char *, struct buf *);
int catalog_name(const struct json *, struct buf *);
void catalog_name_file(const char *, struct buf *);

#endif

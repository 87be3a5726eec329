/* The problems of --problems, by name. */

#ifndef CATALOG_H
#define CATALOG_H

#include <bsd/sys/tree.h>

#include "base/buf.h"
#include "base/json.h"
#include "layout.h"

struct listing {
	RB_ENTRY(listing) node;
	const char *name;
	const char *place; /* file and line, for messages */
	const char *rival; /* the place of a second with this name, or NULL */
	const char *statement;
	const struct json *task; /* its record's options, or NULL */
	const char *answer;	 /* or "" */
};

/* A problem under all its names, for --list-problems. */
struct description {
	const struct listing *listing;
	struct buf names;  /* in JSON, less the brackets */
	struct buf fields; /* the short ones of its record, as an object */
};

/* All zeroes is an empty one. */
struct catalog {
	bool describe;
	struct buf descriptions;
	RB_HEAD(listings, listing) listings;
	size_t count;
};

void catalog_load(
    struct catalog *, const char *, const struct layout *, const struct buf *);
const struct listing *catalog_find(
    const struct catalog *, const char *, struct buf *);
int catalog_name(const struct json *, struct buf *);
void catalog_name_file(const char *, struct buf *);

#endif

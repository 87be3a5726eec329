/* Cutting a file into records: JSON Lines, an array, or objects spread out. */

#ifndef RECORD_H
#define RECORD_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buf.h"
#include "base/json.h"
#include "source.h"

struct record {
	const struct json *root; /* an object, or NULL: see "error" */
	const char *error;
	const char
	    *over_limit; /* the limit that it broke as a whole, or NULL */
	size_t line;	 /* where it starts */
	size_t number;	 /* its line, if every record were on one */
};

/* Set "source" and zero the rest. */
struct records {
	struct source *source;
	size_t newlines;
	size_t column;
	size_t number;
	bool after_cr;
	bool line_used;
	bool in_array;
	struct buf text;
	struct json_doc doc;
};

int records_next(struct records *, struct record *);
void records_free(struct records *);
bool record_dropped(const struct json *);

#endif

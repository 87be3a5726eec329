/* The trusted side of a job: its problem, and the answer to any hole. */

#ifndef REFERENCE_H
#define REFERENCE_H

#include <stdbool.h>

#include "base/buf.h"
#include "base/json.h"
#include "layout.h"

/* An empty text is absent.  Zero it before its first use; it may be reused. */
struct reference {
	struct buf header;
	struct buf statement; /* with the header joined in */
	struct buf answer;
	struct buf scratch;
	const struct json *verbatim; /* the JSON of "statement", or NULL */
};

int reference_load(const char *, struct buf *);
void reference_add_header(const struct buf *, const struct buf *, struct buf *);
int reference_read(struct reference *, const struct layout *,
    const struct json *, const struct buf *, struct buf *);
void reference_answer(
    struct reference *, const struct layout *, const struct json *);

#endif

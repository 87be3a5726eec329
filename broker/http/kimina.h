/*
 * The API of Kimina Lean Server.  A request has snippets of Lean, and its reply
 * has a result for each, which is mostly what the Lean REPL would have said.
 */

#ifndef KIMINA_H
#define KIMINA_H

#include "base/list.h"
#include "format/task.h"
#include "format/verdict.h"

enum dialect {
	DIALECT_CHECK, /* /api/check */
	DIALECT_VERIFY /* /verify, which is older */
};

/* A request, as read.  Its values lie in the body. */
struct snippets {
	enum dialect dialect;
	struct json_doc doc;
	const struct json *root;
	const struct json *list;
	double timeout; /* in seconds; 0 for broker's own */
	bool debug;
};

/* snippets.c */
const char *snippets_read(struct snippets *, enum dialect, const struct buf *);
const struct json *snippet_id(const struct snippets *, const struct json *);
const struct json *snippet_code(const struct snippets *, const struct json *);
int snippet_put_job(struct buf *, const struct snippets *, const struct json *,
    const struct list *, bool);

/* header.c */
int header_rewrite(struct buf *, const struct buf *, const struct list *, bool);

/* result.c */
struct result {
	const struct snippets *request;
	const struct json *snippet;
	const struct verdict *verdict; /* the snippet's own */
	const struct verdict *run; /* the same, unless it ran with a filler */
	int added_lines;	   /* by that filler */
	bool brief;		   /* leave out all that may be long */
};

bool result_needs_filler(const struct verdict *);
void result_put(struct buf *, const struct result *);

/* check.c */
enum check_state {
	CHECK_RUNNING,
	CHECK_DONE,
	CHECK_BROKEN
};

struct check;

struct check *check_start(const struct snippets *, const struct list *);
enum check_state check_step(struct check *, struct buf *, size_t);
size_t check_size(const struct check *);
void check_free(struct check *);

#endif

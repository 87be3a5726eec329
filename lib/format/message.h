/* The elements of a verdict's "messages". */

#ifndef MESSAGE_H
#define MESSAGE_H

#include "base/json.h"

/* As Lean counts: lines from 1, and columns from 0, in characters. */
struct position {
	long long line; /* 0 for no position */
	long long column;
};

struct message {
	const char *source;
	const char *severity; /* NULL for "error" */
	struct position pos;  /* none is the start of the candidate */
	struct position end;
	const char *text; /* need not be UTF-8 */
	size_t len;
};

void position_put(struct buf *, const char *, struct position);
bool position_read(struct position *, const struct json *);
void message_put(struct buf *, const struct message *);
void message_say(struct buf *, const char *, const char *);
bool message_read(struct message *, const struct json *, struct buf *);
bool message_copy_sorry(struct buf *, const struct json *, const char *);
bool message_first_error(const struct json *, struct buf *);

#endif

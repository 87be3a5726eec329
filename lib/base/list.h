/*
 * Strings and lists of them, for command lines and other work that is done
 * once.  Nothing here is ever freed.
 */

#ifndef LIST_H
#define LIST_H

#include "base/json.h"

/* All zeroes is an empty list; any other ends in a NULL that is not counted. */
struct list {
	const char **v;
	size_t count;
};

char *format(const char *, ...) PRINTF(1);
const char *string_of(const struct json *);
const struct json *parse_for_good(const char *, size_t);
bool has_prefix(const char *, const char *);
bool has_suffix(const char *, const char *);
void list_add(struct list *, const char *);
void list_add_once(struct list *, const char *);
void list_extend(struct list *, const struct list *);
struct list list_split(const char *, const char *);
const char *list_join(const struct list *, const char *);
void list_put(struct buf *, const char *, const struct list *);

#endif

/*
 * JSON.  A parsed document points into its text, which must outlive it.
 * Every accessor takes NULL for "absent", so look-ups chain.
 */

#ifndef JSON_H
#define JSON_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buf.h"

#define JSON_DEPTH_MAX 256
#define JSON_VALUES_MAX (1 << 20)

/*
 * What programs other than ours write: invalid UTF-8 and raw control bytes
 * (but no NUL) in strings, NaN and Infinity.  json_put() mends them all.
 */
#define JSON_LAX 0x1

/* An envelope around a few documents, each of which may be at the limits. */
#define JSON_WRAPPED 0x2

enum json_type {
	JSON_OBJECT,
	JSON_ARRAY,
	JSON_STRING,
	JSON_NUMBER,
	JSON_BOOL,
	JSON_NULL
};

struct json {
	const char *raw; /* as written, with its quotes or brackets */
	unsigned len;
	unsigned count; /* elements, or members */
	unsigned span;	/* nodes in this value, itself included */
	enum json_type type;
};

/* All zeroes is ready for use; parsing again reuses its memory. */
struct json_doc {
	struct json *nodes;
	void *tokens;
	size_t cap;
	const char *error; /* why json_parse() returned NULL */
	bool too_large;	   /* ... which was depth or the number of values */
};

#define JSON_FOREACH(v, array) \
	for ((v) = json_first(array); (v) != NULL; (v) = json_next(array, v))

/* "k" is each key in turn, and "k + 1" its value. */
#define JSON_FOREACH_MEMBER(k, object)              \
	for ((k) = json_first(object); (k) != NULL; \
	     (k) = json_next(object, (k) + 1))

/* json.c */
const struct json *json_parse(struct json_doc *, const char *, size_t, int);
void json_free(struct json_doc *);

/* json_get.c */
const struct json *json_first(const struct json *);
const struct json *json_next(const struct json *, const struct json *);
const struct json *json_get(const struct json *, const char *);
const struct json *json_get_as(
    const struct json *, const char *, enum json_type);
const struct json *json_get_path(const struct json *, const char *);
bool json_is(const struct json *, enum json_type);
bool json_true(const struct json *);
bool json_streq(const struct json *, const char *);
bool json_unique(const struct json *);
bool json_same(const struct json *, const struct json *);
long long json_number(const struct json *, long long, long long, long long);
double json_real(const struct json *, double);
int json_string(const struct json *, struct buf *);
void json_respell(const struct json *, struct buf *);

/* json_put.c */
void json_put(struct buf *, const struct json *);
void json_put_raw(struct buf *, const struct json *);
void json_put_string(struct buf *, const char *, size_t);
void json_put_cstring(struct buf *, const char *);
void json_put_comma(struct buf *);
void json_splice(struct buf *, const struct buf *);
void json_open(struct buf *, const char *, int);
void json_put_key(struct buf *, const char *);
void json_put_member(struct buf *, const struct json *, const char *);

/* Each adds a member to the object that is being written. */
void json_add_array(struct buf *, const char *, const struct buf *);
void json_add_bool(struct buf *, const char *, bool);
void json_add_flag(struct buf *, const char *, bool);
void json_add_number(struct buf *, const char *, long long);
void json_add_string(struct buf *, const char *, const char *);
void json_add_value(struct buf *, const char *, const struct json *);
void json_add_value_or_null(struct buf *, const char *, const struct json *);

#endif

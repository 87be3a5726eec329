/* SHA-256 over a sequence of fields, such that their boundaries count. */

#ifndef HASH_H
#define HASH_H

#include <sys/types.h>

#include <sha2.h>

#include "base/json.h"

#define HASH_SIZE SHA256_DIGEST_STRING_LENGTH /* in hexadecimal, with a NUL */

struct hash {
	SHA2_CTX sha;
};

void hash_init(struct hash *);
void hash_field(struct hash *, const void *, size_t);
void hash_string(struct hash *, const char *);
void hash_json(struct hash *, const struct json *);
void hash_end(struct hash *, char[HASH_SIZE]);

#endif

/* SHA-256 over a sequence of fields, such that their boundaries count. */

#ifndef HASH_H
#define HASH_H

#include <sys/types.h>

#include <sha2.h>

#define HASH_SIZE SHA256_DIGEST_STRING_LENGTH /* in hexadecimal, with a NUL */

struct hash {
	SHA2_CTX sha;
};

void hash_init(struct hash *);
void hash_field(struct hash *, const void *, size_t);
void hash_end(struct hash *, char[HASH_SIZE]);

#endif

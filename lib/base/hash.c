#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "base/hash.h"

void
hash_init(struct hash *h)
{
	SHA256Init(&h->sha);
}

void
hash_field(struct hash *h, const void *data, size_t len)
{
	uint64_t prefix = htole64(len);

	SHA256Update(&h->sha, (const uint8_t *)&prefix, sizeof(prefix));
	SHA256Update(&h->sha, data, len);
}

void
hash_string(struct hash *h, const char *text)
{
	hash_field(h, text, strlen(text));
}

/* A value as it is written; one that is absent is the empty field. */
void
hash_json(struct hash *h, const struct json *v)
{
	hash_field(h, v != NULL ? v->raw : "", v != NULL ? v->len : 0);
}

void
hash_end(struct hash *h, char hex[HASH_SIZE])
{
	SHA256End(&h->sha, hex);
}

/* Entries by key.  They live until the program ends. */

#include <bsd/stdlib.h>
#include <string.h>

#include "tally.h"

/* FNV-1a from a random start, since candidates choose some of the keys. */
uint64_t
table_digest(const char *key, size_t len)
{
	static uint64_t seed;
	uint64_t h;

	while (seed == 0)
		arc4random_buf(&seed, sizeof(seed));
	for (h = seed; len > 0; len--)
		h = (h ^ (unsigned char)*key++) * 0x100000001b3;
	return h ^ h >> 32;
}

static struct entry **
bucket(const struct table *t, const char *key, size_t len)
{
	return &t->buckets[table_digest(key, len) % t->cap];
}

static void
link_entry(struct table *t, struct entry *e)
{
	struct entry **head = bucket(t, e->key, e->len);

	e->next = *head;
	*head = e;
}

static int
grow(struct table *t)
{
	struct entry **both;
	size_t cap = t->cap * 2 + 15, i;

	if ((both = calloc(2 * cap, sizeof(struct entry *))) == NULL)
		return -1;
	t->buckets = both + cap;
	t->cap = cap;
	for (i = 0; i < t->count; i++)
		link_entry(t, both[i] = t->list[i]);
	free(t->list);
	t->list = both;
	return 0;
}

struct entry *
table_find(const struct table *t, const char *key, size_t len)
{
	struct entry *e = t->count > 0 ? *bucket(t, key, len) : NULL;

	while (e != NULL && (e->len != len || memcmp(e->key, key, len) != 0))
		e = e->next;
	return e;
}

/* The entry for a key, which starts as zeroes; NULL for want of memory. */
struct entry *
table_add(struct table *t, const char *key, size_t len)
{
	struct entry *e;

	if ((e = table_find(t, key, len)) != NULL)
		return e;
	if ((t->count == t->cap && grow(t) == -1) ||
	    (e = calloc(1, sizeof(*e) + len + 1)) == NULL)
		return NULL;
	memcpy(e->key, key, e->len = len);
	link_entry(t, t->list[t->count++] = e);
	return e;
}

static int
commonest_first(const void *a, const void *b)
{
	const struct entry *x = *(struct entry *const *)a;
	const struct entry *y = *(struct entry *const *)b;

	if (x->count != y->count)
		return x->count > y->count ? -1 : 1;
	return strcmp(x->key, y->key);
}

void
table_sort(struct table *t)
{
	if (t->count > 0)
		qsort(
		    t->list, t->count, sizeof(struct entry *), commonest_first);
}

/* Entries by key.  They live until the program ends. */

#include <stdlib.h>
#include <string.h>

#include "tally.h"

static int
by_key(const struct entry *a, const struct entry *b)
{
	return strcmp(a->key, b->key);
}

RB_GENERATE_PRIVATE(entry_tree, entry, node, by_key)

struct entry *
table_find(struct table *t, const char *key)
{
	return RB_FIND(entry_tree, &t->tree, &(struct entry){ .key = key });
}

/* The entry for a key, which starts as zeroes. */
struct entry *
table_add(struct table *t, const char *key)
{
	struct entry *e;

	if ((e = table_find(t, key)) != NULL)
		return e;
	if ((t->count & (t->count - 1)) == 0)
		t->list = need(reallocarray(
		    t->list, 2 * t->count + 1, sizeof(struct entry *)));
	t->list[t->count++] = e = need(calloc(1, sizeof(*e)));
	e->key = need(strdup(key));
	RB_INSERT(entry_tree, &t->tree, e);
	return e;
}

/* The same, counting it once more. */
struct entry *
table_count(struct table *t, const char *key)
{
	struct entry *e = table_add(t, key);

	e->count++;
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

/* Find a command of the problem by its name, its signature or its tokens. */

#include <stdlib.h>

#include "problem.h"

static int
key_order(const void *a, const void *b)
{
	const struct key *x = a, *y = b;

	if (x->hash != y->hash)
		return x->hash < y->hash ? -1 : 1;
	return (x->command > y->command) - (x->command < y->command);
}

static void
add_key(struct problem *p, uint64_t hash, uint32_t command)
{
	struct key key = { hash, command, 0 };

	buf_add(&p->keys, &key, sizeof(key));
}

/* One more than the name's hash, so that it differs from a full name's key. */
uint64_t
written_name_key(const struct command *c)
{
	return c->written_name + 1;
}

/* The key of a nameless declaration, whose body is at the token "body". */
uint64_t
signature_key(const struct lean *s, const struct command *c, uint32_t body)
{
	return tokens_hash(s, c->signature, body) + c->word;
}

void
index_build(struct problem *p)
{
	const struct lean *s = &p->source;
	const struct command *c;
	uint32_t i;

	buf_reset(&p->keys);
	p->longest = 0;
	for (i = 0; i < s->ncommands; i++) {
		c = s->commands + i;
		if (c->name != NONE)
			add_key(p, c->full_name, i);
		if (c->role != CONTEXT)
			add_key(p,
			    c->name != NONE ? written_name_key(c) :
					      signature_key(s, c, c->body),
			    i);
		else if (c->outer == i) {
			add_key(p, tokens_hash(s, c->first, c->end), i);
			if (c->end - c->first > p->longest)
				p->longest = c->end - c->first;
		}
	}
	qsort(p->keys.data, p->keys.len / sizeof(struct key),
	    sizeof(struct key), key_order);
}

/* The first command with that key, or the first that is "unpaired"; or NONE. */
uint32_t
index_find(struct problem *p, uint64_t hash, bool unpaired)
{
	struct key *keys = (void *)p->keys.data, *first, *k;
	size_t count = p->keys.len / sizeof(*keys), low = 0, high = count, mid;

	while (low < high)
		if (keys[mid = (low + high) / 2].hash < hash)
			low = mid + 1;
		else
			high = mid;
	if (low == count || (first = keys + low)->hash != hash)
		return NONE;
	if (!unpaired)
		return first->command;
	for (k = first + first->taken; k < keys + count && k->hash == hash;
	     k++) {
		if (p->source.commands[k->command].paired_with == NONE)
			return k->command;
		first->taken++;
	}
	return NONE;
}

/* Forget which commands were paired with the last candidate's. */
void
index_reset(struct problem *p)
{
	struct key *keys = (void *)p->keys.data;
	size_t i;

	for (i = 0; i < p->keys.len / sizeof(*keys); i++)
		keys[i].taken = 0;
	for (i = 0; i < p->source.ncommands; i++)
		p->source.commands[i].paired_with = NONE;
}

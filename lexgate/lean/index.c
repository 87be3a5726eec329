/* Find a command of the problem by its name, its signature or its tokens. */

#include <stdlib.h>
#include <string.h>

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

/* The key of one part of a name, which lies between two bytes. */
uint64_t
name_part_key(const char *from, const char *to)
{
	return name_hash(from, (size_t)(to - from), TOP_LEVEL) + 2;
}

uint64_t
last_part_key(const struct lean *s, const struct command *c)
{
	const struct token *t = s->tokens + c->name;
	const char *name = s->text + t->at, *dot = memrchr(name, '.', t->len);

	return name_part_key(dot != NULL ? dot + 1 : name, name + t->len);
}

static void
sort_keys(struct problem *p)
{
	if (p->keys.len > 0)
		qsort(p->keys.data, p->keys.len / sizeof(struct key),
		    sizeof(struct key), key_order);
}

/* An index for assigning roles: by full names, and by their last parts. */
void
index_build_names(struct problem *p)
{
	const struct lean *s = &p->source;
	uint32_t i;

	buf_reset(&p->keys);
	for (i = 0; i < s->ncommands; i++)
		if (s->commands[i].name != NONE) {
			add_key(p, s->commands[i].full_name, i);
			add_key(p, last_part_key(s, s->commands + i), i);
		}
	sort_keys(p);
}

/* Replace it with one for matching candidates, once the roles are known. */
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
	sort_keys(p);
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

/*
 * Breaking the figures down.  While verdicts are read they fall into parts, by
 * the fields of samples.  At the end each part's problems are dealt into groups
 * by the fields of problems.
 */

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "tally.h"

#define SCORES_MAX 10000000 /* rivals times problems; each takes 200 bytes */

static struct group *
group_at(struct table *t, const char *key)
{
	struct entry *e = table_add(t, key);

	if (e->group == NULL)
		e->group = need(calloc(1, sizeof(*e->group)));
	return e->group;
}

static void
put_field(
    struct buf *key, struct field *f, const struct verdict *v, const char *file)
{
	const struct json *value;

	if (strcmp(f->name, "file") == 0) {
		json_put_cstring(key, file);
		f->found = true;
		return;
	}
	if ((value = json_get_path(v->line, f->name)) == NULL)
		value = json_get_path(v->meta, f->name);
	f->found |= value != NULL;
	buf_puts(key, key_of(value));
}

/* In its key, the line of a field of problems is left empty. */
struct group *
part_of(struct tally *t, const struct verdict *v, const char *file)
{
	static struct buf key;
	struct field *f;

	buf_reset(&key);
	for (f = t->opt.by; f < t->opt.by + t->opt.bys; f++) {
		if (!f->of_problems)
			put_field(&key, f, v, file);
		buf_putc(&key, '\n');
	}
	return group_at(&t->parts, key.data);
}

/* A part's key, filled in for one of its problems.  No part is all nulls. */
static const char *
key_of_group(const struct options *o, const char *part, const struct entry *e)
{
	static struct buf key;
	const struct field *f;
	size_t len;

	buf_reset(&key);
	for (f = o->by; f < o->by + o->bys; f++) {
		len = strcspn(part, "\n");
		if (f->of_problems)
			buf_puts(&key,
			    key_of(json_get_path(e->problem.fields, f->name)));
		else if (len > 0)
			buf_add(&key, part, len);
		else
			buf_puts(&key, "null");
		buf_putc(&key, '\n');
		part += len + (part[len] != '\0');
	}
	return key.data;
}

/* Put a problem in its group, with the part's samples of it, if it has any. */
static void
deal(struct tally *t, const struct entry *part, struct entry *whole,
    const struct entry *samples)
{
	struct group *g = group_at(&t->groups,
	    key_of_group(&t->opt, part != NULL ? part->key : "", whole));
	struct entry *e = table_add(&g->problems, whole->key);

	g->partial |= part != NULL ? part->group->partial : t->all.partial;
	e->problem.whole = whole;
	e->problem.invalid = whole->problem.invalid;
	whole->problem.triers++;
	if (samples == NULL)
		return;
	g->total += e->count = samples->count;
	g->accepts += e->problem.accepts = samples->problem.accepts;
	whole->problem.solvers += is_solved(e);
}

/*
 * Rivals, such as two models, each answer for every one of --problems.  Parts
 * that share no problem, such as two splits, cannot say whose a missing one is.
 */
static int
deal_missing(struct tally *t)
{
	struct entry *part, *whole;
	size_t i, n;

	if (t->rivals && t->parts.count * t->all.problems.count > SCORES_MAX) {
		warnx("--by: %zu groups are too many to score each over %zu "
		      "problems; leave out --problems",
		    t->parts.count, t->all.problems.count);
		return -1;
	}
	for (i = 0; i < t->all.problems.count; i++) {
		whole = t->all.problems.list[i];
		for (n = 0; t->rivals && n < t->parts.count; n++) {
			part = t->parts.list[n];
			if (!table_find(&part->group->problems, whole->key))
				deal(t, part, whole, NULL);
		}
		if (!t->rivals && is_missing(whole))
			deal(t, t->parts.count == 1 ? t->parts.list[0] : NULL,
			    whole, NULL);
	}
	return 0;
}

/* Count the problems that some rivals tried, and others did not. */
static void
count_uneven(struct tally *t)
{
	size_t i, triers;

	for (i = 0; i < t->all.problems.count; i++) {
		triers = t->all.problems.list[i]->problem.triers;
		t->uneven += triers > 0 && triers < t->parts.count;
	}
}

/* So that step 2 comes before step 10. */
static int
by_value(const void *a, const void *b)
{
	return strverscmp(
	    (*(struct entry *const *)a)->key, (*(struct entry *const *)b)->key);
}

/* Returns 0, or having warned an exit status. */
int
form_groups(struct tally *t)
{
	const struct entry *e, *part;
	size_t i, n;

	for (i = 0; i < t->parts.count; i++) {
		part = t->parts.list[i];
		for (n = 0; n < part->group->problems.count; n++) {
			e = part->group->problems.list[n];
			deal(t, part, e->problem.whole, e);
			/* Broken jobs share a line's number by chance. */
			t->rivals |= e->problem.whole->problem.triers > 1 &&
			    e->key[0] != '{';
		}
	}
	if (t->rivals)
		count_uneven(t);
	if (t->opt.problems != NULL && t->opt.bys > 0 && deal_missing(t) == -1)
		return EXIT_USAGE;
	if (t->opt.by_default && !t->rivals)
		t->groups = (struct table){ 0 };
	for (i = 0; i < t->groups.count; i++)
		table_sort(&t->groups.list[i]->group->problems);
	if (t->groups.count > 0)
		qsort(t->groups.list, t->groups.count, sizeof(struct entry *),
		    by_value);
	return 0;
}

/* For people: the figures over problems, in all and by group. */

#include <sys/param.h>

#include <string.h>

#include "base/plain.h"
#include "tally.h"

static void
put_passes(struct buf *b, const struct tally *t)
{
	struct pass all, valid;
	size_t i;

	buf_printf(
	    b, "%16s%-42s%s\n", "", "all, with its 95% interval", "valid");
	for (i = 0; i < t->opt.ks; i++) {
		all = pass_at(t, &t->all, t->opt.k[i], false);
		valid = pass_at(t, &t->all, t->opt.k[i], true);
		buf_printf(b, "  pass@%-7zu", t->opt.k[i]);
		put_percent(b, all.value);
		put_interval(b, all.low, all.high);
		buf_printf(b, " of %-10zu", all.problems);
		put_percent(b, valid.value);
		buf_printf(b, " of %zu\n", valid.problems);
	}
}

static void
put_problem(struct buf *b, const struct entry *e)
{
	buf_printf(b, "%9zu  ", e->count);
	put_name(b, e);
}

static void
put_those(struct buf *b, const struct group *g, problem_fn *is)
{
	size_t i, left = count_those(g, is), shown = 0;

	for (i = 0; i < g->problems.count; i++) {
		if (!is(g->problems.list[i]))
			continue;
		if (cut(b, shown++, left--))
			break;
		put_problem(b, g->problems.list[i]);
	}
}

/* The problems are sorted, so those with too few samples come last. */
static void
put_too_few(struct buf *b, const struct tally *t)
{
	struct entry *const *list = t->all.problems.list;
	size_t first, i, k = 0, n = t->all.problems.count;

	for (i = 0; i < t->opt.ks; i++)
		k = MAX(k, t->opt.k[i]);
	for (first = n; first > 0 && list[first - 1]->count < k;)
		first--;
	if (first < n)
		buf_printf(b, "\nFewer than %zu samples, and %s\n", k,
		    t->opt.problems != NULL ? "scored by those that there are" :
					      "left out where k is larger");
	for (i = first; i < n && !cut(b, i - first, n - i); i++)
		put_problem(b, list[i]);
}

/* Rivals' samples, pooled, would give a score that none of them has. */
void
put_problems(struct buf *b, const struct tally *t)
{
	size_t invalid = count_those(&t->all, is_invalid);

	buf_printf(b, "\nProblems: %zu, %zu valid\n", t->all.problems.count,
	    t->all.problems.count - invalid);
	if (t->all.partial && !t->opt.partial)
		buf_puts(b,
		    "  An unfinished run has no pass@k; for one over the verdicts "
		    "so far, use --partial.\n");
	else if (!t->rivals)
		put_passes(b, t);
	put_too_few(b, t);
	if (invalid > 0)
		buf_puts(b, "\nInvalid problems, and their samples\n");
	put_those(b, &t->all, is_invalid);
}

/* It ends the line. */
static void
put_group_name(struct buf *b, const char *key)
{
	size_t len;

	for (; *key != '\0'; key += len + 1) {
		len = strcspn(key, "\n");
		if (has_prefix(key, "null\n"))
			buf_puts(b, "(none)");
		else
			put_key(b, key, len);
		buf_puts(b, key[len + 1] != '\0' ? ", " : "\n");
	}
}

/* What a block of the breakdown shows: a k, or one of these. */
#define ACCEPTED ((size_t)-1)
#define SOLVED ((size_t)-2)

static struct pass
figure(const struct tally *t, const struct group *g, size_t which)
{
	struct rate r;

	if (which == ACCEPTED)
		r = wilson(g->accepts, g->total);
	else if (which == SOLVED)
		r = wilson(count_those(g, is_solved), g->problems.count);
	else
		return pass_at(t, g, which, false);
	return (struct pass){ r.trials, r.value, r.low, r.high };
}

/* One figure, with a line for each group. */
static void
put_block(struct buf *b, const struct tally *t, const char *title, size_t which)
{
	struct pass p;
	size_t i, n = t->groups.count;

	for (i = 0; i < n && !cut(b, i, n - i); i++) {
		p = figure(t, t->groups.list[i]->group, which);
		buf_printf(b, "  %-12s", i == 0 ? title : "");
		put_percent(b, p.value);
		put_interval(b, p.low, p.high);
		buf_printf(b, " of %-8zu  ", p.problems);
		put_group_name(b, t->groups.list[i]->key);
	}
}

void
put_groups(struct buf *b, const struct tally *t)
{
	const struct entry *e;
	size_t alone, i, n = t->groups.count;

	if (n == 0)
		return;
	for (i = 0; i < t->opt.bys; i++) {
		buf_puts(b, i == 0 ? "\nBy " : ", ");
		plain_put(b, t->opt.by[i].name, strlen(t->opt.by[i].name));
	}
	buf_putc(b, '\n');
	put_block(b, t, "accepted", ACCEPTED);
	for (i = 0; i < t->opt.ks; i++)
		put_block(b, t, format("pass@%zu", t->opt.k[i]), t->opt.k[i]);
	put_block(b, t, "solved", SOLVED);
	for (i = 0; t->rivals && i < n && !cut(b, i, n - i); i++) {
		e = t->groups.list[i];
		if ((alone = count_those(e->group, is_solved_alone)) == 0)
			continue;
		buf_printf(
		    b, "\nProblems that only one solved: %zu by ", alone);
		put_group_name(b, e->key);
		put_those(b, e->group, is_solved_alone);
	}
}

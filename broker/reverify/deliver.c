/*
 * Taking accepts to a checker or to a file, in exports of many.  A checker
 * stops at its first objection, so an export that fails is halved, and each
 * half is made anew, down to the proofs at fault.
 */

#include <stdlib.h>
#include <string.h>

#include "reverify.h"

/* What the checker said of one accept. */
struct result {
	const struct check *check;
	bool confirmed;
};

static void
record(struct review *r, const struct result *result)
{
	const struct group *group =
	    &ITEMS(r->groups, struct group)[result->check->group];
	struct buf *request = store_request(&r->store, "confirm");

	json_add_number(request, "job", result->check->job);
	json_add_string(request, "pin", group->pin);
	json_add_string(request, "checker", r->opt.kernel);
	json_add_string(request, "hash", group->checker.hash);
	json_add_bool(request, "confirmed", result->confirmed);
	store_send(&r->store);
}

/*
 * A refusal waits for the report, as a flip does.  So does the confirmation of
 * a flip, since the ledger does not yet have the accept that it is about.
 */
static void
settle(struct review *r, const struct item *item, bool confirmed)
{
	struct result result = { item->check, confirmed };

	if (confirmed && !item->held)
		record(r, &result);
	else
		buf_add(&r->held, &result, sizeof(result));
}

/* Record what was held back, once the report is out. */
void
deliver_release(struct review *r)
{
	size_t i;

	for (i = 0; i < COUNT(r->held, struct result); i++)
		record(r, &ITEMS(r->held, struct result)[i]);
	store_reply(&r->store);
}

static bool
can_go_on(const struct review *r, const struct group *group)
{
	return !r->over && !group->broken && r->store.status == 0;
}

/* Deliver one export.  Returns for how many items the finding holds. */
static size_t
attempt(struct review *r, struct group *group, const struct item *items,
    size_t count, struct finding *f)
{
	struct exported e;
	size_t i;

	export_make(r, group, items, count, &e, f);
	if (f->kind == FOUND_GOOD && r->opt.kernel != NULL) {
		checker_ask(r, group, &e, f);
		for (i = 0; i < e.count && f->kind == FOUND_GOOD; i++)
			settle(r, &items[i], true);
		store_reply(&r->store);
	} else if (f->kind == FOUND_GOOD && save_export(r, &e, items) == -1) {
		f->kind = FOUND_STOP;
		group->broken = true;
	}
	export_free(&e);
	return e.count;
}

static bool
exporter_is_sound(
    struct review *r, struct group *group, const struct item *item)
{
	struct finding f;
	struct exported e;

	export_make(r, group, item, 0, &e, &f);
	export_free(&e);
	if (f.kind == FOUND_NOTHING) {
		if (*f.words != '\0')
			say("%s", f.words);
		group_give_up(group, format("%s %s", f.who, f.what));
	}
	return f.kind == FOUND_GOOD;
}

/* A failure is a proof's only if whoever failed still works without it. */
static void
blame(struct review *r, struct group *group, const struct item *item,
    const struct finding *f)
{
	if (f->who == r->opt.kernel ? !checker_is_sound(r, group) :
				      !exporter_is_sound(r, group, item))
		return;
	finding_note(r, item, f);
	if (f->kind == FOUND_BAD)
		settle(r, item, false);
}

static void
narrow(struct review *r, struct group *group, const struct item *items,
    size_t count)
{
	struct finding f;
	size_t n;

	for (; count > 0 && can_go_on(r, group); items += n, count -= n) {
		n = attempt(r, group, items, count, &f);
		if (f.kind == FOUND_STOP)
			return;
		if (f.kind == FOUND_GOOD)
			r->delivered += n;
		else if (n == 1)
			blame(r, group, items, &f);
		else {
			narrow(r, group, items, n / 2);
			narrow(r, group, items + n / 2, n - n / 2);
		}
	}
}

/* Those with no receipt have no imports, and come first. */
static int
by_imports(const void *a, const void *b)
{
	const struct item *x = a, *y = b;
	int order = strcmp(buf_str(&x->imports), buf_str(&y->imports));

	return order != 0 ?
	    order :
	    (x->check->job > y->check->job) - (x->check->job < y->check->job);
}

/* Deliver the items that have receipts.  They are left in another order. */
void
deliver(struct review *r, struct group *group, struct item *items, size_t count)
{
	size_t first, n;

	qsort(items, count, sizeof(*items), by_imports);
	for (first = 0; first < count; first += n) {
		for (n = 1; first + n < count; n++)
			if (strcmp(buf_str(&items[first].imports),
				buf_str(&items[first + n].imports)) != 0)
				break;
		if (items[first].imports.len > 0)
			narrow(r, group, items + first, n);
	}
}

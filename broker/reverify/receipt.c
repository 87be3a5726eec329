/*
 * Asking the judge for receipts, and taking them from its verdicts.  The ledger
 * gets the plan and the verdict as they are without.
 */

#include <string.h>

#include "reverify.h"

static const struct json *
member(const struct buf *text, const char *name)
{
	static struct json_doc doc;

	return json_get_as(
	    json_parse(&doc, text->data, text->len, JSON_WRAPPED), name,
	    JSON_OBJECT);
}

/* The item's plan as a line, with the question added. */
void
receipt_ask(struct buf *line, const struct item *item)
{
	const struct json *work = member(&item->plan, "plan");
	const char *rest = item->plan.data;

	if (work != NULL) {
		rest = work->raw + 1;
		buf_add(
		    line, item->plan.data, (size_t)(rest - item->plan.data));
		buf_puts(line, "\"receipt\":true,");
	}
	buf_printf(line, "%s\n", rest);
}

/* Move any receipt out of the item's verdict. */
void
receipt_take(struct item *item)
{
	struct buf *v = &item->verdict;
	const struct json *receipt = member(v, "receipt");
	size_t from, to;

	if (receipt == NULL)
		return;
	json_put_raw(&item->receipt, receipt);
	/* Its key is the token before it, and a comma comes before that. */
	from = (size_t)(receipt[-1].raw - 1 - v->data);
	to = (size_t)(receipt->raw + receipt->len - v->data);
	memmove(v->data + from, v->data + to, v->len - to);
	buf_truncate(v, v->len - (to - from));
	json_put_raw(
	    &item->imports, json_get(member(&item->plan, "plan"), "imports"));
}

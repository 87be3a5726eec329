/* The pieces of a report for people.  No name in it is written as it came. */

#include <math.h>
#include <string.h>

#include "base/plain.h"
#include "tally.h"

#define LIST_MAX 40 /* lines in one list */

void
put_key(struct buf *b, const char *key, size_t len)
{
	size_t quote = key[0] == '"';

	plain_put_name(b, key + quote, len - 2 * quote, NAME_MAX_BYTES);
}

/* It ends the line. */
void
put_name(struct buf *b, const struct entry *e)
{
	put_key(b, e->key, strlen(e->key));
	buf_putc(b, '\n');
}

/* Has a list gone on long enough, with "left" entries to come?  Then end it. */
bool
cut(struct buf *b, size_t shown, size_t left)
{
	if (shown == LIST_MAX)
		buf_printf(b, "  and %zu more, which --json lists\n", left);
	return shown == LIST_MAX;
}

void
put_percent(struct buf *b, double x)
{
	if (isnan(x))
		buf_printf(b, "%8s", "-");
	else
		buf_printf(b, "%7.2f%%", 100 * x);
}

/* Always as wide, so that what follows lines up. */
void
put_interval(struct buf *b, double low, double high)
{
	if (isnan(low))
		buf_printf(b, "%20s", "");
	else
		buf_printf(b, "  [%6.2f%%, %6.2f%%]", 100 * low, 100 * high);
}

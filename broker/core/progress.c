/* The bar that shows a terminal how far the run has come, and the totals. */

#include <sys/ioctl.h>
#include <sys/param.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/diag.h"
#include "proc/loop.h"
#include "clients.h"

#define BAR_WIDTH 16
#define REDRAW_MS 200

static size_t columns; /* 0 if there is no bar */
static int64_t started_at, drawn_at;

void
progress_init(void)
{
	const char *term = getenv("TERM");
	struct winsize size;

	started_at = now_ms();
	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 &&
	    (term == NULL || strcmp(term, "dumb") != 0))
		columns = size.ws_col > 0 ? size.ws_col : 80;
}

static uint64_t
total(const struct client *c)
{
	uint64_t sum = 0;
	int v;

	for (v = 0; v < VERDICT_INVALID; v++)
		sum += c->verdicts[v];
	return sum;
}

static double
seconds(void)
{
	int64_t ms = now_ms() - started_at;

	return (double)MAX(1, ms) / 1000;
}

static void
put_counts(struct buf *b, const struct client *c)
{
	int v;

	for (v = 0; v < VERDICT_INVALID; v++)
		if (c->verdicts[v] > 0 || v <= VERDICT_REJECT)
			buf_printf(b, "%s%" PRIu64 " %s", v > 0 ? ", " : "",
			    c->verdicts[v], verdict_name(v));
}

/* How many jobs there are is known only once the input has ended. */
static void
draw(const struct client *c)
{
	static struct buf b;
	uint64_t done = total(c), i;

	buf_reset(&b);
	buf_putc(&b, '[');
	for (i = 0; i < BAR_WIDTH; i++)
		buf_putc(&b, i < done * BAR_WIDTH / c->taken ? '#' : '.');
	buf_printf(&b, "] %" PRIu64 "/%" PRIu64 "%s  %.1f/s  ", done, c->taken,
	    c->ended ? "" : "+", (double)done / seconds());
	put_counts(&b, c);
	buf_truncate(&b, columns - 1);
	say_status(buf_str(&b));
	drawn_at = now_ms();
}

/* With nothing in hand there is no bar, and no timer. */
void
progress_step(const struct client *c)
{
	if (columns == 0 || TAILQ_EMPTY(&c->jobs)) {
		say_status(NULL);
		return;
	}
	if (now_ms() >= drawn_at + REDRAW_MS)
		draw(c);
	loop_wake(drawn_at + REDRAW_MS);
}

static void
put_count(struct buf *b, uint64_t n, const char *what)
{
	if (n > 0)
		buf_printf(b, "; %" PRIu64 " %s", n, what);
}

void
progress_summary(const struct client *c)
{
	struct buf b = { 0 };
	uint64_t done = total(c);

	if (!isatty(STDERR_FILENO) && !verbose)
		return;
	put_counts(&b, c);
	put_count(&b, c->cached, "from the ledger");
	put_count(&b, c->repeats, "repeated");
	put_count(&b, queue_retries(), "retried");
	put_count(&b, c->taken - done, "unfinished");
	say("%" PRIu64 " verdict%s in %.1f s, %.1f/s: %s", done,
	    done == 1 ? "" : "s", seconds(), (double)done / seconds(),
	    buf_str(&b));
	buf_free(&b);
}

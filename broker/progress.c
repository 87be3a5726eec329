/* All that broker says on standard error: the bar, warnings, last words. */

#include <sys/ioctl.h>
#include <sys/param.h>

#include <err.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "broker.h"
#include "io.h"
#include "plain.h"

#define BAR_WIDTH 16
#define REDRAW_MS 200
#define SAY_MAX 8192

static bool terminal, shared_terminal, showing;
static int columns = 80;
static int64_t started_at, drawn_at;

static void vsay(const char *, va_list) __attribute__((format(printf, 1, 0)));

void
progress_init(void)
{
	const char *term = getenv("TERM");
	struct winsize size;

	started_at = now_ms();
	terminal = isatty(STDERR_FILENO);
	shared_terminal = terminal && isatty(STDOUT_FILENO);
	if (term != NULL && strcmp(term, "dumb") == 0)
		columns = 0;
	else if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 &&
	    size.ws_col > 0)
		columns = size.ws_col;
}

static void
hide(void)
{
	if (showing)
		fputs("\r\033[K", stderr);
	showing = false;
}

/* A verdict is about to be written, perhaps over the bar. */
void
progress_make_way(void)
{
	if (shared_terminal)
		hide();
}

static uint64_t
total(void)
{
	uint64_t sum = 0;
	int v;

	for (v = 0; v < VERDICT_INVALID; v++)
		sum += run.verdicts[v];
	return sum;
}

static double
seconds(void)
{
	return (double)MAX(1, now_ms() - started_at) / 1000;
}

static void
put_counts(struct buf *b)
{
	int v;

	for (v = 0; v < VERDICT_INVALID; v++)
		if (run.verdicts[v] > 0 || v <= VERDICT_REJECT)
			buf_printf(b, "%s%" PRIu64 " %s", v > 0 ? ", " : "",
			    run.verdicts[v], verdict_name(v));
}

/* How many jobs there are is known only once the input has ended. */
static void
draw(void)
{
	static struct buf b;
	uint64_t done = total(), i;

	buf_reset(&b);
	buf_putc(&b, '[');
	for (i = 0; i < BAR_WIDTH; i++)
		buf_putc(&b, i < done * BAR_WIDTH / run.jobs ? '#' : '.');
	buf_printf(&b, "] %" PRIu64 "/%" PRIu64 "%s  %.1f/s  ", done, run.jobs,
	    input_ended() ? "" : "+", (double)done / seconds());
	put_counts(&b);
	fprintf(stderr, "\r%.*s\033[K", columns - 1, buf_str(&b));
	showing = true;
	drawn_at = now_ms();
}

/* With nothing in hand there is no bar, and no timer. */
void
progress_step(void)
{
	if (!terminal || columns == 0)
		return;
	if (!jobs_in_hand()) {
		hide();
		return;
	}
	if (now_ms() >= drawn_at + REDRAW_MS)
		draw();
	loop_wake(drawn_at + REDRAW_MS);
}

void
progress_summary(void)
{
	struct buf b = { 0 };

	if (!terminal && !config.verbose)
		return;
	put_counts(&b);
	if (run.cached > 0)
		buf_printf(&b, "; %" PRIu64 " from the ledger", run.cached);
	if (run.repeats > 0)
		buf_printf(&b, "; %" PRIu64 " repeated", run.repeats);
	if (run.retries > 0)
		buf_printf(&b, "; %" PRIu64 " retried", run.retries);
	if (total() < run.jobs)
		buf_printf(&b, "; %" PRIu64 " unfinished", run.jobs - total());
	say("%" PRIu64 " verdict%s in %.1f s, %.1f/s: %s", total(),
	    total() == 1 ? "" : "s", seconds(), (double)total() / seconds(),
	    buf_str(&b));
	buf_free(&b);
}

/* Lean's messages quote the input, which must not command a terminal. */
static void
vsay(const char *format, va_list ap)
{
	struct buf shown = { 0 };
	char text[SAY_MAX];
	size_t i, len, n;

	vsnprintf(text, sizeof(text), format, ap);
	for (len = strlen(text); len > 0 && text[len - 1] == '\n';)
		text[--len] = '\0';
	for (i = 0; i < len; i += n + 1) {
		n = strcspn(text + i, "\n\t");
		plain_put(&shown, text + i, n);
		if (i + n < len)
			buf_putc(&shown, text[i + n]);
	}
	hide();
	warnx("%s", shown.failed ? "out of memory" : buf_str(&shown));
	buf_free(&shown);
}

void
say(const char *format, ...)
{
	va_list ap;

	va_start(ap, format);
	vsay(format, ap);
	va_end(ap);
}

void
say_verbose(const char *format, ...)
{
	va_list ap;

	va_start(ap, format);
	if (config.verbose)
		vsay(format, ap);
	va_end(ap);
}

/* End the run.  The first cause gives the exit status. */
void
stop(int status, const char *format, ...)
{
	va_list ap;

	va_start(ap, format);
	vsay(format, ap);
	va_end(ap);
	if (run.status == 0)
		run.status = status;
	run.stopping = true;
}

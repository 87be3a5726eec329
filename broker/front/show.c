/*
 * Writing for a person.  Every name and text is escaped, and a text's further
 * lines are indented: no candidate can command the terminal, or begin a line.
 */

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/plain.h"
#include "front.h"

#define INDENT "  "

static bool coloured;
static struct buf out;

void
show_init(void)
{
	const char *no_color = getenv("NO_COLOR"), *term = getenv("TERM");

	coloured = isatty(STDOUT_FILENO) &&
	    (no_color == NULL || *no_color == '\0') &&
	    (term == NULL || strcmp(term, "dumb") != 0);
}

static void
put(const char *text)
{
	plain_put(&out, text, strlen(text));
}

static void
put_coloured(enum colour colour, const char *text)
{
	if (coloured)
		buf_printf(&out, "\033[1;%dm", colour);
	put(text);
	if (coloured)
		buf_puts(&out, "\033[m");
}

static void
put_lines(const char *text, size_t len)
{
	const char *newline;
	size_t n;

	while (len > 0 && text[len - 1] == '\n')
		len--;
	while ((newline = memchr(text, '\n', len)) != NULL) {
		n = (size_t)(newline - text);
		plain_put(&out, text, n);
		buf_puts(&out, newline[1] != '\n' ? "\n" INDENT : "\n");
		text += n + 1;
		len -= n + 1;
	}
	plain_put(&out, text, len);
}

static void
end_line(void)
{
	buf_putc(&out, '\n');
	if (write_all(STDOUT_FILENO, out.data, out.len) == -1)
		err(EXIT_MACHINE, "standard output");
	buf_reset(&out);
}

static enum colour
colour_of(const char *severity)
{
	if (strcmp(severity, "error") == 0)
		return RED;
	return strcmp(severity, "warning") == 0 ? YELLOW : CYAN;
}

/* As Lean writes a message.  With no position, it is about the whole file. */
void
show_note(const struct place *p, struct position pos, const char *severity,
    const char *text, size_t len)
{
	struct buf where = { 0 };

	buf_printf(&where, "%s:", p->name);
	if (pos.line > 0)
		buf_printf(&where, "%lld:%lld:", pos.line + p->origin.line - 1,
		    pos.column + p->origin.column);
	put_coloured(BOLD, where.data);
	buf_putc(&out, ' ');
	put_coloured(colour_of(severity), severity);
	buf_puts(&out, ": ");
	put_lines(text, len);
	end_line();
	buf_free(&where);
}

/* A line such as "name: word rest".  The name may be NULL. */
void
show_result(
    const char *name, enum colour colour, const char *word, const char *rest)
{
	if (name != NULL) {
		put(name);
		buf_puts(&out, ": ");
	}
	put_coloured(colour, word);
	put(rest);
	end_line();
}

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/plain.h"
#include "cli/diag.h"

#define SAY_MAX 8192

bool verbose;

static bool showing_status, stopped;
static int exit_status;

void
say_status(const char *text)
{
	if (text != NULL || showing_status)
		fprintf(stderr, "\r%s\033[K", text != NULL ? text : "");
	showing_status = text != NULL;
}

/* Lean's messages quote the input, which must not command a terminal. */
static void __attribute__((format(printf, 1, 0)))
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
	say_status(NULL);
	warnx("%s", buf_str(&shown));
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
	if (verbose)
		vsay(format, ap);
	va_end(ap);
}

void
stop_quietly(int status)
{
	if (exit_status == 0)
		exit_status = status;
	stopped = true;
}

void
stop(int status, const char *format, ...)
{
	va_list ap;

	va_start(ap, format);
	vsay(format, ap);
	va_end(ap);
	stop_quietly(status);
}

void
stop_once(int status, const char *format, ...)
{
	va_list ap;

	if (stopped)
		return;
	va_start(ap, format);
	vsay(format, ap);
	va_end(ap);
	stop_quietly(status);
}

bool
stopping(void)
{
	return stopped;
}

int
stop_status(void)
{
	return exit_status;
}

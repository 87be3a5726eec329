/* Lines from a file of verdicts, or from the helper that reads a ledger. */

#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "launch.h"
#include "io.h"
#include "plain.h"
#include "proofgate.h"
#include "tally.h"

#define BOM "\xef\xbb\xbf"

bool
blank(const char *line, size_t len)
{
	while (len > 0 && strchr(" \t\r", line[len - 1]) != NULL &&
	    line[len - 1] != '\0')
		len--;
	return len == 0;
}

const struct json *
parse_line(struct json_doc *doc, const char *line, size_t len)
{
	size_t skip = len > 3 && memcmp(line, BOM, 3) == 0 ? 3 : 0;

	return json_parse(
	    doc, line + skip, len - skip, JSON_LAX | JSON_WRAPPED);
}

static bool
is_database(int fd)
{
	static const char magic[] = "SQLite format 3";
	char start[sizeof(magic)];

	return pread(fd, start, sizeof(start), 0) == sizeof(start) &&
	    memcmp(start, magic, sizeof(magic)) == 0;
}

static int
start_helper(struct source *s, const struct options *o)
{
	const char *argv[10] = { "ledger", "--export", "figures" };
	size_t n = 3;
	int ends[2];

	if (o->export != NULL)
		argv[2] = o->export;
	if (o->policy != NULL) {
		argv[n++] = "--policy";
		argv[n++] = o->policy;
	}
	if (o->pin != NULL) {
		argv[n++] = "--pin";
		argv[n++] = o->pin;
	}
	argv[n++] = "--";
	argv[n] = s->name;
	close(s->fd);
	if (pipe2(ends, O_CLOEXEC) == -1) {
		warn("%s: pipe", s->name);
		return EXIT_MACHINE;
	}
	s->helper = launch(
	    "libexec", argv, (int[]){ STDIN_FILENO, ends[1], STDERR_FILENO });
	close(ends[1]);
	s->fd = ends[0];
	return s->helper == -1 ? EXIT_MACHINE : 0;
}

/* Returns 0, or having warned an exit status. */
int
source_open(struct source *s, const char *name, const struct options *o)
{
	bool standard = strcmp(name, "-") == 0;

	s->name = standard ? "standard input" : name;
	s->fd = standard ? STDIN_FILENO : open(name, O_RDONLY | O_CLOEXEC);
	if (s->fd == -1) {
		warn("%s", name);
		return EXIT_USAGE;
	}
	if (o->export == NULL && !is_database(s->fd))
		return 0;
	if (standard) {
		warnx("%s: a ledger must be given by its name", s->name);
		return EXIT_USAGE;
	}
	return start_helper(s, o);
}

static int
finish(const struct source *s)
{
	int status;

	close(s->fd);
	if (s->helper == 0)
		return 0;
	if (waitpid(s->helper, &status, 0) != -1 && WIFEXITED(status))
		return WEXITSTATUS(status) == 0 ||
			WEXITSTATUS(status) == EXIT_USAGE ?
		    WEXITSTATUS(status) :
		    EXIT_MACHINE;
	warnx("%s: the helper that reads it was killed", s->name);
	return EXIT_MACHINE;
}

/* Failure to write shows when the output is closed. */
static void
export_line(struct tally *t, const char *line, size_t len)
{
	static struct buf out;

	buf_reset(&out);
	plain_put(&out, line, len);
	buf_putc(&out, '\n');
	if (out.failed)
		t->no_memory = true;
	else
		fwrite(out.data, 1, out.len, stdout);
}

/* Count or export every line.  Returns as source_open() does. */
int
source_read(struct source *s, struct tally *t)
{
	struct lines in = { .max = JUDGED_MAX };
	enum line got;
	const char *line;
	size_t len, number = 0;
	int error;

	while ((got = lines_read(&in, s->fd, &line, &len)) != LINE_END &&
	    got != LINE_ERROR) {
		number++;
		if (got == LINE_TOO_LONG)
			count_line(t, "", 0, s->name, number);
		else if (t->opt.export != NULL)
			export_line(t, line, len);
		else if (!blank(line, len))
			count_line(t, line, len, s->name, number);
	}
	error = errno;
	lines_free(&in);
	if (got == LINE_END)
		return finish(s);
	warnx("%s: %s", s->name, strerror(error));
	return error == EISDIR ? EXIT_USAGE : EXIT_MACHINE;
}

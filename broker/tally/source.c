/* Lines from a file of verdicts, or from the helper that reads a ledger. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "base/plain.h"
#include "cli/conf.h"
#include "proc/spawn.h"
#include "tally.h"

static bool
is_database(int fd)
{
	static const char magic[] = "SQLite format 3";
	char start[sizeof(magic)];

	return pread(fd, start, sizeof(start), 0) == sizeof(start) &&
	    memcmp(start, magic, sizeof(magic)) == 0;
}

static bool
exports_lean(const struct options *o)
{
	return o->into != NULL;
}

/*
 * A ledger keeps jobs, and only a plan has the whole file.  The jobs were
 * accepted, so no policy need refuse them.
 */
static int
start_gate(struct source *s)
{
	const char *argv[] = { own_file("bin", "lexgate"), "--policy=open",
		"--self-stated", "--option=holes=given", NULL };
	struct spawn gate = { argv,
		.wire = { { WIRE_GIVE, s->fd }, { .how = WIRE_FROM } } };

	if ((s->gate = spawn(&gate)) == -1) {
		warn("run %s", argv[0]);
		return EXIT_MACHINE;
	}
	close(s->fd);
	s->fd = gate.wire[STDOUT_FILENO].fd;
	return 0;
}

static int
start_helper(struct source *s, const struct options *o)
{
	struct spawn helper = { .wire[STDOUT_FILENO].how = WIRE_FROM };
	struct list argv = { 0 };
	const char *what = exports_lean(o) ? "accepts" : o->export;

	list_add(&argv, own_file("libexec", "ledger"));
	list_add(&argv, format("--export=%s", what != NULL ? what : "figures"));
	if (o->policy != NULL)
		list_add(&argv, format("--policy=%s", o->policy));
	if (o->pin != NULL)
		list_add(&argv, format("--pin=%s", o->pin));
	list_add(&argv, "--");
	list_add(&argv, s->name);
	helper.argv = argv.v;
	close(s->fd);
	if ((s->helper = spawn(&helper)) == -1) {
		warn("%s: run its helper", s->name);
		return EXIT_MACHINE;
	}
	s->fd = helper.wire[STDOUT_FILENO].fd;
	return exports_lean(o) ? start_gate(s) : 0;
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
	if (s->gate != 0 && (status = spawn_wait(s->gate)) > EXIT_JOB_ERROR) {
		warnx("%s: lexgate failed (%d)", s->name, status);
		return EXIT_MACHINE;
	}
	status = s->helper != 0 ? spawn_wait(s->helper) : 0;
	if (status > EXIT_SIGNAL(0))
		warnx("%s: the helper that reads it was killed", s->name);
	return status == 0 || status == EXIT_USAGE ? status : EXIT_MACHINE;
}

/* Failure to write shows when the output is closed. */
static void
export_line(const char *line, size_t len)
{
	static struct buf out;

	buf_reset(&out);
	plain_put(&out, line, len);
	buf_putc(&out, '\n');
	fwrite(out.data, 1, out.len, stdout);
}

/* Count or export every line.  Returns as source_open() does. */
int
source_read(struct source *s, struct tally *t)
{
	struct lines in = { .max = JUDGED_MAX };
	enum line got = LINE_END;
	const char *line;
	size_t len, number = 0;
	int error, status = 0;

	while (status == 0 &&
	    (got = lines_read(&in, s->fd, &line, &len)) != LINE_END &&
	    got != LINE_ERROR) {
		number++;
		if (got == LINE_TOO_LONG)
			count_line(t, "", 0, s->name, number);
		else if (exports_lean(&t->opt))
			status = files_write(t, line, len);
		else if (t->opt.export != NULL)
			export_line(line, len);
		else if (!line_is_blank(line, len))
			count_line(t, line, len, s->name, number);
	}
	error = errno;
	lines_free(&in);
	if (status != 0)
		return status;
	if (got == LINE_END)
		return finish(s);
	warnx("%s: %s", s->name, strerror(error));
	return error == EISDIR ? EXIT_USAGE : EXIT_MACHINE;
}

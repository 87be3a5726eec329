/* lexgate: jobs in; a plan or a refusal out for each.  It never runs Lean. */

#include <sys/stat.h>

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "confine/confine.h"
#include "input/intake.h"
#include "input/options.h"
#include "plan/output.h"
#include "proofgate.h"

/* Regular files past this many are opened in their turn, by name. */
#define OPEN_AHEAD 16

/*
 * Open without blocking: a FIFO's writer may still be writing an earlier input.
 */
static int
open_input(const char *path)
{
	if (strcmp(path, "-") == 0)
		return STDIN_FILENO;
	return open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

/*
 * Open every input before gating any, then drop all other rights.  Returns
 * their descriptors, with -1 for each file that is to be opened later.
 */
static int *
open_and_confine(const struct options *o)
{
	const char **later = need(calloc(o->file_count + 1, sizeof(*later)));
	struct stat st;
	size_t i, n = 0;
	int *fds = need(calloc(o->file_count, sizeof(*fds)));

	for (i = 0; i < o->file_count; i++) {
		if ((fds[i] = open_input(o->files[i])) == -1 ||
		    fstat(fds[i], &st) == -1)
			err(EXIT_USAGE, "%s", o->files[i]);
		if (S_ISDIR(st.st_mode))
			errx(EXIT_USAGE,
			    "%s: is a folder; name the files in it",
			    o->files[i]);
		if (i >= OPEN_AHEAD && fds[i] != STDIN_FILENO &&
		    S_ISREG(st.st_mode) && st.st_nlink > 0) {
			close(fds[i]);
			fds[i] = -1;
			later[n++] = o->files[i];
		}
	}
	if (confine(ROLE_LEXGATE, later) == -1)
		exit(EXIT_MACHINE);
	free(later);
	return fds;
}

/* -1, after a warning, if the file could not be read to its end. */
static int
gate_file(struct intake *in, const char *path, int fd)
{
	struct source s = { .fd = fd != -1 ? fd : open_input(path),
		.before_read = output_flush };

	if (s.fd == -1) {
		warn("%s", path);
		return -1;
	}
	if (s.fd == STDIN_FILENO)
		path = "stdin";
	intake_file(in, path, &s);
	output_flush();
	if (s.error != NULL)
		warnx("%s: %s", path, s.error);
	source_free(&s);
	if (s.fd != STDIN_FILENO)
		close(s.fd);
	return s.error == NULL ? 0 : -1;
}

static int
list_problems(struct input_job *j)
{
	const struct buf *all = &j->options->problems.descriptions;
	size_t i;

	if (confine(ROLE_LEXGATE, NULL) == -1)
		return EXIT_MACHINE;
	for (i = 0; i < COUNT(*all, struct description); i++)
		job_describe(j, &ITEMS(*all, struct description)[i]);
	return 0;
}

int
main(int argc, char **argv)
{
	static struct options options;
	static struct intake in = { .job.options = &options };
	bool unread = false;
	size_t i;
	int *fds;

	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	if (fcntl(STDOUT_FILENO, F_GETFD) == -1)
		err(EXIT_MACHINE, "standard output");
	options_read(&options, argc, argv);
	if (options.problems.describe)
		return list_problems(&in.job);
	fds = open_and_confine(&options);
	for (i = 0; i < options.file_count; i++)
		unread |= gate_file(&in, options.files[i], fds[i]) == -1;
	output_hint();

	if (unread)
		return EXIT_USAGE;
	return output_any_error() ? EXIT_JOB_ERROR : 0;
}

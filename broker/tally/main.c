/* tally: figures from verdicts or from a ledger. */

#include <sys/resource.h>
#include <sys/stat.h>

#include <bsd/stdlib.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "confine/confine.h"
#include "tally.h"

#define EXIT_UNREADABLE 1

static const char *
take_ks(void *options, const char *value)
{
	struct options *o = options;
	char *list = need(strdup(value));
	const char *error = NULL, *k;

	while (error == NULL && (k = strsep(&list, ",")) != NULL) {
		if (o->ks == KS_MAX)
			return format("at most %d values", KS_MAX);
		o->k[o->ks++] = (size_t)strtonum(k, 1, INT32_MAX, &error);
	}
	return error != NULL ? "give numbers from 1, as in 1,8" : NULL;
}

/* Returns the operands. */
static char **
configure(struct tally *t, int argc, char *argv[])
{
	static const char *const forms[] = { "jobs", "verdicts", "history",
		NULL };
	static struct cli cli = {
		.program = "tally",
		.usage =
		    "usage: tally [OPTION]... [VERDICTS | LEDGER]...\n"
		    "       tally --export jobs|verdicts|history LEDGER...\n"
		    "Count verdicts, from standard input if no file is named.\n"
	};
	struct options *o = &t->opt;
	struct list labels = { 0 };
	const struct cli_option table[] = {
		{ "json", 0, NULL, "write the report as JSON",
		    .flag = &o->json },
		{ "pass-at", 'k', "K,...", "the k of pass@k", .check = take_ks,
		    .arg = o },
		{ "policy", 'p', "NAME", "only the verdicts under this policy",
		    .text = &o->policy },
		{ "pin", 0, "HASH", "only those whose pin starts so",
		    .text = &o->pin },
		{ "labels", 0, "FILE", "expected verdicts, joined on \"id\"",
		    .list = &labels },
		{ "expect", 0, "FIELD",
		    "the label's field, in that file or in \"meta\"",
		    .text = &o->field },
		{ "export", 0, "WHAT", "write a ledger out as JSON Lines",
		    .text = &o->export, .choices = forms },
	};
	size_t i;

	cli_add(&cli, table, nitems(table), NULL);
	argv = cli_parse(&cli, argc, argv);
	o->label_files = labels.count > 0;
	for (i = 0; i < labels.count; i++)
		if (read_labels(t, labels.v[i]) != 0)
			exit(EXIT_USAGE);
	return argv;
}

/* Every file is opened before any is read, and a run may leave thousands. */
static struct source *
open_sources(char **names, int count, const struct options *o)
{
	struct source *sources;
	struct rlimit files;
	int i, status;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	sources = need(calloc((size_t)count + 2, sizeof(*sources)));
	for (i = 0; i == 0 || i < count; i++)
		if ((status = source_open(
			 &sources[i], count > 0 ? names[i] : "-", o)) != 0)
			exit(status);
	return sources;
}

static bool
same_file(int a, int b)
{
	struct stat x, y;

	return fstat(a, &x) == 0 && fstat(b, &y) == 0 && x.st_dev == y.st_dev &&
	    x.st_ino == y.st_ino;
}

/* Warnings stay with the report, and are also said if that goes elsewhere. */
static void
report(struct tally *t)
{
	struct buf out = { 0 };
	const char *line;
	bool echo = !same_file(STDOUT_FILENO, STDERR_FILENO);
	int len;

	conclude(t);
	if (t->opt.json)
		report_json(t, &out);
	else
		report_text(t, &out);
	if (!t->opt.json && t->warnings.len > 0)
		buf_putc(&out, '\n');
	for (line = buf_str(&t->warnings); *line != '\0'; line += len + 1) {
		len = (int)strcspn(line, "\n");
		if (echo)
			warnx("warning: %.*s", len, line);
		if (!t->opt.json)
			buf_printf(&out, "Warning: %.*s\n", len, line);
	}
	fwrite(out.data, 1, out.len, stdout);
	buf_free(&out);
}

int
main(int argc, char *argv[])
{
	static struct tally t;
	static struct source *sources;
	struct source *s;
	char **names = configure(&t, argc, argv);
	int status;

	signal(SIGCHLD, SIG_DFL);
	sources = open_sources(names, (int)(argv + argc - names), &t.opt);
	if (confine(ROLE_TALLY, NULL) == -1)
		return EXIT_MACHINE;
	for (s = sources; s->name != NULL; s++)
		if ((status = source_read(s, &t)) != 0)
			return status;
	if (t.total == 0 && t.unreadable > 0)
		errx(EXIT_USAGE,
		    "%s: not a verdict; give broker's output or a ledger",
		    buf_str(&t.first_unreadable));
	if (t.opt.export == NULL)
		report(&t);
	if (fflush(stdout) == EOF || ferror(stdout))
		err(EXIT_MACHINE, "standard output");
	return t.unreadable > 0 ? EXIT_UNREADABLE : 0;
}

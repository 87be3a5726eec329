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

static const char *
take_field(void *options, const char *name)
{
	struct options *o = options;
	size_t i;

	for (i = 0; i < o->bys; i++)
		if (strcmp(o->by[i].name, name) == 0)
			return NULL;
	if (o->bys == BY_MAX)
		return format("at most %d fields", BY_MAX);
	o->by[o->bys++].name = name;
	return NULL;
}

static void
check_options(const struct options *o)
{
	bool lean = o->export != NULL && strcmp(o->export, "lean") == 0;

	if (lean != (o->into != NULL))
		errx(EXIT_USAGE, "--export lean and --into FOLDER go together");
	if (o->export != NULL && (o->problems != NULL || o->bys > 0))
		errx(EXIT_USAGE, "--problems and --by are not for --export");
	if (o->pool && o->bys > 0)
		errx(EXIT_USAGE, "give only one of --by and --pool");
	if (o->gate.count > 0 && o->problems == NULL)
		errx(EXIT_USAGE, "%s: it needs --problems", o->gate.v[0]);
}

/* Returns the operands. */
static char **
configure(struct tally *t, int argc, char *argv[])
{
	static const char *const forms[] = { "jobs", "verdicts", "history",
		"lean", NULL };
	static struct cli cli = {
		.program = "tally",
		.usage =
		    "usage: tally [OPTION]... [VERDICTS | LEDGER]...\n"
		    "       tally --export jobs|verdicts|history LEDGER...\n"
		    "       tally --export lean --into FOLDER LEDGER...\n"
		    "Count verdicts, from standard input if no file is named.\n"
	};
	struct options *o = &t->opt;
	struct list labels = { 0 }, unused = { 0 };
	const struct cli_option table[] = {
		{ "json", 0, NULL, "write the report as JSON",
		    .flag = &o->json },
		{ "pass-at", 'k', "K,...", "the k of pass@k", .check = take_ks,
		    .arg = o },
		{ "problems", 0, "FILE|DIR",
		    "score over these, as lexgate reads them with\n"
		    "any --field, --header and --option",
		    .text = &o->problems, .once = true },
		{ "by", 0, "FIELD",
		    "break the figures down: by file, by run, or by\n"
		    "a field of the problems or of \"meta\"",
		    .check = take_field, .arg = o },
		{ "pool", 0, NULL, "take all files for one model's",
		    .flag = &o->pool },
		{ "partial", 0, NULL, "give pass@k of an unfinished run too",
		    .flag = &o->partial },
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
		{ "into", 0, "FOLDER", "where its accepts go, as Lean files",
		    .text = &o->into },
	};
	const struct cli_option for_gate[] = {
		{ "field", 0, "PART=NAME", "", .list = &unused },
		{ "header", 0, "FILE", "", .list = &unused },
		{ "option", 'o', "KEY=VALUE", "", .list = &unused },
	};
	size_t i;

	cli_add(&cli, table, nitems(table), NULL);
	cli_add(&cli, for_gate, nitems(for_gate), &o->gate);
	argv = cli_parse(&cli, argc, argv);
	check_options(o);
	o->by_default =
	    o->bys == 0 && !o->pool && argv[0] != NULL && argv[1] != NULL;
	if (o->by_default)
		take_field(o, "file");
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

static int
give_up_rights(const struct options *o)
{
	const char *folder[] = { o->into, NULL };

	return o->into != NULL ? confine(ROLE_SCRIBE, folder) :
				 confine(ROLE_TALLY, NULL);
}

/* A field that nothing has is likely to be misspelt. */
static void
check_fields(const struct tally *t)
{
	size_t i;

	for (i = 0; i < t->opt.bys && t->all.total > 0; i++)
		if (!t->opt.by[i].found)
			errx(EXIT_USAGE,
			    "--by %s: no verdict or \"meta\" has that field%s",
			    t->opt.by[i].name,
			    t->opt.problems != NULL ?
				", nor any problem" :
				"; for one of the problems, give --problems");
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
	if (t.opt.problems != NULL && (status = read_problems(&t)) != 0)
		return status;
	sources = open_sources(names, (int)(argv + argc - names), &t.opt);
	if (t.opt.into != NULL && (status = files_prepare(t.opt.into)) != 0)
		return status;
	if (give_up_rights(&t.opt) == -1)
		return EXIT_MACHINE;
	for (s = sources; s->name != NULL; s++)
		if ((status = source_read(s, &t)) != 0)
			return status;
	if (t.all.total == 0 && t.unreadable > 0)
		errx(EXIT_USAGE,
		    "%s: not a verdict; give broker's output or a ledger",
		    buf_str(&t.first_unreadable));
	check_fields(&t);
	if (t.opt.export == NULL) {
		if ((status = conclude(&t)) != 0)
			return status;
		report(&t);
	}
	if (fflush(stdout) == EOF || ferror(stdout))
		err(EXIT_MACHINE, "standard output");
	return t.unreadable + t.unwritten > 0 ? EXIT_UNREADABLE : 0;
}

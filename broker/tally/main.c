/* tally: figures from verdicts or from a ledger. */

#include <sys/resource.h>
#include <sys/stat.h>

#include <bsd/stdlib.h>
#include <err.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "confine.h"
#include "proofgate.h"
#include "tally.h"

#define EXIT_UNREADABLE 1

static const char usage[] =
    "usage: tally [OPTION]... [VERDICTS | LEDGER]...\n"
    "       tally --export jobs|verdicts|history LEDGER...\n"
    "Count verdicts, from standard input if no file is named.\n"
    "\n"
    "      --json           write the report as JSON\n"
    "  -k, --pass-at K,...  the k of pass@k\n"
    "  -p, --policy NAME    only the verdicts under this policy\n"
    "      --pin HASH       only those whose pin starts so\n"
    "      --labels FILE    expected verdicts, joined on \"id\"\n"
    "      --expect FIELD   the label's field, in that file or in \"meta\"\n"
    "      --export WHAT    write a ledger out as JSON Lines\n"
    "  -h, --help\n"
    "      --version\n";

static const struct option options[] = {
	{ "json", no_argument, NULL, 'J' },
	{ "pass-at", required_argument, NULL, 'k' },
	{ "policy", required_argument, NULL, 'p' },
	{ "pin", required_argument, NULL, 'P' },
	{ "labels", required_argument, NULL, 'L' },
	{ "expect", required_argument, NULL, 'E' },
	{ "export", required_argument, NULL, 'X' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ NULL, 0, NULL, 0 },
};

static void
parse_ks(struct options *o, char *list)
{
	const char *error, *k;

	while ((k = strsep(&list, ",")) != NULL) {
		if (o->ks == KS_MAX)
			errx(EXIT_USAGE, "-k: at most %d values", KS_MAX);
		o->k[o->ks++] = (size_t)strtonum(k, 1, INT32_MAX, &error);
		if (error != NULL)
			errx(EXIT_USAGE,
			    "-k: \"%s\" is %s; give numbers from 1, as in 1,8",
			    k, error);
	}
}

static void
take_option(struct tally *t, int c)
{
	struct options *o = &t->opt;

	switch (c) {
	case 'J':
		o->json = true;
		break;
	case 'k':
		parse_ks(o, optarg);
		break;
	case 'p':
		o->policy = optarg;
		break;
	case 'P':
		o->pin = optarg;
		break;
	case 'L':
		o->label_files = true;
		if (read_labels(t, optarg) != 0)
			exit(EXIT_USAGE);
		break;
	case 'E':
		o->field = optarg;
		break;
	case 'X':
		o->export = optarg;
		if (strcmp(optarg, "jobs") != 0 &&
		    strcmp(optarg, "verdicts") != 0 &&
		    strcmp(optarg, "history") != 0)
			errx(EXIT_USAGE, "--export: jobs, verdicts or history");
		break;
	case 'h':
	case 'V':
		fputs(c == 'h' ? usage : "tally " VERSION "\n", stdout);
		exit(0);
	default:
		errx(EXIT_USAGE, "see tally --help");
	}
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
	if ((sources = calloc((size_t)count + 2, sizeof(*sources))) == NULL)
		err(EXIT_MACHINE, NULL);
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
	if (out.failed || t->warnings.failed)
		errx(EXIT_MACHINE, "out of memory");
	fwrite(out.data, 1, out.len, stdout);
	buf_free(&out);
}

int
main(int argc, char *argv[])
{
	static struct tally t;
	static struct source *sources;
	struct source *s;
	int c, status;

	while ((c = getopt_long(argc, argv, "hk:p:", options, NULL)) != -1)
		take_option(&t, c);
	signal(SIGCHLD, SIG_DFL);
	sources = open_sources(argv + optind, argc - optind, &t.opt);
	if (confine(ROLE_TALLY, NULL) == -1)
		return EXIT_MACHINE;
	for (s = sources; s->name != NULL; s++)
		if ((status = source_read(s, &t)) != 0)
			return status;
	if (t.no_memory)
		errx(EXIT_MACHINE, "out of memory");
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

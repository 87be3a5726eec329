/* The command line, which takes most of broker's options too. */

#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>

#include "cli/conf.h"
#include "cli/config.h"
#include "reverify.h"

static const char *
set_deadline(void *deadline, const char *text)
{
	char *unit;
	double seconds = strtod(text, &unit);

	if (strcmp(unit, "h") == 0)
		seconds *= 3600;
	else if (strcmp(unit, "m") == 0)
		seconds *= 60;
	else if (*unit != '\0' && strcmp(unit, "s") != 0)
		seconds = 0;
	if (!(seconds > 0 && seconds <= 366 * DAY))
		return "give a time such as 90s, 30m or 2h";
	*(int64_t *)deadline = now_ms() + (int64_t)(seconds * 1000);
	return NULL;
}

/* The ledger knows files by their real paths. */
static const char *
real_path(const char *path)
{
	const char *real = realpath(path, NULL);

	if (real == NULL)
		err(EXIT_USAGE, "%s", path);
	return real;
}

/* Quotes, "~" and variables are as in the shell, but no shell is run. */
static const char *
split_command(void *words, const char *command)
{
	wordexp_t w;

	if (wordexp(command, &w, WRDE_NOCMD | WRDE_UNDEF) != 0 ||
	    w.we_wordc == 0)
		return "give a program and its arguments; "
		       "for more than that, write a script";
	*(struct list *)words =
	    (struct list){ (const char **)w.we_wordv, w.we_wordc };
	return NULL;
}

static void
add_export_options(struct cli *cli, struct options *o)
{
	const struct cli_option table[] = {
		{ "kernel", 0, "COMMAND",
		    "have another kernel confirm the accepts",
		    .text = &o->kernel, .once = true, .check = split_command,
		    .arg = &o->kernel_words },
		{ "kernel-read", 0, "PATH", "let it read PATH too",
		    .list = &o->kernel_read },
		{ "kernel-time", 0, "SECONDS", "its time for one export",
		    .number = &o->kernel_time, .min = 1, .max = DAY },
		{ "kernel-memory", 0, "MIB", "its private memory",
		    .number = &o->kernel_memory, .min = 1, .max = TIB },
		{ "export", 0, "FILE",
		    "write the accepts in lean4export's format",
		    .text = &o->export, .once = true },
		{ "export-size", 0, "MIB", "the most that one export takes",
		    .number = &o->export_size, .min = 1, .max = TIB },
	};

	o->kernel_time = 900;
	o->kernel_memory = 8192;
	o->export_size = 256;
	cli_add(cli, table, nitems(table), NULL);
}

static void
settle_export_options(struct options *o)
{
	size_t i;

	if (o->kernel != NULL && o->export != NULL)
		errx(EXIT_USAGE, "give --kernel or --export, not both");
	o->exports = o->kernel != NULL || o->export != NULL;
	for (i = 0; i < o->kernel_read.count; i++)
		if (access(o->kernel_read.v[i], F_OK) == -1)
			err(EXIT_USAGE, "%s", o->kernel_read.v[i]);
}

/* Exits on a mistake. */
void
options_parse(struct options *o, int argc, char *argv[])
{
	static struct cli cli = {
		.program = "reverify",
		.usage =
		    "usage: reverify [OPTION]... LEDGER\n"
		    "Judge a ledger's jobs afresh, and report the verdicts that change.\n",
		.notes =
		    "Other options are broker's, such as -j, -t, -m and --jail.\n"
		    "Exit status: 0 no change, 1 some verdict changed, 100 usage or a bad\n"
		    "ledger, 111 the machine, the toolchain or a checker is at fault.\n"
	};
	const struct cli_option own[] = {
		{ "budget", 'b', "TIME",
		    "stop after so long: 90, 90s, 30m or 2h",
		    .check = set_deadline, .arg = &o->deadline },
		{ "sample", 'n', "N", "check only the N jobs that are most due",
		    .number = &o->sample, .min = 1, .max = LLONG_MAX },
		{ "policy", 'p', "POLICY", "in place of the recorded one",
		    .text = &o->policy },
		{ "project", 'C', "DIR", "in place of the recorded one",
		    .text = &o->project },
		{ "verbose", 'v', NULL,
		    "say how much was checked, and what broker said",
		    .flag = &verbose },
	};
	/* The report has an order of its own. */
	const struct cli_option ignored = { .name = "keep-order",
		.letter = 'k' };
	struct config c = config_default;
	struct list dropped = { 0 };

	o->deadline = NEVER;
	cli_add(&cli, own, nitems(own), NULL);
	add_export_options(&cli, o);
	cli_add(&cli, &ignored, 1, &dropped);
	config_options(&cli, &c, &o->broker);
	argv = cli_parse(&cli, argc, argv);
	if (c.ledger != NULL || c.no_reuse || c.framed || c.exam || c.prepare ||
	    c.print_pin || c.print_settings)
		errx(EXIT_USAGE,
		    "broker's options for its ledger and its output "
		    "have no use here; see reverify --help");
	if ((o->ledger = argv[0]) == NULL || argv[1] != NULL)
		errx(EXIT_USAGE, "name one ledger; see reverify --help");
	if (c.conf != NULL && conf_read(c.conf, cli_set_key, &cli) == -1)
		exit(EXIT_USAGE);
	if (o->policy != NULL && strchr(o->policy, '/') != NULL)
		o->policy = real_path(o->policy);
	if (o->project != NULL)
		o->project = real_path(o->project);
	if (verbose)
		list_add(&o->broker, "--verbose");
	settle_export_options(o);
	o->limits = c.limits;
	o->lean_options = c.defines.count > 0 || c.no_project_options;
}

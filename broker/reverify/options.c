/* The command line.  Broker's options are only gathered; it checks them. */

#include <bsd/stdlib.h>
#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "proofgate.h"
#include "reverify.h"

#define PASS 256 /* on to broker */
#define BUDGET_MAX (366 * 86400LL)

static const char usage[] =
    "usage: reverify [OPTION]... LEDGER\n"
    "Judge a ledger's jobs afresh, and report the verdicts that change.\n"
    "\n"
    "  -b, --budget TIME    stop after so long: 90, 90s, 30m or 2h\n"
    "  -n, --sample N       check only the N jobs that are most due\n"
    "  -p, --policy POLICY  in place of the recorded one\n"
    "  -C, --project DIR    in place of the recorded one\n"
    "  -v, --verbose        say how much was checked, and what broker said\n"
    "  -h, --help\n"
    "      --version\n"
    "\n"
    "Other options are broker's, such as -j, -t, -m and --jail.\n"
    "Exit status: 0 no change, 1 some verdict changed, 100 usage or a bad\n"
    "ledger, 111 the machine or the toolchain is at fault.\n";

/* clang-format off */
#define VALUE(name) { name, required_argument, NULL, PASS }
#define FLAG(name) { name, no_argument, NULL, PASS }

static const struct option options[] = {
	{ "budget", required_argument, NULL, 'b' },
	{ "sample", required_argument, NULL, 'n' },
	{ "policy", required_argument, NULL, 'p' },
	{ "project", required_argument, NULL, 'C' },
	{ "define", required_argument, NULL, 'D' },
	{ "no-project-options", no_argument, NULL, 'O' },
	{ "verbose", no_argument, NULL, 'v' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ "workers", required_argument, NULL, 'j' },
	{ "time", required_argument, NULL, 't' },
	{ "memory", required_argument, NULL, 'm' },
	{ "keep-order", no_argument, NULL, 'k' },
	FLAG("all-errors"), FLAG("code"), FLAG("no-native"), FLAG("preflight"),
	FLAG("portable"),
	VALUE("certificate"), VALUE("conf"), VALUE("engine"),
	VALUE("engine-idle"), VALUE("engine-memory"), VALUE("engines"),
	VALUE("file-size"), VALUE("growth"), VALUE("import-time"),
	VALUE("jail"), VALUE("lock"), VALUE("malloc-arenas"),
	VALUE("max-disk-queue"), VALUE("max-load"), VALUE("memory-floor"),
	VALUE("messages"), VALUE("nice"), VALUE("pin"), VALUE("processes"),
	VALUE("requests"), VALUE("threads"), VALUE("tries"), VALUE("wall"),
	VALUE("window"),
	{ NULL, 0, NULL, 0 },
};
/* clang-format on */

static int
set_budget(struct options *o, const char *text)
{
	char *unit;
	double seconds = strtod(text, &unit);

	if (strcmp(unit, "h") == 0)
		seconds *= 3600;
	else if (strcmp(unit, "m") == 0)
		seconds *= 60;
	else if (*unit != '\0' && strcmp(unit, "s") != 0)
		seconds = 0;
	if (!(seconds > 0 && seconds <= BUDGET_MAX)) {
		warnx("--budget %s: give a time such as 90s, 30m or 2h", text);
		return -1;
	}
	o->deadline = now_ms() + (int64_t)(seconds * 1000);
	return 0;
}

/* The ledger knows files by their real paths. */
static int
set_path(const char **path, const char *text)
{
	if ((*path = realpath(text, NULL)) != NULL)
		return 0;
	warn("%s", text);
	return -1;
}

static int
pass_on(struct options *o, const struct option *option)
{
	char *word;

	if (o->broker_count == ARGS_MAX) {
		warnx("too many options");
		return -1;
	}
	if (asprintf(&word, "--%s%s%s", option->name,
		option->has_arg ? "=" : "",
		option->has_arg ? optarg : "") == -1) {
		warn(NULL);
		return -1;
	}
	o->broker[o->broker_count++] = word;
	return 0;
}

static int
take(struct options *o, int c, int index)
{
	const char *error;

	switch (c) {
	case 'b':
		return set_budget(o, optarg);
	case 'n':
		o->sample = (size_t)strtonum(optarg, 1, LLONG_MAX, &error);
		if (error != NULL)
			warnx("--sample %s: give a number from 1", optarg);
		return error == NULL ? 0 : -1;
	case 'p':
		o->policy = optarg;
		return strchr(optarg, '/') ? set_path(&o->policy, optarg) : 0;
	case 'C':
		return set_path(&o->project, optarg);
	case 'k': /* the report has an order of its own */
		return 0;
	case '?':
		warnx("see reverify --help");
		return -1;
	default:
		o->verbose |= c == 'v';
		o->lean_options |= c == 'D' || c == 'O';
		if (c != PASS)
			for (index = 0; options[index].val != c; index++)
				continue;
		return pass_on(o, &options[index]);
	}
}

/* Returns -1 to go on, or an exit status. */
int
options_parse(struct options *o, int argc, char *argv[])
{
	int c, index = 0;

	o->sample = SIZE_MAX;
	while ((c = getopt_long(argc, argv, "b:C:D:hj:km:n:p:t:v", options,
		    &index)) != -1) {
		if (c == 'h' || c == 'V') {
			fputs(c == 'h' ? usage : "reverify " VERSION "\n",
			    stdout);
			return 0;
		}
		if (take(o, c, index) == -1)
			return EXIT_USAGE;
	}
	if (optind != argc - 1) {
		warnx("name one ledger; see reverify --help");
		return EXIT_USAGE;
	}
	o->ledger = argv[optind];
	return -1;
}

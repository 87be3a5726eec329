/* The command line. */

#include <bsd/stdlib.h>
#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "jail.h"
#include "proofgate.h"

#define MIB_MAX (1LL << 32)

const char *const tier_names[] = { "namespaces", "landlock", "none" };

static const char usage[] =
    "usage: supervisor [option ...] [--] command [argument ...]\n"
    "       supervisor [option ...] --check\n"
    "Run a command in a jail, and end all that it started when it ends.\n\n"
    "  -r, --read PATH       show PATH, read-only\n"
    "  -w, --scratch FOLDER  show FOLDER, writable; it must exist\n"
    "  -p, --pidfile FILE    publish the command's pid\n"
    "  -m, --memory MIB      cap the jail's private memory (4096)\n"
    "  -e, --env NAME=VALUE  add to the environment\n"
    "      --jail TIER       namespaces (the default), landlock or none\n"
    "      --keep-fd N       let the command inherit descriptor N\n"
    "      --watch-fd N      take budgets for single processes on socket N\n"
    "      --file-size MIB   cap the size of a file (256)\n"
    "      --processes N     cap processes and threads together (1024)\n"
    "      --nice N          lower the command's priority (5)\n"
    "      --check           build a jail, and say whether this host can\n"
    "  -h, --help\n"
    "  -V, --version\n";

static const struct option options[] = {
	{ "read", required_argument, NULL, 'r' },
	{ "scratch", required_argument, NULL, 'w' },
	{ "pidfile", required_argument, NULL, 'p' },
	{ "memory", required_argument, NULL, 'm' },
	{ "env", required_argument, NULL, 'e' },
	{ "jail", required_argument, NULL, 'J' },
	{ "keep-fd", required_argument, NULL, 'K' },
	{ "watch-fd", required_argument, NULL, 'W' },
	{ "file-size", required_argument, NULL, 'F' },
	{ "processes", required_argument, NULL, 'P' },
	{ "nice", required_argument, NULL, 'N' },
	{ "check", no_argument, NULL, 'C' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ NULL, 0, NULL, 0 },
};

static long long
number(const char *option, long long min, long long max)
{
	const char *why;
	long long n;

	n = strtonum(optarg, min, max, &why);
	if (why != NULL)
		errx(EXIT_USAGE, "--%s %s is %s: give %lld to %lld", option,
		    optarg, why, min, max);
	return n;
}

static enum tier
tier(void)
{
	size_t i;

	for (i = 0; i < nitems(tier_names); i++)
		if (strcmp(optarg, tier_names[i]) == 0)
			return (enum tier)i;
	errx(
	    EXIT_USAGE, "--jail %s: give namespaces, landlock or none", optarg);
}

static char *
setting(void)
{
	if (optarg[0] == '=' || strchr(optarg, '=') == NULL)
		errx(EXIT_USAGE, "--env %s: give NAME=VALUE", optarg);
	return optarg;
}

static const char *
once(const char *option, const char *before)
{
	if (before != NULL)
		errx(EXIT_USAGE, "--%s may be given only once", option);
	return optarg;
}

/* The options that are not lists. */
static void
set(struct jail *j, int option)
{
	switch (option) {
	case 'w':
		j->scratch = once("scratch", j->scratch);
		break;
	case 'p':
		j->pidfile = once("pidfile", j->pidfile);
		break;
	case 'm':
		j->memory_mib = number("memory", 1, MIB_MAX);
		break;
	case 'J':
		j->tier = tier();
		break;
	case 'W':
		j->watch_fd = (int)number("watch-fd", 3, INT_MAX - 1);
		break;
	case 'F':
		j->file_mib = number("file-size", 0, MIB_MAX);
		break;
	case 'P':
		j->processes = number("processes", 1, 1 << 22);
		break;
	case 'N':
		j->nice = (int)number("nice", 0, 39);
		break;
	case 'C':
		j->check = true;
		break;
	case 'h':
		fputs(usage, stdout);
		exit(0);
	case 'V':
		puts("supervisor (proofgate) " VERSION);
		exit(0);
	default:
		errx(EXIT_USAGE, "see supervisor --help");
	}
}

void
options_read(struct jail *j, int argc, char *argv[])
{
	size_t kept = 0, paths = 0, settings = 0;
	int option;

	*j = (struct jail){ .read = calloc(argc + 1, sizeof(*j->read)),
		.environment = calloc(argc + 1, sizeof(*j->environment)),
		.keep = calloc(argc + 1, sizeof(*j->keep)),
		.watch_fd = -1,
		.memory_mib = 4096,
		.file_mib = 256,
		.processes = 1024,
		.nice = 5 };
	if (j->read == NULL || j->environment == NULL || j->keep == NULL)
		fail("read the options");
	while ((option = getopt_long(
		    argc, argv, "+r:w:p:m:e:hV", options, NULL)) != -1)
		if (option == 'r')
			j->read[paths++] = optarg;
		else if (option == 'e')
			j->environment[settings++] = setting();
		else if (option == 'K')
			j->keep[kept++] =
			    (int)number("keep-fd", 0, INT_MAX - 1);
		else
			set(j, option);
	j->keep[kept] = -1;
	j->command = argv + optind;
	if (j->check && optind < argc)
		errx(EXIT_USAGE, "--check takes no command");
	if (!j->check && optind == argc)
		errx(EXIT_USAGE, "no command given; see supervisor --help");
}

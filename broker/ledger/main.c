/* The helper that broker, reverify and tally run to reach a ledger. */

#include <err.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "ledger.h"
#include "proofgate.h"

static const char usage[] =
    "usage: ledger [--existing] FILE\n"
    "       ledger --export WHAT [--policy NAME] [--pin HASH] FILE\n"
    "Run by broker, reverify and tally; see proofgate-ledger(5).\n";

static const char *
parse_options(int argc, char *argv[], enum access *access, struct selection *s)
{
	static const struct option options[] = {
		{ "existing", no_argument, NULL, 'e' },
		{ "export", required_argument, NULL, 'x' },
		{ "policy", required_argument, NULL, 'p' },
		{ "pin", required_argument, NULL, 'P' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ NULL, 0, NULL, 0 },
	};
	int c;

	while ((c = getopt_long(argc, argv, "", options, NULL)) != -1)
		if (c == 'e')
			*access = ACCESS_APPEND;
		else if (c == 'x')
			s->what = optarg;
		else if (c == 'p')
			s->policy = optarg;
		else if (c == 'P')
			s->pin = optarg;
		else if (c == 'h' || c == 'V') {
			fputs(
			    c == 'h' ? usage : "ledger " VERSION "\n", stdout);
			exit(0);
		} else
			break;
	if (c != -1 || optind != argc - 1) {
		fputs(usage, stderr);
		exit(EXIT_USAGE);
	}
	return argv[optind];
}

/*
 * A run that is told to stop still records the verdicts in hand, so a server
 * outlasts the signal, and ends with its input.
 */
static void
outlast_signals(void)
{
	signal(SIGHUP, SIG_IGN);
	signal(SIGINT, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGTERM, SIG_IGN);
}

int
main(int argc, char *argv[])
{
	static struct ledger l;
	struct selection selection = { 0 };
	enum access access = ACCESS_CREATE;
	const char *file = parse_options(argc, argv, &access, &selection);

	signal(SIGXFSZ, SIG_IGN);
	if (selection.what == NULL) {
		outlast_signals();
		ledger_open(&l, file, access);
		serve(&l);
	} else {
		ledger_open(&l, file, ACCESS_READ);
		export_lines(&l, &selection);
		if (l.status != 0)
			warnx("%s", l.error);
	}
	return l.status;
}

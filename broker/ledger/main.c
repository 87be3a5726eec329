/* The helper that broker, reverify and tally run to reach a ledger. */

#include <err.h>
#include <signal.h>

#include "cli/options.h"
#include "ledger.h"

static const char *
parse_options(int argc, char *argv[], bool *existing, struct selection *s)
{
	static struct cli cli = {
		.program = "ledger",
		.usage =
		    "usage: ledger [OPTION]... FILE\n"
		    "Run by broker, reverify and tally; see proofgate-ledger(5).\n"
	};
	const struct cli_option table[] = {
		{ "existing", 0, NULL, "do not create it", .flag = existing },
		{ "export", 0, "WHAT", "print its jobs, verdicts or history",
		    .text = &s->what },
		{ "policy", 0, "NAME", "only of this policy",
		    .text = &s->policy },
		{ "pin", 0, "HASH", "only of this pin", .text = &s->pin },
	};

	cli_add(&cli, table, nitems(table), NULL);
	argv = cli_parse(&cli, argc, argv);
	if (argv[0] == NULL || argv[1] != NULL)
		errx(EXIT_USAGE, "name one ledger; see ledger --help");
	return argv[0];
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
	bool existing = false;
	const char *file = parse_options(argc, argv, &existing, &selection);

	signal(SIGXFSZ, SIG_IGN);
	if (selection.what == NULL) {
		outlast_signals();
		ledger_open(&l, file, existing ? ACCESS_APPEND : ACCESS_CREATE);
		serve(&l);
	} else {
		ledger_open(&l, file, ACCESS_READ);
		export_lines(&l, &selection);
		if (l.status != 0)
			warnx("%s", l.error);
	}
	return l.status;
}

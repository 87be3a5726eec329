/* broker's settings: built in, then conf/broker.conf, --conf, and options. */

#include <err.h>
#include <stdlib.h>

#include "cli/conf.h"
#include "cli/diag.h"
#include "host.h"

/* Exits on a mistake. */
void
configure(struct config *c, int argc, char *argv[])
{
	struct cli cli = {
		.program = "broker (proofgate)",
		.usage =
		    "usage: broker [OPTION]...\n"
		    "Judge the plans that lexgate writes: lexgate jobs.jsonl | broker\n",
		.notes =
		    "conf/broker.conf may set other defaults; see broker(1).\n"
	};
	char **operands;

	config_options(&cli, c, NULL);
	if (*(operands = cli_parse(&cli, argc, argv)) != NULL)
		errx(EXIT_USAGE,
		    "%s: plans come on standard input: lexgate %s | broker",
		    *operands, *operands);
	if (conf_read(own_file("conf", "broker.conf"), cli_set_key, &cli) ==
		-1 ||
	    (c->conf != NULL && conf_read(c->conf, cli_set_key, &cli) == -1))
		exit(EXIT_USAGE);
	/* The key chooses between our engines, and says nothing of another. */
	c->portable &= c->engine == NULL;
	c->defines = (struct list){ 0 };
	cli_parse(&cli, argc, argv);

	c->print_pin |= c->print_settings;
	if (c->no_reuse && c->ledger == NULL)
		errx(EXIT_USAGE,
		    "--no-reuse: there is no ledger; name one with -l");
	if (c->exam && c->print_pin)
		errx(EXIT_USAGE,
		    "--exam: its report has the pin; give it alone");
	limits_settle(&c->limits);
	verbose = c->verbose;
}

/* relay: the command line of its three modes. */

#include <ctype.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "cli/conf.h"
#include "cli/config.h"
#include "relay.h"

#define HEX "0123456789abcdef"
#define NAME HEX "ghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_"

static bool
spelt_with(const char *s, const char *alphabet, size_t min, size_t max)
{
	size_t n = strspn(s, alphabet);

	return s[n] == '\0' && n >= min && n <= max;
}

/* As for broker, a pin that is not to be had is the machine's fault. */
static const char *
lower_pin(const char *value)
{
	static char hash[HASH_SIZE];
	size_t i;

	if (!spelt_with(value, HEX "ABCDEF", HASH_SIZE - 1, HASH_SIZE - 1))
		errx(EXIT_MACHINE,
		    "--pin %s: no machine has such a pin; see broker --print-pin",
		    value);
	for (i = 0; i < HASH_SIZE; i++)
		hash[i] = (char)tolower((unsigned char)value[i]);
	return hash;
}

/* Returns the operands. */
static char **
parse_options(struct options *o, const char *mode, int argc, char *argv[])
{
	static struct cli cli = {
		.program = "relay",
		.usage =
		    "usage: relay serve [OPTION]... [BROKER-OPTION]...\n"
		    "       relay submit [OPTION]...\n"
		    "       relay status [OPTION]...\n"
		    "Judge the plans of lexgate on many machines, through NATS JetStream.\n"
	};
	static struct config config;
	const struct cli_option shared[] = {
		{ "server", 's', "URL[,URL]",
		    "the NATS server (nats://127.0.0.1:4222)",
		    .text = &o->server },
		{ "queue", 0, "NAME", "which of its queues (default)",
		    .text = &o->queue },
		{ "credentials", 0, "FILE",
		    "user, password, TLS ($PROOFGATE_CREDENTIALS)",
		    .text = &o->credentials },
		{ "wait", 0, "SECONDS",
		    "patience with a missing server or machine",
		    .number = &o->wait, .min = 1, .max = INT32_MAX },
	};
	const struct cli_option of_submit[] = {
		{ "keep-order", 'k', NULL,
		    "submit: keep the order of the input",
		    .flag = &o->keep_order },
		{ "code", 0, NULL, "submit: put the code in each verdict",
		    .flag = &o->code },
		{ "file", 0, NULL,
		    "submit: put the whole Lean file in each verdict",
		    .flag = &o->file },
		{ "pin", 0, "HASH",
		    "submit: use only machines that have this pin",
		    .text = &o->pin },
	};

	cli_add(&cli, shared, nitems(shared), NULL);
	if (strcmp(mode, "serve") == 0) {
		list_add(&o->broker, own_file("bin", "broker"));
		list_add(&o->broker, "--framed");
		config_options(&cli, &config, &o->broker);
	} else if (strcmp(mode, "status") != 0)
		cli_add(&cli, of_submit, nitems(of_submit), NULL);
	return cli_parse(&cli, argc, argv);
}

int
main(int argc, char *argv[])
{
	struct options o = { .server = "nats://127.0.0.1:4222",
		.queue = "default",
		.credentials = getenv("PROOFGATE_CREDENTIALS"),
		.wait = 30 };
	const char *mode = argc > 1 ? argv[1] : "";
	bool serving = strcmp(mode, "serve") == 0;
	bool asking = strcmp(mode, "status") == 0;

	if (!serving && !asking && strcmp(mode, "submit") != 0 &&
	    strcmp(mode, "--help") != 0 && strcmp(mode, "-h") != 0 &&
	    strcmp(mode, "--version") != 0)
		errx(EXIT_USAGE,
		    "say serve, submit or status first; see relay --help");
	/* getopt takes the first word for the program's name. */
	if (*mode != '-') {
		argv[1] = argv[0];
		argv++;
		argc--;
	}
	if (*(argv = parse_options(&o, mode, argc, argv)) != NULL)
		errx(EXIT_USAGE,
		    "%s: plans come on the standard input of relay submit",
		    *argv);
	if (strchr(o.server, '@') != NULL)
		errx(EXIT_USAGE,
		    "--server: anyone can read a command line; put the "
		    "user and password in a --credentials file");
	if (!spelt_with(o.queue, NAME, 1, QUEUE_MAX))
		errx(EXIT_USAGE,
		    "--queue %s: use up to %d letters, digits, - and _",
		    o.queue, QUEUE_MAX);
	if (o.pin != NULL)
		o.pin = lower_pin(o.pin);
	if (asking)
		return queue_status(&o);
	return serving ? serve(&o) : submit(&o);
}

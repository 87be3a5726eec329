/* broker's settings: built in, then conf/broker.conf, --conf, and options. */

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "cli/conf.h"
#include "cli/diag.h"
#include "proc/socket.h"
#include "host.h"

#define CLIENTS_DEFAULT 256
#define CLIENTS_MAX 16384

/* Each is a list of names, with a space on both sides of every one. */
#define OF_OUTPUT " keep-order code file framed print-pin "
#define OF_EITHER                                                              \
	" time wall memory heartbeats threads messages certificate all-errors" \
	" window pin conf verbose "
#define OF_REPORTS " exam print-settings "
#define OF_SERVER " socket-mode clients idle-exit "

static const char *
check_socket(void *unused, const char *path)
{
	(void)unused;
	if (*path == '\0' || strlen(path) > SOCKET_PATH_MAX)
		return format("must have from 1 to %d bytes", SOCKET_PATH_MAX);
	return NULL;
}

static const char *
set_mode(void *mode, const char *value)
{
	if (strlen(value) != 3 || strspn(value, "01234567") != 3)
		return "must be three octal digits, such as 660";
	*(long long *)mode = strtoll(value, NULL, 8);
	return NULL;
}

/* See cli_add() for "passed". */
static void
add_options(struct cli *cli, struct config *c, struct list *passed)
{
	const struct cli_option own[] = {
		{ "listen", 0, "SOCKET", "serve many clients from one pool",
		    .text = &c->listen, .check = check_socket },
		{ "socket-mode", 0, "MODE", "who may connect to it (600)",
		    .check = set_mode, .arg = &c->socket_mode },
		{ "clients", 0, "N", "how many at once", .number = &c->clients,
		    .min = 1, .max = CLIENTS_MAX },
		{ "idle-exit", 0, "SECONDS", "exit after so long with none",
		    .number = &c->idle_exit, .min = 1, .max = 365 * DAY },
		{ "connect", 0, "SOCKET", "have that server judge the plans",
		    .text = &c->connect, .check = check_socket },
		{ "status", 0, NULL, "print its state instead, and exit",
		    .flag = &c->status },
	};

	config_options(cli, c, passed);
	cli_add(cli, own, nitems(own), passed);
}

/* Exit if an option was given that is among these names; or, that is not. */
static void
refuse(const struct list *given, const char *names, bool among, const char *why)
{
	const char *name;
	size_t i;
	int len;

	for (i = 0; i < given->count; i++) {
		name = given->v[i] + strlen("--");
		len = (int)strcspn(name, "=");
		if ((strstr(names, format(" %.*s ", len, name)) != NULL) ==
		    among)
			errx(EXIT_USAGE, "--%.*s: %s", len, name, why);
	}
}

/* A file may hold the settings of a server and its clients; options may not. */
static void
check_role(int argc, char *argv[])
{
	struct config c = config_default;
	struct list given = { 0 };
	struct cli cli = { 0 };

	add_options(&cli, &c, &given);
	cli_parse(&cli, argc, argv);
	if (c.connect != NULL)
		refuse(&given, " connect status" OF_OUTPUT OF_EITHER, false,
		    "with --connect the pool is the server's; "
		    "this option is for the broker that listens");
	else
		refuse(
		    &given, " status ", true, "name a server with --connect");
	if (c.listen != NULL)
		refuse(&given, OF_OUTPUT OF_REPORTS, true,
		    "a server writes only to its clients; give this "
		    "to broker --connect, or leave out --listen");
	else
		refuse(&given, OF_SERVER, true, "it needs --listen");
}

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

	c->socket_mode = 0600;
	c->clients = CLIENTS_DEFAULT;
	add_options(&cli, c, NULL);
	if (*(operands = cli_parse(&cli, argc, argv)) != NULL)
		errx(EXIT_USAGE,
		    "%s: plans come on standard input: lexgate %s | broker",
		    *operands, *operands);
	check_role(argc, argv);
	/* A client's defaults are its server's limits, for which 0 stands. */
	if (c->connect != NULL)
		c->limits = (struct limits){ 0 };
	else if (conf_read(
		     own_file("conf", "broker.conf"), cli_set_key, &cli) == -1)
		exit(EXIT_USAGE);
	if (c->conf != NULL && conf_read(c->conf, cli_set_key, &cli) == -1)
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

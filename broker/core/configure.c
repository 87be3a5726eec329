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

#define LOCAL 0x1
#define SERVER 0x2 /* --listen */
#define CLIENT 0x4 /* --connect */

/* Which broker takes which options.  Any other is for one that has a pool. */
static const struct {
	int roles;
	const char *names[16];
} uses[] = {
	{ LOCAL | SERVER | CLIENT,
	    { "time", "wall", "memory", "heartbeats", "threads", "messages",
		"certificate", "all-errors", "window", "pin", "conf",
		"verbose" } },
	{ LOCAL | CLIENT,
	    { "keep-order", "code", "file", "framed", "print-pin" } },
	{ LOCAL, { "exam", "prepare", "print-settings" } },
	{ SERVER, { "listen", "socket-mode", "clients", "idle-exit" } },
	{ CLIENT, { "connect", "status" } },
};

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
		{ "keep-going", 0, NULL, "outlive imports that keep failing",
		    .flag = &c->keep_going },
		{ "connect", 0, "SOCKET", "have that server judge the plans",
		    .text = &c->connect, .check = check_socket },
		{ "status", 0, NULL, "print its state instead, and exit",
		    .flag = &c->status },
	};

	config_options(cli, c, passed);
	cli_add(cli, own, nitems(own), passed);
}

static int
roles_of(const char *option)
{
	const char *const *name;
	size_t i;

	for (i = 0; i < nitems(uses); i++)
		for (name = uses[i].names; *name != NULL; name++)
			if (strcmp(*name, option) == 0)
				return uses[i].roles;
	return LOCAL | SERVER;
}

/* NULL, or why this broker has no use for the option. */
static const char *
objection(const struct config *c, const char *option)
{
	int roles = roles_of(option);

	if (c->connect != NULL)
		return roles & CLIENT ?
		    NULL :
		    "not with --connect, where the pool is the server's";
	if (roles == CLIENT)
		return "it needs --connect";
	if (c->listen != NULL)
		return roles & SERVER ?
		    NULL :
		    "not with --listen, which writes only to its clients";
	return roles & LOCAL ? NULL : "it needs --listen";
}

/* A file may hold the settings of a server and its clients; options may not. */
static void
check_role(int argc, char *argv[])
{
	struct config c = config_default;
	struct list given = { 0 };
	struct cli cli = { 0 };
	const char *option, *why;
	size_t i;

	add_options(&cli, &c, &given);
	cli_parse(&cli, argc, argv);
	for (i = 0; i < given.count; i++) {
		option = list_split(given.v[i] + strlen("--"), "=").v[0];
		if ((why = objection(&c, option)) != NULL)
			errx(EXIT_USAGE, "--%s: %s", option, why);
	}
}

static void
read_settings(struct cli *cli, const char *path)
{
	if (path != NULL && conf_read(path, cli_set_key, cli) == -1)
		exit(EXIT_USAGE);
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
	else
		read_settings(&cli, own_file("conf", "broker.conf"));
	read_settings(&cli, c->conf);
	/* The key chooses between our engines, and says nothing of another. */
	c->portable &= c->engine == NULL;
	c->defines = (struct list){ 0 };
	cli_parse(&cli, argc, argv);

	c->keep_going |= c->listen != NULL;
	c->print_pin |= c->print_settings;
	if (c->no_reuse && c->ledger == NULL)
		errx(EXIT_USAGE,
		    "--no-reuse: there is no ledger; name one with -l");
	if (c->exam && c->print_pin)
		errx(EXIT_USAGE,
		    "--exam: its report has the pin; give it alone");
	if (c->prepare && (c->exam || c->print_pin))
		errx(EXIT_USAGE, "--prepare: it prints no pin and no report");
	limits_settle(&c->limits);
	verbose = c->verbose;
}

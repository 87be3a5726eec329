/* Reading the command line, and making from it those of lexgate and broker. */

#include <err.h>
#include <string.h>

#include "cli/conf.h"
#include "cli/config.h"
#include "confine/confine.h"
#include "options.h"

#define MODULE_BYTES \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

/* What is needed only until the command lines are made. */
struct choices {
	const char *key_file;
	const char *policy;
	const char *connect;
	const char *relay;
	const char *queue;
	bool self_stated;
	struct config broker;
	struct list passed; /* the words that were given for broker */
};

static const char *
add_imports(void *imports, const char *value)
{
	struct list modules = list_split(value, ",");

	if (modules.count == 0 || value[strspn(value, MODULE_BYTES ",")] != 0)
		return "must be names of modules, with commas between them";
	list_extend(imports, &modules);
	return NULL;
}

static void
parse(struct options *o, struct choices *c, int argc, char *argv[])
{
	static struct cli cli = {
		.program = "httpgate",
		.usage =
		    "usage: httpgate [OPTION]... [BROKER-OPTION]...\n"
		    "Judge proofs over HTTP, for the clients of Kimina Lean Server and our own.\n",
		.notes =
		    "Other options, such as -C and -j, go to broker; see httpgate(1).\n"
	};
	const struct cli_option table[] = {
		{ "listen", 0, "ADDRESS:PORT",
		    "where to listen (127.0.0.1:8000)", .text = &o->listen },
		{ "key-file", 0, "FILE",
		    "the key that clients must send ($PROOFGATE_KEY)",
		    .text = &c->key_file },
		{ "imports", 0, "MODULE,...",
		    "load these for a snippet that imports any part of them",
		    .check = add_imports, .arg = &o->imports },
		{ "policy", 'p', "POLICY",
		    "lexgate's policy (open for snippets, strict for jobs)",
		    .text = &c->policy },
		{ "self-stated", 0, NULL,
		    "let jobs, like snippets, come with no problem",
		    .flag = &c->self_stated },
		{ "connect", 0, "SOCKET", "use the broker that listens there",
		    .text = &c->connect },
		{ "relay", 0, "URL", "use the machines on that NATS server",
		    .text = &c->relay },
		{ "queue", 0, "NAME", "which of that server's queues",
		    .text = &c->queue },
		{ "max-body", 0, "MIB", "the size of a request",
		    .number = &o->max_body, .min = 1, .max = 1024 },
		{ "max-requests", 0, "N", "requests in hand at once",
		    .number = &o->max_requests, .min = 1, .max = 65536 },
		{ "max-connections", 0, "N", "connections open at once",
		    .number = &o->max_connections, .min = 1, .max = 65536 },
		{ "max-idle", 0, "SECONDS", "patience with a silent client",
		    .number = &o->max_idle, .min = 1, .max = DAY },
	};

	cli_add(&cli, table, nitems(table), NULL);
	config_options(&cli, &c->broker, &c->passed);
	if (*(argv = cli_parse(&cli, argc, argv)) != NULL)
		errx(EXIT_USAGE, "%s: jobs come over HTTP; see httpgate --help",
		    *argv);
}

static void
check(const struct choices *c)
{
	const struct config *b = &c->broker;

	if (b->exam || b->print_pin || b->print_settings || b->framed ||
	    b->keep_order || b->prepare)
		errx(EXIT_USAGE,
		    "--exam, --prepare, --print-pin, --print-settings, --framed "
		    "and --keep-order are for a broker that you run yourself");
	if (c->relay != NULL && c->connect != NULL)
		errx(EXIT_USAGE, "give only one of --connect and --relay");
	if (c->relay == NULL && c->queue != NULL)
		errx(EXIT_USAGE, "--queue: name its server with --relay");
}

static void
spell_broker(struct list *argv, const struct choices *c)
{
	if (c->relay != NULL) {
		list_add(argv, own_file("bin", "relay"));
		list_add(argv, "submit");
		list_add(argv, format("--server=%s", c->relay));
	} else {
		list_add(argv, own_file("bin", "broker"));
		list_add(argv, "--framed");
		if (c->connect == NULL)
			list_add(argv, "--keep-going");
	}
	if (c->queue != NULL)
		list_add(argv, format("--queue=%s", c->queue));
	if (c->connect != NULL)
		list_add(argv, format("--connect=%s", c->connect));
	list_extend(argv, &c->passed);
}

static void
spell_gate(struct list *argv, const char *policy, bool self_stated)
{
	list_add(argv, own_file("bin", "lexgate"));
	if (policy != NULL)
		list_add(argv, format("--policy=%s", policy));
	if (self_stated)
		list_add(argv, "--self-stated");
}

/* Exits on a mistake. */
void
options_read(struct options *o, int argc, char *argv[])
{
	static struct choices c;

	*o = (struct options){ .listen = "127.0.0.1:8000",
		.max_body = 64,
		.max_connections = 2048,
		.max_requests = 1024,
		.max_idle = 60 };
	c.broker = config_default;
	parse(o, &c, argc, argv);
	check(&c);
	key_load(o->key_hash, c.key_file);
	if (strcmp(c.broker.jail, "none") == 0)
		confine_excuse(true);
	o->relayed = c.relay != NULL;
	spell_broker(&o->argv[PROGRAM_BROKER], &c);
	spell_gate(&o->argv[PROGRAM_JOB_GATE], c.policy, c.self_stated);
	spell_gate(&o->argv[PROGRAM_SNIPPET_GATE],
	    c.policy != NULL ? c.policy : "open", true);
}

/* Our command line, as lexgate's and broker's. */

#include <sys/stat.h>

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/plain.h"
#include "cli/conf.h"
#include "cli/config.h"
#include "front.h"

struct choices {
	const char *policy, *connect;
	struct list task_words; /* as given */
	struct task_options task;
	struct config config;
	struct list passed; /* to broker */
};

static char **
parse(struct choices *c, int argc, char *argv[])
{
	static struct cli cli = {
		.program = "proofgate",
		.usage = "usage: proofgate [OPTION]... PROBLEM PROOF...\n"
			 "Check that each PROOF, a Lean file or Markdown with "
			 "one, proves the PROBLEM.\n",
		.notes =
		    "Other options are broker's, such as -t, -m and --all-errors.\n"
		    "Exit status: 0 all accepted, 1 some proof is not, 100 usage or an invalid\n"
		    "problem, 111 the verifier is at fault.  See proofgate(1).\n"
	};
	const struct cli_option own[] = {
		{ "project", 'C', "DIR",
		    "a built Lake project, such as Mathlib",
		    .text = &c->config.project },
		{ "policy", 'p', "POLICY",
		    "strict (default), relaxed, open, or a path",
		    .text = &c->policy },
		{ "option", 'o', "KEY=VALUE",
		    "what is asked: targets, assume, holes, goal,\n"
		    "report, time, memory or heartbeats",
		    .list = &c->task_words, .check = task_set,
		    .arg = &c->task },
		{ "connect", 0, "SOCKET", "have that broker --listen judge",
		    .text = &c->connect },
	};

	cli_add(&cli, own, nitems(own), NULL);
	config_options(&cli, &c->config, &c->passed);
	return cli_parse(&cli, argc, argv);
}

/* lexgate would find this out too, but a name may hold a newline. */
static void
check_file(const char *path)
{
	struct buf name = { 0 };
	struct stat st;

	plain_put(&name, path, strlen(path));
	if (stat(path, &st) == -1 || access(path, R_OK) == -1)
		err(EXIT_USAGE, "%s", buf_str(&name));
	if (S_ISDIR(st.st_mode))
		errx(EXIT_USAGE, "%s: is a folder; name the files in it",
		    buf_str(&name));
	buf_free(&name);
}

static void
check(const struct choices *c, char *files[])
{
	const struct config *b = &c->config;
	bool alone = task_goal(&c->task) == GOAL_STATEMENT;

	if (b->exam || b->print_pin || b->print_settings || b->framed ||
	    b->prepare || b->code || b->file)
		errx(EXIT_USAGE,
		    "broker's options for its output have no use here");
	if (files[0] == NULL || (files[1] == NULL && !alone))
		errx(EXIT_USAGE,
		    "name a problem and a proof; see proofgate --help");
	if (files[1] != NULL && alone)
		errx(EXIT_USAGE, "-o goal=statement: name only the problem");
	check_file(*files);
	while (*++files != NULL)
		if (strcmp(*files, "-") != 0)
			check_file(*files);
}

/* A file that lexgate read as JSON could choose its own task options. */
static void
spell_lexgate(struct options *o, const struct choices *c)
{
	struct list *argv = &o->lexgate;
	size_t i;

	list_add(argv, own_file("bin", "lexgate"));
	list_add(argv, "--whole-files");
	list_add(argv, format("--statement=%s", o->problem));
	list_add(argv, format("--policy=%s", c->policy));
	for (i = 0; i < c->task_words.count; i++)
		list_add(argv, format("--option=%s", c->task_words.v[i]));
	list_add(argv, "--");
	for (; o->proofs[o->jobs] != NULL; o->jobs++)
		list_add(argv, o->proofs[o->jobs]);
}

static void
spell_broker(struct options *o, const struct choices *c)
{
	struct list *argv = &o->broker;

	list_add(argv, own_file("bin", "broker"));
	list_add(argv, "--keep-order");
	if (c->connect != NULL)
		list_add(argv, format("--connect=%s", c->connect));
	else if (o->jobs == 1)
		list_add(argv, "--workers=1");
	if (c->config.project != NULL)
		list_add(argv, format("--project=%s", c->config.project));
	list_extend(argv, &c->passed);
}

/* Exits on a mistake. */
void
options_parse(struct options *o, int argc, char *argv[])
{
	static char nothing[] = "/dev/null", *no_proof[] = { nothing, NULL };
	struct choices c = { .policy = "strict", .config = config_default };
	char **files = parse(&c, argc, argv);

	check(&c, files);
	o->problem = files[0];
	o->statement_only = task_goal(&c.task) == GOAL_STATEMENT;
	o->unjailed = strcmp(c.config.jail, "none") == 0;
	o->proofs = o->statement_only ? no_proof : files + 1;
	spell_lexgate(o, &c);
	spell_broker(o, &c);
}

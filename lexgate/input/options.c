#include <bsd/stdlib.h>
#include <err.h>
#include <limits.h>
#include <string.h>

#include "cli/options.h"
#include "bounds.h"
#include "options.h"
#include "reference.h"

/* Named on the command line, and read once it is all known. */
struct paths {
	const char *policy;
	const char *header;
	const char *statement;
	const char *problems;
};

/* Share N is share 0, so that arrays may count from either 0 or 1. */
static const char *
set_shard(void *options, const char *arg)
{
	struct options *o = options;
	const char *error = arg, *slash = strchr(arg, '/');
	char k[16];

	if (slash != NULL && (size_t)(slash - arg) < sizeof(k)) {
		*(char *)mempcpy(k, arg, (size_t)(slash - arg)) = '\0';
		o->shards = (uint64_t)strtonum(slash + 1, 1, INT_MAX, &error);
	}
	if (error == NULL)
		o->shard = (uint64_t)strtonum(k, 0, (int)o->shards, &error);
	if (error != NULL)
		return "expected K/N, with K from 0 to N-1 or from 1 to N";
	o->shard %= o->shards;
	return NULL;
}

static const char *
check_run(void *unused, const char *name)
{
	(void)unused;
	if (*name == '\0' || strlen(name) > LABEL_MAX / 8)
		return "must have from 1 to 512 bytes";
	return NULL;
}

static const char *
set_field(void *layout, const char *arg)
{
	return layout_set(layout, arg);
}

static void
load_statement(struct options *o, const char *path)
{
	struct buf text = { 0 };

	if (reference_load(path, &text) == -1)
		exit(EXIT_USAGE);
	if (text.len == 0)
		errx(EXIT_USAGE, "%s: is empty", path);
	reference_add_header(&o->header, &text, &o->statement);
	buf_free(&text);
}

static void
load(struct options *o, const struct paths *p)
{
	if ((p->statement != NULL) + (p->problems != NULL) + o->self_stated > 1)
		errx(EXIT_USAGE,
		    "give only one of --problems, --statement and --self-stated");
	if (o->problems.describe && p->problems == NULL)
		errx(EXIT_USAGE, "--list-problems: it needs --problems");
	o->policy = policy_load(p->policy);
	if (p->header != NULL && reference_load(p->header, &o->header) == -1)
		exit(EXIT_USAGE);
	if (p->statement != NULL)
		load_statement(o, p->statement);
	if (p->problems != NULL)
		catalog_load(&o->problems, p->problems, &o->layout, &o->header);
}

/* Exits on a mistake. */
void
options_read(struct options *o, int argc, char **argv)
{
	static char dash[] = "-", *standard_input[] = { dash, NULL };
	static struct cli cli = {
		.program = "lexgate",
		.usage =
		    "usage: lexgate [OPTION]... [FILE]... | broker\n"
		    "Read jobs, apply a policy, and write a plan or a refusal for each.\n"
		    "A FILE is JSON Lines, a JSON array or a .lean file; - or none is stdin.\n",
		.notes =
		    "Exit status: 0 all jobs gated, 1 some job is an error, 100 usage or an\n"
		    "unreadable input, 111 the machine is at fault.  See lexgate(1).\n"
	};
	struct paths paths = { .policy = "strict" };
	const struct cli_option table[] = {
		{ "policy", 'p', "POLICY",
		    "strict (default), relaxed, open, or a path",
		    .text = &paths.policy },
		{ "option", 'o', "KEY=VALUE",
		    "what is asked: targets, assume, holes, goal,\n"
		    "report, time, memory or heartbeats",
		    .check = task_set, .arg = &o->task },
		{ "problems", 0, "FILE|DIR",
		    "take problems by name from JSON Lines, or from\n"
		    "a folder of .lean files",
		    .text = &paths.problems, .once = true },
		{ "list-problems", 0, NULL, "describe those, and gate nothing",
		    .flag = &o->problems.describe },
		{ "statement", 0, "FILE", "take the problem from one Lean file",
		    .text = &paths.statement, .once = true },
		{ "self-stated", 0, NULL,
		    "check files that come with no problem",
		    .flag = &o->self_stated },
		{ "whole-files", 0, NULL,
		    "take each file as one candidate, even JSON",
		    .flag = &o->whole_files },
		{ "header", 0, "FILE", "the header for problems that have none",
		    .text = &paths.header, .once = true },
		{ "field", 0, "PART=NAME",
		    "read PART from the field NAME, which may be a\n"
		    "path such as a.b; PART is completion, proof,\n"
		    "continuation, statement, header, answer, id,\n"
		    "problem_id or meta",
		    .check = set_field, .arg = &o->layout },
		{ "shard", 0, "K/N",
		    "take share K of N (0 to N-1, or 1 to N), keeping\n"
		    "a problem's samples together",
		    .check = set_shard, .arg = o },
		{ "run", 0, "NAME",
		    "for a ledger: these samples are apart from\n"
		    "those of any other name",
		    .text = &o->run, .check = check_run },
		{ "code", 0, NULL, "have verdicts include the extracted code",
		    .flag = &o->show_code },
	};

	*o = (struct options){ .shards = 1 };
	cli_add(&cli, table, nitems(table), NULL);
	if (*(o->files = cli_parse(&cli, argc, argv)) == NULL)
		o->files = standard_input;
	while (o->files[o->file_count] != NULL)
		o->file_count++;
	load(o, &paths);
}

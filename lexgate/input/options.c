#include <bsd/stdlib.h>
#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "proofgate.h"
#include "options.h"
#include "reference.h"

enum {
	OPT_CODE = UCHAR_MAX + 1,
	OPT_FIELD,
	OPT_HEADER,
	OPT_PROBLEMS,
	OPT_SELF_STATED,
	OPT_SHARD,
	OPT_STATEMENT,
	OPT_VERSION
};

static const struct option long_options[] = {
	{ "code", no_argument, NULL, OPT_CODE },
	{ "field", required_argument, NULL, OPT_FIELD },
	{ "header", required_argument, NULL, OPT_HEADER },
	{ "help", no_argument, NULL, 'h' },
	{ "policy", required_argument, NULL, 'p' },
	{ "problems", required_argument, NULL, OPT_PROBLEMS },
	{ "self-stated", no_argument, NULL, OPT_SELF_STATED },
	{ "shard", required_argument, NULL, OPT_SHARD },
	{ "statement", required_argument, NULL, OPT_STATEMENT },
	{ "version", no_argument, NULL, OPT_VERSION },
	{ NULL, 0, NULL, 0 },
};

static const char help[] =
    "usage: lexgate [OPTION]... [FILE]... | broker\n"
    "Read jobs, apply a policy, and write a plan or a refusal for each.\n"
    "A FILE is JSON Lines, a JSON array or a .lean file; - or none is stdin.\n"
    "\n"
    "  -p, --policy POLICY     strict (default), relaxed, open, or a path\n"
    "      --problems FILE|DIR take problems by name from JSON Lines, or from\n"
    "                          a folder of .lean files\n"
    "      --statement FILE    take the problem from one Lean file\n"
    "      --self-stated       check files that come with no problem\n"
    "      --header FILE       the header for problems that have none\n"
    "      --field PART=NAME   read PART from the field NAME, which may be a\n"
    "                          path such as a.b; PART is completion, proof,\n"
    "                          continuation, statement, header, answer, id,\n"
    "                          problem_id or meta\n"
    "      --shard K/N         take share K of N (0 to N-1, or 1 to N), keeping\n"
    "                          a problem's samples together\n"
    "      --code              have verdicts include the extracted code\n"
    "  -h, --help              print this help\n"
    "      --version           print the version\n"
    "\n"
    "Exit status: 0 all jobs gated, 1 some job is an error, 100 usage or an\n"
    "unreadable input, 111 the machine is at fault.  See lexgate(1).\n";

/* Named on the command line, and read once it is all known. */
struct paths {
	const char *policy;
	const char *header;
	const char *statement;
	const char *problems;
};

static int
set_once(const char **path, const char *option)
{
	if (*path != NULL) {
		warnx("%s may be given only once", option);
		return -1;
	}
	*path = optarg;
	return 0;
}

/* Share N is share 0, so that arrays may count from either 0 or 1. */
static int
set_shard(struct options *o, const char *arg)
{
	const char *error = arg, *slash = strchr(arg, '/');
	char k[16];

	if (slash != NULL && (size_t)(slash - arg) < sizeof(k)) {
		*(char *)mempcpy(k, arg, (size_t)(slash - arg)) = '\0';
		o->shards = (uint64_t)strtonum(slash + 1, 1, INT_MAX, &error);
	}
	if (error == NULL)
		o->shard = (uint64_t)strtonum(k, 0, (int)o->shards, &error);
	if (error != NULL) {
		warnx(
		    "--shard %s: expected K/N, with K from 0 to N-1 or from 1 "
		    "to N",
		    arg);
		return -1;
	}
	o->shard %= o->shards;
	return 0;
}

static int
set(struct options *o, struct paths *paths, int option)
{
	const char *error;

	switch (option) {
	case 'p':
		paths->policy = optarg;
		return 0;
	case OPT_CODE:
		o->show_code = true;
		return 0;
	case OPT_FIELD:
		if ((error = layout_set(&o->layout, optarg)) != NULL)
			warnx("--field %s: %s", optarg, error);
		return error == NULL ? 0 : -1;
	case OPT_HEADER:
		return set_once(&paths->header, "--header");
	case OPT_PROBLEMS:
		return set_once(&paths->problems, "--problems");
	case OPT_SELF_STATED:
		o->self_stated = true;
		return 0;
	case OPT_SHARD:
		return set_shard(o, optarg);
	case OPT_STATEMENT:
		return set_once(&paths->statement, "--statement");
	default:
		warnx(
		    "usage: lexgate [OPTION]... [FILE]...; see lexgate --help");
		return -1;
	}
}

static int
load_statement(struct options *o, const char *path)
{
	struct buf text = { 0 };
	int result = reference_load(path, &text);

	if (result == 0 && text.len == 0) {
		warnx("%s: is empty", path);
		result = -1;
	}
	if (result == 0)
		reference_add_header(&o->header, &text, &o->statement);
	if (o->statement.failed) {
		warn("%s", path);
		result = -1;
	}
	buf_free(&text);
	return result;
}

static int
load(struct options *o, const struct paths *p)
{
	if ((p->statement != NULL) + (p->problems != NULL) + o->self_stated >
	    1) {
		warnx("give only one of --problems, --statement and "
		      "--self-stated");
		return -1;
	}
	if ((o->policy = policy_load(p->policy)) == NULL ||
	    (p->header != NULL && reference_load(p->header, &o->header) == -1))
		return -1;
	if (p->statement != NULL)
		return load_statement(o, p->statement);
	if (p->problems != NULL)
		return catalog_load(
		    &o->problems, p->problems, &o->layout, &o->header);
	return 0;
}

enum options_result
options_read(struct options *o, int argc, char **argv)
{
	static char dash[] = "-", *standard_input[] = { dash };
	struct paths paths = { .policy = "strict" };
	int option;

	*o = (struct options){ .shards = 1 };
	while ((option = getopt_long(argc, argv, "hp:", long_options, NULL)) !=
	    -1) {
		if (option == 'h' || option == OPT_VERSION) {
			fputs(option == 'h' ? help : "lexgate " VERSION "\n",
			    stdout);
			return OPTIONS_DONE;
		}
		if (set(o, &paths, option) == -1)
			return OPTIONS_BAD;
	}
	o->files = optind < argc ? argv + optind : standard_input;
	o->file_count = optind < argc ? (size_t)(argc - optind) : 1;
	return load(o, &paths) == 0 ? OPTIONS_RUN : OPTIONS_BAD;
}

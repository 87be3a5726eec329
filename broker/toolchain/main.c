/* toolchain: tell broker, in one line of JSON, how to start an engine. */

#include <sys/stat.h>

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io.h"
#include "proofgate.h"
#include "toolchain.h"

static const char usage[] =
    "usage: toolchain [-C project] [-D name=value]... [--no-project-options]\n"
    "                 [--engine path] [--portable] [--no-native] [--jail tier]\n"
    "                 [--limit option]... [--exam | --pin-only | --print-pin]\n"
    "       toolchain --sources\n";

static void
parse_options(int argc, char *argv[], struct request *r)
{
	static const struct option known[] = {
		{ "define", required_argument, NULL, 'D' },
		{ "engine", required_argument, NULL, 'e' },
		{ "exam", no_argument, NULL, 'x' },
		{ "help", no_argument, NULL, 'h' },
		{ "jail", required_argument, NULL, 'j' },
		{ "limit", required_argument, NULL, 'l' },
		{ "no-native", no_argument, NULL, 'n' },
		{ "no-project-options", no_argument, NULL, 'o' },
		{ "pin-only", no_argument, NULL, 'p' },
		{ "portable", no_argument, NULL, 'b' },
		{ "print-pin", no_argument, NULL, 'P' },
		{ "project", required_argument, NULL, 'C' },
		{ "sources", no_argument, NULL, 's' },
		{ "version", no_argument, NULL, 'v' },
		{ NULL, 0, NULL, 0 },
	};
	int c;

	while ((c = getopt_long(argc, argv, "C:D:", known, NULL)) != -1)
		switch (c) {
		case 'C':
			r->project = optarg;
			break;
		case 'D':
			list_add(&r->options, optarg);
			break;
		case 'P':
			r->print_pin = true;
			break;
		case 'b':
			r->portable = true;
			break;
		case 'e':
			if ((r->engine = realpath(optarg, NULL)) == NULL ||
			    access(r->engine, X_OK) == -1)
				err(EXIT_USAGE, "%s", optarg);
			break;
		case 'j':
			r->jail = optarg;
			break;
		case 'l':
			list_add(&r->limits, optarg);
			break;
		case 'n':
			r->no_native = true;
			break;
		case 'o':
			r->no_project_options = true;
			break;
		case 'p':
			r->pin_only = true;
			break;
		case 's':
			r->sources = true;
			break;
		case 'x':
			r->exam = true;
			break;
		case 'h':
			printf("%sSee proofgate-toolchain(7).\n", usage);
			exit(0);
		case 'v':
			puts("toolchain (proofgate) " VERSION);
			exit(0);
		default:
			fputs(usage, stderr);
			exit(EXIT_USAGE);
		}
	if (optind < argc) {
		fputs(usage, stderr);
		exit(EXIT_USAGE);
	}
}

/* The first toolchain; with a project, the first that can have built it. */
static int
choose_lean(struct lean *lean, struct project *project)
{
	struct buf first = { 0 }, later = { 0 };
	struct list prefixes = { 0 };
	size_t i;
	int status;

	if ((status = lean_prefixes(project->path, &prefixes)) != 0 ||
	    (status = lean_open(prefixes.v[0], lean)) != 0 ||
	    project->path == NULL ||
	    (status = project_open(project, lean, &first)) == 0)
		return status;
	for (i = 1; status == EXIT_MACHINE && i < prefixes.count; i++)
		if (lean_open(prefixes.v[i], lean) == 0 &&
		    project_open(project, lean, &later) == 0)
			return 0;
	if (first.len > 0)
		warnx("%s: %s", project->path, buf_str(&first));
	return status;
}

static int
set_up(struct setup *s)
{
	const struct request *r = &s->request;
	int status;

	s->project.afresh = r->exam;
	if ((r->project != NULL &&
		(status = project_find(r->project, &s->project)) != 0) ||
	    (status = choose_lean(&s->lean, &s->project)) != 0 ||
	    (status = advisories_read(&s->lean)) != 0 ||
	    (status = options_check(&s->lean, &r->options)) != 0)
		return status;
	if (!r->no_project_options)
		options_merge(&s->options, &s->project.options);
	if ((status = options_weaken(&s->lean, &s->options)) != 0)
		return status;
	options_merge(&s->options, &r->options);
	return pin_begin(s);
}

static void
warn_of_project(const struct setup *s)
{
	const struct project *project = &s->project;
	const struct library *l;
	size_t i;

	for (i = 0; i < project->count; i++)
		if ((l = &project->libraries[i])->modules.count == 0)
			warnx("warning: %s: built by another Lean than %s, so "
			      "it is left out; run \"lake build\"",
			    l->path, s->lean.release.version);
	if (project->unread != NULL && !s->request.no_project_options)
		warnx("warning: %s: going on without its leanOptions, which "
		      "Lake would not give; set them with -D and "
		      "--no-project-options:\n%s",
		    project->path, project->unread);
	lean_check_request(&s->lean, project->path);
}

static int
answer(struct setup *s)
{
	const struct request *r = &s->request;
	struct engine engines[2] = { { .portable = r->portable } };
	struct engine *chosen = engines;
	struct buf out = { 0 };
	const char *native = NULL;
	bool judging = !r->pin_only && !r->print_pin;
	int status;

	if (judging)
		advisories_warn(&s->lean);
	if (!r->pin_only && (status = engine_choose(s, engines, &chosen)) != 0)
		return status;
	if (judging && chosen->portable && !r->portable)
		warnx("using the portable engine: on Lean %s the fast one %s "
		      "(see broker --exam)",
		    s->lean.release.version, engine_standing(&engines[0]));
	pin_finish(&s->pin, chosen);
	if (judging && !r->no_native && !chosen->portable)
		native = native_find(&s->lean, &s->project, &s->pin);
	if (run_stopped())
		return EXIT_MACHINE;

	buf_puts(&out, "{\"pin\":");
	pin_put(&out, s);
	launch_put(&out, s, judging ? chosen : NULL, native);
	buf_puts(&out, "}\n");
	if (out.failed || write_all(STDOUT_FILENO, out.data, out.len) == -1)
		err(EXIT_MACHINE, "standard output");
	return 0;
}

/* For make, which leaves this beside each engine. */
static int
print_sources(void)
{
	char digest[HASH_SIZE];
	int status;

	if ((status = engine_sources(digest)) == 0)
		puts(digest);
	return status;
}

int
main(int argc, char *argv[])
{
	static struct setup s = { .request.jail = "namespaces" };
	int status;

	setlinebuf(stderr); /* for those who log a message as it comes */
	parse_options(argc, argv, &s.request);
	if (s.request.sources)
		return print_sources();
	/* Root's jail runs as another user, and reads what we make. */
	umask(022);
	if ((status = set_up(&s)) != 0)
		return status;
	if (!s.request.pin_only && !s.request.print_pin)
		warn_of_project(&s);
	return s.request.exam ? report(&s) : answer(&s);
}

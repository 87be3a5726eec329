/* engine, the fast one: a Lean REPL that also proves, judges and forks. */

#include <bsd/stdlib.h>
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "confine.h"
#include "engine.h"
#include "io.h"
#include "proofgate.h"

#define GREETING "{\"ready\":true}\n\n"

struct options {
	int control; /* or -1, for standard input */
	bool exam;
	bool for_judges;
	const char *lacks; /* or NULL, for every fix */
	char **settings;
	size_t nsettings;
	char **libraries;
	size_t nlibraries;
};

static _Noreturn void
usage(int status)
{
	fputs("usage: engine [-D name=value]... [--lacks=fixes] "
	      "[--load library]...\n"
	      "              [--serve fd [--private]]\n"
	      "       engine --exam | --toolchain\n",
	    status == 0 ? stdout : stderr);
	exit(status);
}

static void
parse_options(int argc, char *argv[], struct options *o)
{
	static const struct option known[] = {
		{ "define", required_argument, NULL, 'D' },
		{ "exam", no_argument, NULL, 'e' },
		{ "help", no_argument, NULL, 'h' },
		{ "lacks", required_argument, NULL, 'f' },
		{ "load", required_argument, NULL, 'l' },
		{ "private", no_argument, NULL, 'p' },
		{ "serve", required_argument, NULL, 's' },
		{ "toolchain", no_argument, NULL, 't' },
		{ "version", no_argument, NULL, 'V' },
		{ NULL, 0, NULL, 0 },
	};
	const char *error;
	int c;

	if ((o->settings = calloc((size_t)argc, sizeof(char *))) == NULL ||
	    (o->libraries = calloc((size_t)argc, sizeof(char *))) == NULL)
		err(EXIT_MACHINE, NULL);
	while ((c = getopt_long(argc, argv, "D:", known, NULL)) != -1)
		switch (c) {
		case 'D':
			if (strchr(optarg, '=') == NULL)
				errx(EXIT_USAGE, "-D %s: no value", optarg);
			o->settings[o->nsettings++] = optarg;
			break;
		case 'e':
			o->exam = true;
			break;
		case 'f':
			o->lacks = optarg;
			break;
		case 'l':
			o->libraries[o->nlibraries++] = optarg;
			break;
		case 'p':
			o->for_judges = true;
			break;
		case 's':
			o->control = (int)strtonum(optarg, 3, INT_MAX, &error);
			if (error != NULL)
				errx(EXIT_USAGE, "--serve %s: %s", optarg,
				    error);
			break;
		case 't':
			printf("%s %s\n", LEAN_COMMIT, LEAN_ROOT);
			exit(0);
		case 'V':
			puts("engine (proofgate) " VERSION);
			exit(0);
		default:
			usage(c == 'h' ? 0 : EXIT_USAGE);
		}
	if (optind != argc)
		usage(EXIT_USAGE);
}

/*
 * The toolchain whose libraries are imported.  Not every build of Lean checks
 * who wrote an .olean file, so it must be the one whose runtime is loaded.
 */
static const char *
sysroot(void)
{
	const char *root = getenv("LEAN_SYSROOT");
	char path[PATH_MAX];

	if (root == NULL || *root == '\0')
		root = LEAN_ROOT;
	snprintf(path, sizeof(path), "%s/lib/lean/libleanshared.so", root);
	if (dlopen(path, RTLD_LAZY | RTLD_NOLOAD) == NULL)
		errx(EXIT_MACHINE, "%s: " WRONG_LEAN, root);
	return root;
}

/* Lean code gets no standard input, and prints to standard error. */
static void
hide_standard_streams(int conversation[2])
{
	int null;

	if ((conversation[0] = fcntl(0, F_DUPFD_CLOEXEC, 3)) == -1 ||
	    (conversation[1] = fcntl(1, F_DUPFD_CLOEXEC, 3)) == -1 ||
	    (null = open("/dev/null", O_RDONLY)) == -1 ||
	    dup2(null, STDIN_FILENO) == -1 ||
	    dup2(STDERR_FILENO, STDOUT_FILENO) == -1)
		err(EXIT_MACHINE, "standard streams");
	close(null);
}

static int
serve_as_fork(enum duty duty)
{
	if (confine(duty == DUTY_JUDGE ? ROLE_JUDGE : ROLE_PROVER, NULL) ||
	    write_all(CONVERSATION_FD, GREETING, strlen(GREETING)) == -1)
		return EXIT_SETUP;
	return runtime_serve(duty, CONVERSATION_FD, CONVERSATION_FD) == -1;
}

static int
import_and_fork(const struct options *o)
{
	const char *answer, *imports;

	if ((imports = forker_imports(o->control)) == NULL ||
	    (answer = runtime_load(imports, o->for_judges)) == NULL ||
	    forker_answer(o->control, answer) == -1)
		return -1;
	return forker_serve(o->control, serve_as_fork);
}

int
main(int argc, char *argv[])
{
	static struct options o = { .control = -1 };
	int conversation[2] = { -1, -1 }, result;
	size_t i;

	parse_options(argc, argv, &o);
	if (!o.exam)
		hide_standard_streams(conversation);
	forker_init();
	if (runtime_start(sysroot(), o.settings, o.nsettings, o.lacks) == -1)
		return EXIT_MACHINE;
	for (i = 0; i < o.nlibraries; i++)
		if (dlopen(o.libraries[i], RTLD_LAZY | RTLD_GLOBAL) == NULL)
			errx(EXIT_MACHINE, "%s", dlerror());
	if (o.exam)
		result = runtime_exam();
	else if (o.control != -1)
		result = import_and_fork(&o);
	else
		result =
		    runtime_serve(DUTY_ANY, conversation[0], conversation[1]);
	/* Lean's exit handlers would wait for threads that a command left. */
	_exit(result == -1 ? EXIT_MACHINE : 0);
}

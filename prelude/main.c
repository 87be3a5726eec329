/* engine: a Lean REPL that also proves, judges and forks. */

#include <bsd/stdlib.h>
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <getopt.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "engine.h"
#include "io.h"
#include "msg.h"
#include "proofgate.h"

#define IMPORTS "imports "
#define IMPORTS_MAX (64 * KIB)
#define ANSWER_MAX (16 * KIB)

struct options {
	int control; /* or -1, for standard input */
	bool everything;
	char **settings;
	size_t nsettings;
	char **libraries;
	size_t nlibraries;
};

static _Noreturn void
usage(int status)
{
	fputs("usage: engine [-D name=value]... [--load library]... "
	      "[--serve fd [--private]]\n"
	      "       engine --toolchain\n",
	    status == 0 ? stdout : stderr);
	exit(status);
}

static void
parse_options(int argc, char *argv[], struct options *o)
{
	static const struct option known[] = {
		{ "define", required_argument, NULL, 'D' },
		{ "help", no_argument, NULL, 'h' },
		{ "lacks", required_argument, NULL, 0 },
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
		case 0:
			break;
		case 'D':
			if (strchr(optarg, '=') == NULL)
				errx(EXIT_USAGE, "-D %s: no value", optarg);
			o->settings[o->nsettings++] = optarg;
			break;
		case 'l':
			o->libraries[o->nlibraries++] = optarg;
			break;
		case 'p':
			o->everything = true;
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
import_and_fork(const struct options *o)
{
	static char request[sizeof(IMPORTS) + IMPORTS_MAX];
	const size_t skip = strlen(IMPORTS);
	struct buf answer = { 0 };
	ssize_t n;

	if ((n = msg_recv(o->control, request, sizeof(request), NULL)) == 0)
		return 0;
	if (n < (ssize_t)skip || memcmp(request, IMPORTS, skip) != 0) {
		warnx("control socket: no import set");
		return -1;
	}
	if (runtime_load(request + skip, (size_t)n - skip, o->everything,
		&answer) == -1 ||
	    msg_send(o->control, answer.data,
		answer.len < ANSWER_MAX ? answer.len : ANSWER_MAX,
		NULL) == -1 ||
	    strcmp(answer.data, "ready") != 0)
		return -1;
	return fork_server(o->control);
}

int
main(int argc, char *argv[])
{
	static struct options o = { .control = -1 };
	int conversation[2], result;
	sigset_t child;
	size_t i;

	parse_options(argc, argv, &o);
	hide_standard_streams(conversation);
	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child, NULL);
	if (runtime_start(sysroot(), o.settings, o.nsettings) == -1)
		return EXIT_MACHINE;
	for (i = 0; i < o.nlibraries; i++)
		if (dlopen(o.libraries[i], RTLD_LAZY | RTLD_GLOBAL) == NULL)
			errx(EXIT_MACHINE, "%s", dlerror());
	result = o.control != -1 ?
	    import_and_fork(&o) :
	    runtime_serve(DUTY_ANY, conversation[0], conversation[1]);
	/* Lean's exit handlers would wait for threads that a command left. */
	_exit(result == -1 ? EXIT_MACHINE : 0);
}

/* engine, the fast one: a Lean REPL that also proves, judges and forks. */

#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "cli/options.h"
#include "confine/confine.h"
#include "engine.h"

static long long control; /* or 0, for standard input */
static bool exam, for_judges;
static const char *lacks; /* or NULL, for every fix */
static struct list settings, libraries;

static const char *
check_setting(void *unused, const char *value)
{
	(void)unused;
	return strchr(value, '=') == NULL ? "must be NAME=VALUE" : NULL;
}

static void
parse_options(int argc, char *argv[])
{
	static struct cli cli = { .program = "engine (proofgate)",
		.usage = "usage: engine [OPTION]...\n"
			 "Run by broker; see engine(1).\n" };
	bool toolchain = false;
	const struct cli_option table[] = {
		{ "define", 'D', "NAME=VALUE", "set one of Lean's options",
		    .list = &settings, .check = check_setting },
		{ "lacks", 0, "FIXES", "that this Lean lacks", .text = &lacks },
		{ "load", 0, "LIBRARY", "of compiled tactics",
		    .list = &libraries },
		{ "serve", 0, "FD", "fork on request", .number = &control,
		    .min = 3, .max = INT_MAX },
		{ "private", 0, NULL, "for judges", .flag = &for_judges },
		{ "exam", 0, NULL, "sit the exam", .flag = &exam },
		{ "toolchain", 0, NULL, "print its Lean", .flag = &toolchain },
	};

	cli_add(&cli, table, nitems(table), NULL);
	if (*cli_parse(&cli, argc, argv) != NULL)
		errx(EXIT_USAGE, "see engine --help");
	if (toolchain) {
		printf("%s %s\n", LEAN_COMMIT, LEAN_ROOT);
		exit(0);
	}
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
import_and_fork(void)
{
	const char *answer, *imports;

	if ((imports = forker_imports((int)control)) == NULL ||
	    (answer = runtime_load(imports, for_judges)) == NULL ||
	    forker_answer((int)control, answer) == -1)
		return -1;
	return forker_serve((int)control, serve_as_fork, runtime_learn);
}

int
main(int argc, char *argv[])
{
	int conversation[2] = { -1, -1 }, result;
	size_t i;

	parse_options(argc, argv);
	if (!exam)
		hide_standard_streams(conversation);
	forker_init();
	if (runtime_start(sysroot(), settings.v, settings.count, lacks) == -1)
		return EXIT_MACHINE;
	for (i = 0; i < libraries.count; i++)
		if (dlopen(libraries.v[i], RTLD_LAZY | RTLD_GLOBAL) == NULL)
			errx(EXIT_MACHINE, "%s", dlerror());
	if (exam)
		result = runtime_exam();
	else if (control != 0)
		result = import_and_fork();
	else
		result =
		    runtime_serve(DUTY_ANY, conversation[0], conversation[1]);
	/* Lean's exit handlers would wait for threads that a command left. */
	_exit(result == -1 ? EXIT_MACHINE : 0);
}

/*
 * launcher: stands where the fast engine stands, and starts a process of the
 * portable engine for each prover and judge.  It knows nothing of Lean.
 */

#include <sys/socket.h>
#include <sys/wait.h>

#include <bsd/stdlib.h>
#include <err.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli/options.h"
#include "launcher.h"

#define POOL_THREADS "2" /* as many as the fast engine has */

static const char *engine, *preload, *lacks, *imports;
static struct list settings;
static long long control;

static void
parse_options(int argc, char *argv[])
{
	static struct cli cli = { .program = "launcher (proofgate)",
		.usage = "usage: launcher --engine PATH --preload LIBRARY "
			 "--serve FD [OPTION]...\n" };
	const struct cli_option table[] = {
		{ "engine", 0, "PATH", "the portable engine", .text = &engine },
		{ "preload", 0, "LIBRARY", "that confines it",
		    .text = &preload },
		{ "serve", 0, "FD", "start it on request", .number = &control,
		    .min = 3, .max = INT_MAX },
		{ "define", 'D', "NAME=VALUE", "set one of Lean's options",
		    .list = &settings },
		{ "lacks", 0, "FIXES", "that this Lean lacks", .text = &lacks },
		{ "private", 0, NULL,
		    .help = "ignored: each judge imports for itself" },
	};

	cli_add(&cli, table, nitems(table), NULL);
	if (*cli_parse(&cli, argc, argv) != NULL || engine == NULL ||
	    preload == NULL || control == 0)
		errx(EXIT_USAGE, "see launcher --help");
	if (strchr(preload, ':') != NULL)
		errx(EXIT_USAGE,
		    "%s: a library cannot be preloaded from a path with a "
		    "colon; install proofgate elsewhere",
		    preload);
}

/*
 * LD_PRELOAD cannot hold a space, but LD_LIBRARY_PATH can, so such a folder
 * goes there.  Neither can hold a colon.
 */
static int
preload_library(void)
{
	const char *name = strrchr(preload, '/');
	const char *old = getenv("LD_LIBRARY_PATH");
	char *path;

	if (name == NULL || strchr(preload, ' ') == NULL)
		return setenv("LD_PRELOAD", preload, 1);
	path = format("%s%s%.*s", old != NULL ? old : "",
	    old != NULL ? ":" : "", (int)(name - preload), preload);
	if (setenv("LD_LIBRARY_PATH", path, 1) == -1)
		return -1;
	return setenv("LD_PRELOAD", name + 1, 1);
}

/* Returns only if the engine could not be started. */
static int
become_engine(const char *task, bool is_judge)
{
	struct list argv = { 0 };
	size_t i;

	list_add(&argv, engine);
	list_add(&argv, task);
	list_add(&argv, "--imports");
	list_add(&argv, imports);
	for (i = 0; i < settings.count; i++) {
		list_add(&argv, "-D");
		list_add(&argv, settings.v[i]);
	}
	if (lacks != NULL)
		list_add(&argv, format("--lacks=%s", lacks));
	if (dup2(CONVERSATION_FD, REPLY_FD) != -1 && preload_library() == 0 &&
	    setenv("LEAN_NUM_THREADS", POOL_THREADS, 1) == 0 &&
	    (!is_judge || setenv(JUDGE_VARIABLE, "1", 1) == 0))
		execv(engine, (char *const *)argv.v);
	warn("%s", engine);
	return EXIT_SETUP;
}

static int
serve_as_fork(enum duty duty)
{
	return duty == DUTY_JUDGE ? become_engine("--judge", true) :
				    become_engine("--prover", false);
}

/* Have one process load the imports and test itself, and take its answer. */
static const char *
run_canary(void)
{
	static struct buf answer;
	char chunk[4 * KIB];
	int pair[2], status;
	ssize_t n;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == -1 ||
	    (pid = fork()) == -1)
		err(EXIT_MACHINE, "start the canary");
	if (pid == 0) {
		if (dup2(pair[1], CONVERSATION_FD) == -1)
			_exit(EXIT_SETUP);
		closefrom(CONVERSATION_FD + 1);
		_exit(become_engine("--canary", true));
	}
	close(pair[1]);
	while ((n = read(pair[0], chunk, sizeof(chunk))) > 0)
		buf_add(&answer, chunk, (size_t)n);
	close(pair[0]);
	if (waitpid(pid, &status, 0) == -1)
		err(EXIT_MACHINE, "wait for the canary");
	/* Die as it did: broker tells a kill from a failure by that. */
	if (WIFSIGNALED(status))
		raise(WTERMSIG(status));
	return status == 0 ? buf_str(&answer) : NULL;
}

int
main(int argc, char *argv[])
{
	const char *answer;

	parse_options(argc, argv);
	forker_init();
	if ((imports = forker_imports((int)control)) == NULL ||
	    (answer = run_canary()) == NULL ||
	    forker_answer((int)control, answer) == -1 ||
	    forker_serve((int)control, serve_as_fork, NULL) == -1)
		return EXIT_MACHINE;
	return 0;
}

/*
 * launcher: stands where the fast engine stands, and starts a process of the
 * portable engine for each prover and judge.  It knows nothing of Lean.
 */

#include <sys/socket.h>
#include <sys/wait.h>

#include <bsd/stdlib.h>
#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "buf.h"
#include "launcher.h"
#include "proofgate.h"

#define USAGE                                                          \
	"usage: launcher --engine path --preload library --serve fd\n" \
	"                [-D name=value]... [--lacks=fixes] [--private]\n"
#define POOL_THREADS "2" /* as many as the fast engine has */

/* The engine's command line; what we were given for it comes last. */
enum {
	ARG_PROGRAM,
	ARG_TASK,
	ARG_IMPORTS_FLAG,
	ARG_IMPORTS,
	ARG_REST
};

static const char **command;
static const char *preload;
static int control = -1;

static void
parse_options(int argc, char *argv[])
{
	static const struct option known[] = {
		{ "engine", required_argument, NULL, 'e' },
		{ "help", no_argument, NULL, 'h' },
		{ "lacks", required_argument, NULL, 'f' },
		{ "preload", required_argument, NULL, 'l' },
		{ "private", no_argument, NULL, 'p' },
		{ "serve", required_argument, NULL, 's' },
		{ "version", no_argument, NULL, 'V' },
		{ NULL, 0, NULL, 0 },
	};
	const char **rest;
	char *word;
	int c;

	command = calloc(2 * (size_t)argc + ARG_REST, sizeof(*command));
	if (command == NULL)
		err(EXIT_MACHINE, NULL);
	rest = command + ARG_REST;
	while ((c = getopt_long(argc, argv, "D:", known, NULL)) != -1)
		switch (c) {
		case 'D':
			*rest++ = "-D";
			*rest++ = optarg;
			break;
		case 'e':
			command[ARG_PROGRAM] = optarg;
			break;
		case 'f':
			if (asprintf(&word, "--lacks=%s", optarg) == -1)
				err(EXIT_MACHINE, NULL);
			*rest++ = word;
			break;
		case 'l':
			preload = optarg;
			break;
		case 'p': /* each judge imports for itself all that it needs */
			break;
		case 's':
			control = (int)strtonum(optarg, 3, INT_MAX, NULL);
			break;
		case 'h':
			fputs(USAGE, stdout);
			exit(0);
		case 'V':
			puts("launcher (proofgate) " VERSION);
			exit(0);
		default:
			fputs(USAGE, stderr);
			exit(EXIT_USAGE);
		}
	if (optind != argc || command[ARG_PROGRAM] == NULL || preload == NULL ||
	    control < 3) {
		fputs(USAGE, stderr);
		exit(EXIT_USAGE);
	}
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
	if (asprintf(&path, "%s%s%.*s", old != NULL ? old : "",
		old != NULL ? ":" : "", (int)(name - preload), preload) == -1 ||
	    setenv("LD_LIBRARY_PATH", path, 1) == -1)
		return -1;
	return setenv("LD_PRELOAD", name + 1, 1);
}

/* Returns only if the engine could not be started. */
static int
become_engine(const char *task, bool is_judge)
{
	command[ARG_TASK] = task;
	if (dup2(CONVERSATION_FD, REPLY_FD) != -1 && preload_library() == 0 &&
	    setenv("LEAN_NUM_THREADS", POOL_THREADS, 1) == 0 &&
	    (!is_judge || setenv(JUDGE_VARIABLE, "1", 1) == 0))
		execv(command[ARG_PROGRAM], (char *const *)command);
	warn("%s", command[ARG_PROGRAM]);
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
	return status == 0 && !answer.failed ? buf_str(&answer) : NULL;
}

int
main(int argc, char *argv[])
{
	const char *answer;

	parse_options(argc, argv);
	forker_init();
	command[ARG_IMPORTS_FLAG] = "--imports";
	if ((command[ARG_IMPORTS] = forker_imports(control)) == NULL ||
	    (answer = run_canary()) == NULL ||
	    forker_answer(control, answer) == -1 ||
	    forker_serve(control, serve_as_fork) == -1)
		return EXIT_MACHINE;
	return 0;
}

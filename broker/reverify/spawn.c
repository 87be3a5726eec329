/*
 * Running lexgate and broker, from one file in memory to another.  What they
 * say is kept back unless they fail, since cron mails every word.
 */

#include <sys/mman.h>
#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "launch.h"
#include "plain.h"
#include "proofgate.h"
#include "reverify.h"

static sigset_t held;

/* Say what went wrong.  The first fault gives the exit status. */
void
fault(struct run *r, int status, const char *format, ...)
{
	struct buf safe = { 0 };
	char text[8 * KIB];
	va_list ap;

	va_start(ap, format);
	vsnprintf(text, sizeof(text), format, ap);
	va_end(ap);
	plain_put(&safe, text, strlen(text));
	warnx("%s", buf_str(&safe));
	buf_free(&safe);
	if (r->status == 0)
		r->status = status;
}

/* Being told to stop is like running out of time: what is known is kept. */
void
signals_hold(void)
{
	static const int stops[] = { SIGHUP, SIGINT, SIGTERM };
	size_t i;

	sigemptyset(&held);
	sigaddset(&held, SIGCHLD);
	for (i = 0; i < nitems(stops); i++)
		if (signal(stops[i], SIG_DFL) == SIG_IGN)
			signal(stops[i], SIG_IGN);
		else
			sigaddset(&held, stops[i]);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	sigprocmask(SIG_BLOCK, &held, NULL);
}

/* Wait up to "ms" for a signal.  Is there time to go on? */
bool
rest(struct run *r, int64_t ms)
{
	int64_t left = r->opt.deadline - now_ms();
	struct timespec wait;
	int sig;

	if (r->opt.deadline != 0 && !r->over && left < ms)
		ms = left > 0 ? left : 0;
	wait = (struct timespec){ ms / 1000, ms % 1000 * 1000000 };
	for (; (sig = sigtimedwait(&held, NULL, &wait)) > 0;
	     wait = (struct timespec){ 0 })
		if (sig != SIGCHLD)
			r->signal = sig;
	r->over = r->signal != 0 ||
	    (r->opt.deadline != 0 && now_ms() >= r->opt.deadline);
	return !r->over;
}

int
scratch(struct run *r)
{
	int fd;

	if ((fd = memfd_create("reverify", MFD_CLOEXEC)) == -1)
		fault(r, EXIT_MACHINE, "memfd_create: %s", strerror(errno));
	return fd;
}

static void
repeat_words(int fd)
{
	struct lines in = { .max = 64 * KIB };
	struct buf safe = { 0 };
	enum line got;
	const char *line;
	size_t len;

	lseek(fd, 0, SEEK_SET);
	while ((got = lines_read(&in, fd, &line, &len)) != LINE_END &&
	    got != LINE_ERROR) {
		buf_reset(&safe);
		plain_put_name(&safe, line, len, in.max);
		fprintf(stderr, "%s\n", buf_str(&safe));
	}
	buf_free(&safe);
	lines_free(&in);
}

/* Its exit status, with 0 for any end that leaves sound verdicts. */
static int
await(struct run *r, pid_t pid)
{
	bool told = false;
	pid_t ended;
	int status;

	while ((ended = waitpid(pid, &status, WNOHANG)) == 0)
		if (!rest(r, 1000) && !told)
			told = kill(pid, SIGTERM) == 0;
	if (ended == -1)
		return EXIT_MACHINE;
	if (WIFSIGNALED(status))
		return rest(r, 0) ? 128 + WTERMSIG(status) : 0;
	return WEXITSTATUS(status) == EXIT_JOB_ERROR ? 0 : WEXITSTATUS(status);
}

static int
run(struct run *r, const char *const *argv, int in, int out)
{
	pid_t pid;
	int status = EXIT_MACHINE, words;

	if ((words = scratch(r)) == -1)
		return status;
	lseek(in, 0, SEEK_SET);
	if ((pid = launch("bin", argv, (int[]){ in, out, words })) != -1)
		status = await(r, pid);
	if (status != 0 || r->opt.verbose)
		repeat_words(words);
	close(words);
	lseek(out, 0, SEEK_SET);
	return status;
}

int
run_lexgate(struct run *r, struct lane *lane, int in, int out)
{
	const char *argv[] = { "lexgate", "--policy", lane->policy,
		lane->self_stated ? "--self-stated" : NULL, NULL };
	int status;

	if ((status = run(r, argv, in, out)) == 0)
		return 0;
	fault(r, status == EXIT_USAGE ? status : EXIT_MACHINE,
	    "lexgate failed (%d): jobs under the policy %s were not checked",
	    status, lane->policy);
	lane->broken = true;
	return -1;
}

/*
 * "extra" is one more option, or NULL.  With no lane it has only the user's,
 * so that a mistake in them is not taken for a project that has broken.
 */
int
run_broker(struct run *r, struct lane *lane, const char *extra, int in, int out)
{
	const char *argv[2 * ARGS_MAX + 5] = { "broker" };
	size_t i, n = 1 + r->opt.broker_count;
	bool project = lane != NULL && *lane->project != '\0';
	int status;

	memcpy(argv + 1, r->opt.broker, r->opt.broker_count * sizeof(*argv));
	if (project) {
		argv[n++] = "--project";
		argv[n++] = lane->project;
	}
	for (i = 0; lane != NULL && lane->words[i] != NULL; i++)
		argv[n++] = lane->words[i];
	argv[n] = extra;
	if ((status = run(r, argv, in, out)) == 0)
		return 0;
	fault(r,
	    status == EXIT_USAGE && (!project || r->opt.project != NULL) ?
		EXIT_USAGE :
		EXIT_MACHINE,
	    "broker failed (%d): jobs%s%s were not checked", status,
	    project ? " of the project " : "", project ? lane->project : "");
	if (lane != NULL)
		lane->broken = true;
	return -1;
}

/*
 * Running other programs.  What they print is kept from our own output, which
 * is broker's to read.  Asked to stop meanwhile, we stop them and fail, so
 * that the caller tidies up.
 */

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io.h"
#include "proofgate.h"
#include "toolchain.h"

#define LAST_WORDS 1500

static const int stop_signals[] = { SIGHUP, SIGINT, SIGTERM };
static int stopped_by;

/* What commands get as their standard streams. */
struct streams {
	int in, out, log;
};

static void
become(const struct command *c, pid_t parent, const struct streams *s)
{
	struct rlimit cpu = { c->cpu_seconds, c->cpu_seconds + 1 };
	struct rlimit core = { 0, 0 };
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGTERM, SIG_DFL);
	if (setpgid(0, 0) == -1 || prctl(PR_SET_PDEATHSIG, SIGTERM) == -1 ||
	    getppid() != parent || dup2(s->in, STDIN_FILENO) == -1 ||
	    dup2(s->out, STDOUT_FILENO) == -1 ||
	    dup2(s->log, STDERR_FILENO) == -1 ||
	    setrlimit(RLIMIT_CORE, &core) == -1 ||
	    (c->cwd != NULL && chdir(c->cwd) == -1))
		return;
	if (c->cpu_seconds > 0)
		setrlimit(RLIMIT_CPU, &cpu); /* fails if there is a lower one */
	signal(SIGALRM, SIG_DFL);
	alarm(c->wall_seconds);
	if (c->env != NULL)
		environ = (char **)c->env->v;
	execvp(c->argv[0], (char *const *)c->argv);
}

static pid_t
start(const struct command *c, const struct streams *s)
{
	pid_t parent = getpid(), pid;

	if ((pid = fork()) == 0) {
		become(c, parent, s);
		warn("%s", c->argv[0]);
		_exit(127);
	}
	if (pid != -1)
		setpgid(pid, pid);
	return pid;
}

/* Wait for one of "pids" to end, and return its index. */
static size_t
await(pid_t *pids, size_t count, const sigset_t *events, int *status)
{
	size_t i;
	int event;

	for (;;) {
		for (i = 0; i < count; i++)
			if (pids[i] > 0 &&
			    waitpid(pids[i], status, WNOHANG) == pids[i]) {
				pids[i] = 0;
				return i;
			}
		event = sigwaitinfo(events, NULL);
		if (event == -1 || event == SIGCHLD)
			continue;
		stopped_by = event;
		for (i = 0; i < count; i++)
			if (pids[i] > 0)
				kill(-pids[i], SIGKILL);
	}
}

/* The status of the first to fail, as a shell would give it. */
static int
schedule(const struct command *commands, size_t count, bool *done,
    const struct streams *s, const sigset_t *events)
{
	pid_t *pids = need(calloc(count, sizeof(*pids)));
	size_t cores = usable_cores(), i, next = 0, running = 0;
	int failure = stopped_by == 0 ? 0 : 128 + stopped_by, status = 0;

	while (running > 0 || (failure == 0 && next < count)) {
		if (failure == 0 && next < count && running < cores) {
			if ((pids[next] = start(&commands[next], s)) == -1) {
				warn("fork");
				failure = 126;
			} else
				running++;
			next++;
			continue;
		}
		i = await(pids, next, events, &status);
		running--;
		done[i] = status == 0 && stopped_by == 0;
		if (failure == 0 && stopped_by != 0)
			failure = 128 + stopped_by;
		else if (failure == 0 && WIFSIGNALED(status))
			failure = 128 + WTERMSIG(status);
		else if (failure == 0)
			failure = WEXITSTATUS(status);
	}
	free(pids);
	return failure;
}

/* A file in memory that holds "text", to be read from the start or added to. */
static int
memory_file(const char *text)
{
	int fd;

	if ((fd = memfd_create("toolchain", MFD_CLOEXEC)) == -1 ||
	    write_all(fd, text, strlen(text)) == -1 ||
	    lseek(fd, 0, SEEK_SET) == -1 || fcntl(fd, F_SETFL, O_APPEND) == -1)
		err(EXIT_MACHINE, "make a file in memory");
	return fd;
}

static void
take_file(int fd, struct buf *text)
{
	buf_reset(text);
	if (stopped_by == 0)
		read_file(format("/proc/self/fd/%d", fd), 64 * MIB, text);
	close(fd);
}

/*
 * Run commands, one to a core, until one fails, and return its status.  "done"
 * says which succeeded, and "output" gets all that they printed.  The first
 * command's input and answer serve them all.
 */
int
run_all(const struct command *commands, size_t count, bool *done,
    struct buf *output)
{
	struct sigaction was;
	struct streams s;
	sigset_t before, events;
	size_t i;
	int failure;

	buf_reset(output);
	if (count == 0)
		return 0;
	s.in = memory_file(commands->input != NULL ? commands->input : "");
	s.log = memory_file("");
	s.out = commands->answer != NULL ? memory_file("") : s.log;
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&events);
	sigaddset(&events, SIGCHLD);
	for (i = 0; i < nitems(stop_signals); i++)
		if (sigaction(stop_signals[i], NULL, &was) == 0 &&
		    was.sa_handler != SIG_IGN)
			sigaddset(&events, stop_signals[i]);
	sigprocmask(SIG_BLOCK, &events, &before);
	failure = schedule(commands, count, done, &s, &events);
	sigprocmask(SIG_SETMASK, &before, NULL);

	close(s.in);
	if (commands->answer != NULL)
		take_file(s.out, commands->answer);
	take_file(s.log, output);
	if (failure > 128)
		buf_puts(output, strsignal(failure - 128));
	return failure;
}

int
run(const struct command *command, struct buf *output)
{
	bool done;

	return run_all(command, 1, &done, output);
}

/* Has somebody asked us to stop? */
bool
run_stopped(void)
{
	return stopped_by != 0;
}

size_t
usable_cores(void)
{
	cpu_set_t set;

	if (sched_getaffinity(0, sizeof(set), &set) == -1)
		return 1;
	return (size_t)CPU_COUNT(&set);
}

/* The last lines of what a program printed, to quote in a message. */
const char *
last_words(const struct buf *output)
{
	const char *end, *newline, *text = buf_str(output);

	for (end = text + output->len; end > text && end[-1] == '\n'; end--)
		continue;
	if (end - text > LAST_WORDS) {
		text = end - LAST_WORDS;
		if ((newline = memchr(text, '\n', LAST_WORDS)) != NULL)
			text = newline + 1;
	}
	return end == text ? "(it printed nothing)" :
			     format("%.*s", (int)(end - text), text);
}

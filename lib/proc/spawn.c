#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "proc/msg.h"
#include "proc/spawn.h"

/* Set the child's end, and ours if the wire is a new one. */
static int
open_wire(struct wire *w, int *theirs)
{
	int pair[2];

	if (w->how == WIRE_GIVE)
		*theirs = w->fd;
	if (w->how <= WIRE_GIVE)
		return 0;
	if ((w->how == WIRE_MESSAGES ? msg_pair(pair) :
				       pipe2(pair, O_CLOEXEC)) == -1)
		return -1;
	w->fd = pair[w->how == WIRE_TO];
	*theirs = pair[w->how != WIRE_TO];
	return 0;
}

/* They are all moved aside first, since one may lie in another's place. */
static int
place_descriptors(const struct spawn *s, int fds[SPAWN_FDS])
{
	int i;

	for (i = 0; i < SPAWN_FDS; i++)
		if (s->wire[i].how != WIRE_INHERIT &&
		    (fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, SPAWN_FDS)) == -1)
			return -1;
	for (i = 0; i < SPAWN_FDS; i++)
		if (s->wire[i].how != WIRE_INHERIT && dup2(fds[i], i) == -1)
			return -1;
	return 0;
}

/* In the child.  Returns only on failure. */
static void
execute(const struct spawn *s, int fds[SPAWN_FDS], pid_t parent)
{
	struct rlimit cpu = { s->cpu_seconds, s->cpu_seconds + 1 };
	sigset_t none;

	signal(SIGALRM, SIG_DFL);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	if (place_descriptors(s, fds) == -1 ||
	    (s->own_group && setpgid(0, 0) == -1) ||
	    (s->own_session && setsid() == -1) ||
	    prctl(PR_SET_PDEATHSIG, SIGTERM) == -1 || getppid() != parent ||
	    (s->cwd != NULL && chdir(s->cwd) == -1))
		return;
	if (s->cpu_seconds > 0)
		setrlimit(RLIMIT_CPU, &cpu); /* fails if there is a lower one */
	alarm(s->wall_seconds);
	if (s->env != NULL)
		environ = (char **)s->env;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execvp(s->argv[0], (char *const *)s->argv);
}

/* The child's pid, or -1 with errno set.  It gets SIGTERM should we die. */
pid_t
spawn(struct spawn *s)
{
	pid_t parent = getpid(), pid = -1;
	int error, n = 0, theirs[SPAWN_FDS] = { 0 };

	while (n < SPAWN_FDS && open_wire(&s->wire[n], &theirs[n]) == 0)
		n++;
	if (n == SPAWN_FDS && (pid = fork()) == 0) {
		execute(s, theirs, parent);
		warn("run %s", s->argv[0]);
		_exit(EXIT_NOT_FOUND);
	}
	error = errno;
	/* Here too, so that the group can be signalled as soon as we return. */
	if (pid != -1 && s->own_group)
		setpgid(pid, pid);
	while (n-- > 0)
		if (s->wire[n].how > WIRE_GIVE) {
			close(theirs[n]);
			if (pid == -1)
				close(s->wire[n].fd);
		}
	errno = error;
	return pid;
}

/* A status from wait(2), as a shell would give it. */
int
shell_status(int status)
{
	return WIFSIGNALED(status) ? EXIT_SIGNAL(WTERMSIG(status)) :
				     WEXITSTATUS(status);
}

/* Wait for a child to end, and return its shell_status(). */
int
spawn_wait(pid_t pid)
{
	int status;

	while (waitpid(pid, &status, 0) == -1)
		if (errno != EINTR)
			return EXIT_MACHINE;
	return shell_status(status);
}

/* A file in memory, for children to read "text" from or to append to. */
int
memory_file(const char *text)
{
	int fd = memfd_create("proofgate", MFD_CLOEXEC);

	if (fd == -1 || write_all(fd, text, strlen(text)) == -1 ||
	    lseek(fd, 0, SEEK_SET) == -1 || fcntl(fd, F_SETFL, O_APPEND) == -1)
		err(EXIT_MACHINE, "make a file in memory");
	return fd;
}

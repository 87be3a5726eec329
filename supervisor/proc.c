#include <sys/stat.h>
#include <sys/wait.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/countdown.h"
#include "base/io.h"
#include "proc.h"

#define NAME_SIZE 64
#define TEXT_MAX (64 * MIB)

struct visit {
	pid_t pid;
	proc_fn *fn;
	void *arg;
	int error;
};

static const char *
locate(char path[NAME_SIZE], pid_t pid, const char *file)
{
	snprintf(path, NAME_SIZE, "/proc/%d/%s", pid, file);
	return path;
}

int
proc_open(pid_t pid, const char *file, int flags)
{
	char path[NAME_SIZE];

	return open(locate(path, pid, file), flags | O_CLOEXEC);
}

/* The text, which is good until the next call; or NULL. */
const char *
proc_read(pid_t pid, const char *file)
{
	static struct buf text;
	char path[NAME_SIZE];

	buf_reset(&text);
	if (read_file(locate(path, pid, file), TEXT_MAX, &text) == -1)
		return NULL;
	return buf_str(&text);
}

int
proc_write(pid_t pid, const char *file, const char *text)
{
	int fd, result;

	if ((fd = proc_open(pid, file, O_WRONLY)) == -1)
		return -1;
	result = write_all(fd, text, strlen(text));
	close(fd);
	return result;
}

/*
 * The number after a key such as "\nPid:", or -1.  With the newline, no
 * process can forge a key by the name that it gives itself.
 */
int64_t
proc_field(const char *text, const char *key)
{
	if (text == NULL || (text = strstr(text, key)) == NULL)
		return -1;
	return strtoll(text + strlen(key), NULL, 10);
}

/* Not positive if it is no pidfd, or its process is gone or out of sight. */
pid_t
proc_of_pidfd(int pidfd)
{
	char file[32];

	snprintf(file, sizeof(file), "fdinfo/%d", pidfd);
	return (pid_t)proc_field(proc_read(getpid(), file), "\nPid:");
}

/* Until this is true of a pidfd, its pid can be no other process's. */
bool
proc_ended(int pidfd)
{
	return poll_one(pidfd, POLLIN, 0);
}

bool
proc_descends(pid_t pid, pid_t ancestor)
{
	while (pid > 1) {
		pid = (pid_t)proc_field(proc_read(pid, "status"), "\nPPid:");
		if (pid == ancestor)
			return true;
	}
	return false;
}

int
proc_threads(pid_t pid, proc_fn *fn, void *arg)
{
	char path[NAME_SIZE];
	const struct dirent *d;
	DIR *dir;
	int error;

	if ((dir = opendir(locate(path, pid, "task"))) == NULL)
		return -1;
	while (errno = 0, (d = readdir(dir)) != NULL)
		if (d->d_name[0] != '.')
			fn((pid_t)strtol(d->d_name, NULL, 10), arg);
	error = errno;
	closedir(dir);
	errno = error;
	return error == 0 ? 0 : -1;
}

static void
each_pid(const char *list, proc_fn *fn, void *arg)
{
	char *end;
	pid_t pid;

	for (; (pid = (pid_t)strtol(list, &end, 10)) > 0; list = end)
		fn(pid, arg);
}

/* The list of the children of a process with one thread, for proc_listed(). */
int
proc_open_children(pid_t pid)
{
	char file[32];

	snprintf(file, sizeof(file), "task/%d/children", pid);
	return proc_open(pid, file, O_RDONLY);
}

int
proc_listed(int fd, proc_fn *fn, void *arg)
{
	struct buf list = { 0 };
	char text[4 * KIB];
	ssize_t n;

	while ((n = pread(fd, text, sizeof(text), (off_t)list.len)) > 0)
		buf_add(&list, text, (size_t)n);
	if (n == 0)
		each_pid(buf_str(&list), fn, arg);
	buf_free(&list);
	return n == 0 ? 0 : -1;
}

static void
visit_children(pid_t thread, void *arg)
{
	struct visit *v = arg;
	struct buf list = { 0 };
	char file[32], path[NAME_SIZE];

	snprintf(file, sizeof(file), "task/%d/children", thread);
	if (read_file(locate(path, v->pid, file), TEXT_MAX, &list) == -1 &&
	    errno != ENOENT && errno != ESRCH)
		v->error = errno;
	each_pid(buf_str(&list), v->fn, v->arg);
	buf_free(&list);
}

/* Each thread has children of its own. */
int
proc_children(pid_t pid, proc_fn *fn, void *arg)
{
	struct visit v = { pid, fn, arg, 0 };

	if (proc_threads(pid, visit_children, &v) == -1)
		return -1;
	errno = v.error;
	return v.error == 0 ? 0 : -1;
}

/*
 * A child's pid is ours until we reap it.  Its group goes too, at a stroke,
 * or a line of short-lived forks might stay a step ahead for ever.
 */
static void
kill_child(pid_t child, void *found)
{
	pid_t group = getpgid(child);

	if (getsid(child) == getsid(0))
		return;
	if (group > 1)
		kill(-group, SIGKILL);
	kill(child, SIGKILL);
	*(bool *)found = true;
}

/*
 * End and reap the descendants of this process, which is a subreaper.  Those
 * in its own session are not the jail's: a shell left them to it, by exec.
 */
void
proc_sweep(void)
{
	bool found;
	struct visit v = { getpid(), kill_child, &found, 0 };

	do {
		while (waitpid(-1, NULL, WNOHANG | __WALL) > 0)
			continue;
		found = false;
		v.error = 0;
		visit_children(v.pid, &v);
	} while ((found || v.error != 0) && poll(NULL, 0, 1) == 0);
}

/*
 * The root of a rootless container is an ordinary user of the host.  It can
 * tell by /proc, which belongs to the real one.
 */
bool
proc_is_real_root(void)
{
	struct stat st;

	return geteuid() == 0 && (stat("/proc", &st) == -1 || st.st_uid == 0);
}

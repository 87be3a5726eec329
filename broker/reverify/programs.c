/*
 * Running our other programs, from one file in memory to another.  What they
 * say is kept back unless they fail, since cron mails every word.
 */

#include <sys/param.h>
#include <sys/wait.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/plain.h"
#include "cli/conf.h"
#include "proc/signals.h"
#include "proc/spawn.h"
#include "reverify.h"

/*
 * Wait up to "ms" for a signal.  Is there time to go on?  Being told to stop is
 * like running out of time: what is known is kept.
 */
bool
wait_a_while(struct review *r, int64_t ms)
{
	int64_t left = r->opt.deadline - now_ms();

	if (!r->over)
		ms = MAX(0, MIN(ms, left));
	r->over = signals_wait((int)ms) != 0 || now_ms() >= r->opt.deadline;
	return !r->over;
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

void
group_give_up(struct group *group, const char *why)
{
	stop(EXIT_MACHINE, "%s; jobs were left unchecked", why);
	group->broken = true;
}

/*
 * Run it on these three descriptors, for so many seconds if that is not 0, and
 * no longer than the run lasts.  Returns its status as a shell would.
 */
int
run_program(struct review *r, const char *const *argv, const int fds[3],
    unsigned seconds)
{
	bool told = false;
	pid_t ended, pid;
	int status;

	lseek(fds[0], 0, SEEK_SET);
	pid = spawn(&(struct spawn){ .argv = argv,
	    .wire = { { WIRE_GIVE, fds[0] }, { WIRE_GIVE, fds[1] },
		{ WIRE_GIVE, fds[2] } },
	    .wall_seconds = seconds });
	if (pid == -1) {
		say("run %s: %s", argv[0], strerror(errno));
		return EXIT_MACHINE;
	}
	while ((ended = waitpid(pid, &status, WNOHANG)) == 0)
		if (!wait_a_while(r, 1000) && !told)
			told = kill(pid, SIGTERM) == 0;
	return ended == -1 ? EXIT_MACHINE : shell_status(status);
}

/* Its exit status, with 0 for any end that leaves sound verdicts. */
static int
run(struct review *r, const char *const *argv, int in, int out)
{
	int words = memory_file("");
	int status = run_program(r, argv, (int[]){ in, out, words }, 0);

	if (status == EXIT_JOB_ERROR ||
	    (status > EXIT_SIGNAL(0) && !wait_a_while(r, 0)))
		status = 0;
	if (status != 0 || verbose)
		repeat_words(words);
	close(words);
	lseek(out, 0, SEEK_SET);
	return status;
}

int
run_lexgate(struct review *r, struct group *group, int in, int out)
{
	const char *argv[] = { own_file("bin", "lexgate"), "--policy",
		group->policy, group->self_stated ? "--self-stated" : NULL,
		NULL };
	int status;

	if ((status = run(r, argv, in, out)) == 0)
		return 0;
	stop(status == EXIT_USAGE ? status : EXIT_MACHINE,
	    "lexgate failed (%d): jobs under the policy %s were not checked",
	    status, group->policy);
	group->broken = true;
	return -1;
}

/* Run a program that takes broker's options, with the group's and "extra". */
static int
run_for_group(struct review *r, struct group *group, const char *program,
    const struct list *extra, int in, int out)
{
	bool project = *group->project != '\0';
	struct list argv = { 0 };
	int status;

	list_add(&argv, program);
	list_extend(&argv, &r->opt.broker);
	if (project)
		list_add(&argv, format("--project=%s", group->project));
	pin_spell_options(&argv, group->options);
	list_extend(&argv, extra);
	if ((status = run(r, argv.v, in, out)) == 0)
		return 0;
	stop(status == EXIT_USAGE && (!project || r->opt.project != NULL) ?
		EXIT_USAGE :
		EXIT_MACHINE,
	    "%s failed (%d): jobs%s%s were not checked",
	    strrchr(program, '/') + 1, status,
	    project ? " of the project " : "", group->project);
	group->broken = true;
	return -1;
}

int
run_broker(struct review *r, struct group *group, int in, int out)
{
	return run_for_group(
	    r, group, own_file("bin", "broker"), &(struct list){ 0 }, in, out);
}

/* The same, for one line of output.  With none, the group is broken. */
static int
ask(struct review *r, struct group *group, const char *program,
    const char *options, struct buf *answer)
{
	struct list extra = list_split(options, " ");
	struct lines in = { .max = MIB };
	const char *line;
	size_t len;
	int fd = memory_file("");

	group->broken |=
	    run_for_group(r, group, program, &extra, fd, fd) == -1 || r->over;
	if (!group->broken && lines_read(&in, fd, &line, &len) == LINE_READY)
		buf_add(answer, line, len);
	close(fd);
	lines_free(&in);
	return group->broken ? -1 : 0;
}

/* The pin and the limits that the group has today. */
int
run_settings(struct review *r, struct group *group, struct buf *answer)
{
	return ask(
	    r, group, own_file("bin", "broker"), "--print-settings", answer);
}

/* How its engine is started. */
int
run_toolchain(
    struct review *r, struct group *group, bool portable, struct buf *answer)
{
	return ask(r, group, own_file("libexec", "toolchain"),
	    portable ? "--no-native --portable" : "--no-native", answer);
}

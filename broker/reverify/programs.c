/*
 * Running lexgate and broker, from one file in memory to another.  What they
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

/* Its exit status, with 0 for any end that leaves sound verdicts. */
static int
await(struct review *r, pid_t pid)
{
	bool told = false;
	pid_t ended;
	int status;

	while ((ended = waitpid(pid, &status, WNOHANG)) == 0)
		if (!wait_a_while(r, 1000) && !told)
			told = kill(pid, SIGTERM) == 0;
	if (ended == -1)
		return EXIT_MACHINE;
	if (WIFSIGNALED(status))
		return wait_a_while(r, 0) ? shell_status(status) : 0;
	return WEXITSTATUS(status) == EXIT_JOB_ERROR ? 0 : WEXITSTATUS(status);
}

static int
run(struct review *r, const char *const *argv, int in, int out)
{
	pid_t pid;
	int status = EXIT_MACHINE, words = memory_file("");

	lseek(in, 0, SEEK_SET);
	pid = spawn(&(struct spawn){ .argv = argv,
	    .wire = { { WIRE_GIVE, in }, { WIRE_GIVE, out },
		{ WIRE_GIVE, words } } });
	if (pid != -1)
		status = await(r, pid);
	else
		say("run %s: %s", argv[0], strerror(errno));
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

/* "extra" is one more option, or NULL. */
int
run_broker(
    struct review *r, struct group *group, const char *extra, int in, int out)
{
	bool project = *group->project != '\0';
	struct list argv = { 0 };
	int status;

	list_add(&argv, own_file("bin", "broker"));
	list_extend(&argv, &r->opt.broker);
	if (project)
		list_add(&argv, format("--project=%s", group->project));
	pin_spell_options(&argv, group->options);
	list_add(&argv, extra);
	if ((status = run(r, argv.v, in, out)) == 0)
		return 0;
	stop(status == EXIT_USAGE && (!project || r->opt.project != NULL) ?
		EXIT_USAGE :
		EXIT_MACHINE,
	    "broker failed (%d): jobs%s%s were not checked", status,
	    project ? " of the project " : "", group->project);
	group->broken = true;
	return -1;
}

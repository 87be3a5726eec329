/*
 * Running lexgate, and then broker.  The plans lie between them in memory,
 * where we read them too.  What the two say comes through us to be escaped.
 */

#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/plain.h"
#include "cli/diag.h"
#include "proc/spawn.h"
#include "front.h"

#define WORDS_MAX MIB /* in a line */

static pid_t
start(struct spawn *s)
{
	pid_t pid;

	if ((pid = spawn(s)) == -1)
		err(EXIT_MACHINE, "run %s", s->argv[0]);
	return pid;
}

/* Either program explains its failures, but not its death. */
static int
await(pid_t pid, const char *name)
{
	int status = spawn_wait(pid);

	if (status > EXIT_SIGNAL(0))
		say("%s was killed by signal %d", name,
		    status - EXIT_SIGNAL(0));
	if (status == 0 || status == EXIT_JOB_ERROR)
		return 0;
	return status == EXIT_USAGE ? status : EXIT_MACHINE;
}

/* The same file from its start, with an offset of its own. */
static int
reopen(int fd)
{
	if ((fd = open(format("/proc/self/fd/%d", fd), O_RDONLY | O_CLOEXEC)) ==
	    -1)
		err(EXIT_MACHINE, "open a file in memory");
	return fd;
}

/* This reads nothing, so the caller may confine itself afterwards. */
void
pipeline_start(struct pipeline *p, const struct options *o)
{
	int plans = memory_file(""), words = memory_file("");
	struct spawn lexgate = { .argv = o->lexgate.v,
		.wire = { [STDOUT_FILENO] = { WIRE_GIVE, plans },
		    [STDERR_FILENO] = { WIRE_GIVE, words } } };
	struct spawn broker = { .argv = o->broker.v,
		.wire = { { WIRE_GIVE, reopen(plans) }, { WIRE_FROM, -1 },
		    { WIRE_FROM, -1 } } };

	p->plan.max = PLAN_MAX;
	p->verdict.max = JUDGED_MAX;
	p->said.max = WORDS_MAX;
	p->plans = reopen(plans);
	p->gate_words = reopen(words);
	if ((p->status = await(start(&lexgate), "lexgate")) == 0)
		p->broker = start(&broker);
	p->verdicts = broker.wire[STDOUT_FILENO].fd;
	p->words = broker.wire[STDERR_FILENO].fd;
}

/* Read once, and repeat the lines that are whole.  At the end, close it. */
static void
repeat_words(struct lines *said, int *fd)
{
	struct buf safe = { 0 };
	const char *line;
	enum line got;
	size_t len;

	if (lines_fill(said, *fd) == -1)
		said->eof = true;
	while ((got = lines_next(said, &line, &len)) != LINE_AGAIN &&
	    got != LINE_END) {
		plain_put_name(&safe, line, len, WORDS_MAX);
		buf_putc(&safe, '\n');
	}
	write_all(STDERR_FILENO, safe.data, safe.len);
	buf_free(&safe);
	if (got == LINE_END) {
		lines_free(said);
		close(*fd);
		*fd = -1;
	}
}

/* Wait for more of broker's output; its words come first. */
static void
await_verdicts(struct pipeline *p)
{
	struct pollfd fds[] = { { p->words, POLLIN, 0 },
		{ p->verdicts, POLLIN, 0 } };

	if (poll(fds, nitems(fds), -1) == -1)
		err(EXIT_MACHINE, "poll");
	if (fds[0].revents != 0)
		repeat_words(&p->said, &p->words);
	else if (lines_fill(&p->verdict, p->verdicts) == -1)
		err(EXIT_MACHINE, "read from broker");
}

/* The next plan and its verdict, good until the next call; false at the end. */
bool
pipeline_next(struct pipeline *p, struct plan *plan, struct verdict *v)
{
	static struct json_doc plan_doc, verdict_doc;
	const char *line;
	enum line got;
	size_t len;

	while (p->gate_words != -1)
		repeat_words(&p->said, &p->gate_words);
	if (p->broker == 0)
		return false;
	while ((got = lines_next(&p->verdict, &line, &len)) == LINE_AGAIN)
		await_verdicts(p);
	if (got != LINE_READY)
		return false;
	verdict_read(v, json_parse(&verdict_doc, line, len, JSON_WRAPPED));
	if (lines_read(&p->plan, p->plans, &line, &len) != LINE_READY)
		len = 0;
	plan_read(plan, json_parse(&plan_doc, line, len, JSON_WRAPPED));
	return true;
}

/* 0 if both programs did their work, else the status to exit with. */
int
pipeline_end(struct pipeline *p)
{
	if (p->broker == 0)
		return p->status;
	close(p->verdicts);
	while (p->words != -1)
		repeat_words(&p->said, &p->words);
	return await(p->broker, "broker");
}

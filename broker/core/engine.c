/*
 * The engines of one import set, each under a supervisor; see engine(1).  What
 * becomes of them is noted in the set, for imports.c to act on.
 */

#include <sys/wait.h>

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "cli/diag.h"
#include "proc/loop.h"
#include "proc/msg.h"
#include "engines.h"

#define COMPLAINT_MAX (2 * KIB)
#define ANSWER_MAX (256 * KIB)
#define BAD_OPTION "invalid -D parameter" /* Lean's words */

void
engines_stop(struct import_set *s)
{
	while (s->engines > 0) {
		s->engines--;
		child_end(&s->engine[s->engines].child);
		buf_free(&s->engine[s->engines].complaint);
	}
}

/* Note a failure, unless one has been noted already. */
void
engines_fail(struct import_set *s, enum failure failure, const char *why)
{
	if (s->failure != FAILED_NOT)
		return;
	s->failure = failure;
	buf_reset(&s->why);
	buf_puts(&s->why, why);
}

/* The control socket is shared with workers, and so stays blocking. */
static int
start(struct import_set *s, enum child_kind kind)
{
	struct engine *e = &s->engine[s->engines++];
	struct buf request = { 0 };
	int result = -1;

	*e = (struct engine){ .set = s, .child = CHILD_NONE };
	buf_puts(&request, "imports ");
	buf_add(&request, s->text.data, s->text.len);
	if (child_start(&e->child, kind) == 0 &&
	    set_nonblock(e->child.fd[ENGINE_STDERR]) == 0) {
		result = msg_send(e->child.fd[ENGINE_CONTROL], request.data,
		    request.len, NULL);
		/* If it has died already, its status says more. */
		if (result == -1 && (errno == EPIPE || errno == ECONNRESET))
			result = 0;
	}
	buf_free(&request);
	return result;
}

/* Judges see all of a module's imports, and load none of a project's code. */
void
engines_start(struct import_set *s)
{
	s->failure = FAILED_NOT;
	if (s->text.len > IMPORTS_MAX)
		engines_fail(
		    s, FAILED_IMPORT, "the list of imports is too long");
	else if (start(s, s->native ? CHILD_NATIVE_ENGINE : CHILD_ENGINE) ==
		-1 ||
	    ((s->module || s->native) && start(s, CHILD_JUDGE_ENGINE) == -1)) {
		engines_fail(s, FAILED_SPAWN, "start a supervisor: ");
		buf_puts(&s->why, strerror(errno));
	}
}

bool
engines_ready(const struct import_set *s)
{
	return s->engines > 0 && s->engine[0].ready &&
	    s->engine[s->engines - 1].ready;
}

/* Keep the last of what it has written to its standard error. */
static void
on_complaint(void *engine)
{
	struct engine *e = engine;
	char text[64 * KIB]; /* all that a pipe holds */
	ssize_t n;

	if ((n = read(e->child.fd[ENGINE_STDERR], text, sizeof(text))) == 0)
		child_close(&e->child, ENGINE_STDERR);
	if (n > 0)
		buf_add(&e->complaint, text, (size_t)n);
	if (e->complaint.len > COMPLAINT_MAX)
		buf_drop(&e->complaint, e->complaint.len - COMPLAINT_MAX);
}

/* Add to "why" what the engines and their supervisors have written. */
void
engines_complaints(struct import_set *s, struct buf *why)
{
	struct engine *e;

	for (e = s->engine; e < s->engine + s->engines; e++) {
		on_complaint(e);
		if (e->complaint.len > 0)
			buf_printf(why, "\n%s", buf_str(&e->complaint));
	}
}

static void
refused(struct import_set *s, enum failure failure, const char *answer)
{
	if (s->failure != FAILED_NOT)
		return;
	engines_fail(s, failure, strchr(answer, ' ') + 1);
	engines_complaints(s, &s->why);
}

/* The fault is in the command line.  A server can still serve other sets. */
static void
bad_option(struct import_set *s, const char *answer)
{
	if (s->config->keep_going && !s->is_probe)
		refused(s, FAILED_EXIT, answer);
	else
		stop_once(
		    EXIT_USAGE, "%s: %s", s->name, answer + strlen("import "));
}

static void
on_answer(void *engine)
{
	static char text[ANSWER_MAX];
	struct engine *e = engine;
	struct import_set *s = e->set;
	ssize_t n;

	n = msg_recv(e->child.fd[ENGINE_CONTROL], text, sizeof(text) - 1, NULL);
	if (n <= 0) {
		child_close(&e->child, ENGINE_CONTROL);
		return;
	}
	text[n] = '\0';
	if (has_prefix(text, "import " BAD_OPTION))
		bad_option(s, text);
	else if (has_prefix(text, "import "))
		refused(s, FAILED_IMPORT, text);
	else if (has_prefix(text, "canary "))
		refused(s, FAILED_CANARY, text);
	else if (strcmp(text, "ready") == 0)
		e->ready = true;
	else
		engines_fail(
		    s, FAILED_EXIT, "the engine's answer made no sense");
}

/* From the wait status of its supervisor, or -1. */
static enum failure
failure_of(int status)
{
	if (status == -1 || WIFSIGNALED(status) ||
	    WEXITSTATUS(status) > EXIT_SIGNAL(0))
		return FAILED_KILLED;
	return WEXITSTATUS(status) >= EXIT_SETUP ? FAILED_JAIL : FAILED_EXIT;
}

static void
on_death(void *engine)
{
	struct engine *e = engine;
	struct import_set *s = e->set;
	int status;

	/* Its last words may have come while poll(2) was looking elsewhere. */
	if (!e->ready && poll_one(e->child.fd[ENGINE_CONTROL], POLLIN, 0))
		on_answer(e);
	if (s->failure != FAILED_NOT)
		return;
	status = child_status(&e->child);
	on_complaint(e);
	engines_fail(s, failure_of(status), "the engine's supervisor ");
	buf_printf(&s->why, "%s%s%s", child_describe(status),
	    e->complaint.len > 0 ? ":\n" : "", buf_str(&e->complaint));
	if (s->failure == FAILED_KILLED && e->complaint.len > 0)
		buf_printf(&s->why, "(--engine-memory is %lld MiB)",
		    s->config->limits.engine_memory);
}

void
engines_watch(struct import_set *s)
{
	struct engine *e;

	for (e = s->engine; e < s->engine + s->engines; e++) {
		if (!e->ready)
			loop_watch(
			    &e->child.fd[ENGINE_CONTROL], POLLIN, on_answer, e);
		loop_watch(
		    &e->child.fd[ENGINE_STDERR], POLLIN, on_complaint, e);
		loop_watch(&e->child.lifeline, POLLIN, on_death, e);
	}
}

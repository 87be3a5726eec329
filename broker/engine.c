/* The engines of one import set, each under a supervisor; see engine(1). */

#include <sys/wait.h>

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "broker.h"
#include "io.h"
#include "msg.h"
#include "proofgate.h"

#define COMPLAINT_MAX (2 * KIB)
#define ANSWER_MAX (256 * KIB)
#define BAD_OPTION "invalid -D parameter" /* Lean's words */
#define KILLED 128 /* a supervisor's status is this plus the signal */

void
engines_stop(struct imports *s)
{
	if (s->state == IMPORTS_READY)
		pool_detach(s);
	while (s->engines > 0) {
		s->engines--;
		child_end(&s->engine[s->engines].child);
		buf_free(&s->engine[s->engines].complaint);
	}
}

/* The control socket is shared with workers, and so stays blocking. */
static int
start(struct imports *s, enum spawn kind)
{
	struct engine *e = &s->engine[s->engines++];
	struct buf request = { 0 };
	int result = -1;

	*e = (struct engine){ .imports = s, .child = CHILD_NONE };
	buf_puts(&request, "imports ");
	buf_add(&request, s->text.data, s->text.len);
	if (!request.failed && child_start(&e->child, kind) == 0 &&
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

/*
 * For a module, Lean runs only part of a compiled library's initializers, and
 * its code may then read a constant that is not there (lean4 issue 14359).
 */
bool
engines_native(const struct imports *s)
{
	return run.toolchain.native && !s->module && !s->interpreted;
}

/* Judges see all of a module's imports, and load none of a project's code. */
void
engines_start(struct imports *s)
{
	struct buf why = { 0 };
	bool native = engines_native(s);

	if (start(s, native ? SPAWN_NATIVE_ENGINE : SPAWN_ENGINE) == 0 &&
	    (!(s->module || native) || start(s, SPAWN_JUDGE_ENGINE) == 0))
		return;
	buf_printf(&why, "start a supervisor: %s", strerror(errno));
	imports_failed(s, FAILED_SPAWN, buf_str(&why));
	buf_free(&why);
}

static ssize_t
read_complaint(struct engine *e)
{
	char text[4 * KIB];
	ssize_t n;

	if ((n = read(e->child.fd[ENGINE_STDERR], text, sizeof(text))) == 0)
		child_close(&e->child, ENGINE_STDERR);
	if (n > 0)
		buf_add(&e->complaint, text, (size_t)n);
	if (e->complaint.len > COMPLAINT_MAX)
		buf_drop(&e->complaint, e->complaint.len - COMPLAINT_MAX);
	return n;
}

static void
on_complaint(void *e)
{
	read_complaint(e);
}

static void
drain_complaint(struct engine *e)
{
	int i;

	for (i = 0; i < 64 && read_complaint(e) > 0; i++)
		continue;
}

/* Add to "why" what the engines and their supervisors have written. */
void
engines_complaints(struct imports *s, struct buf *why)
{
	struct engine *e;

	for (e = s->engine; e < s->engine + s->engines; e++) {
		drain_complaint(e);
		if (e->complaint.len > 0)
			buf_printf(why, "\n%s", buf_str(&e->complaint));
	}
}

static void
refused(struct imports *s, enum failure failure, const char *message)
{
	struct buf why = { 0 };

	buf_puts(&why, message);
	engines_complaints(s, &why);
	imports_failed(s, failure, buf_str(&why));
	buf_free(&why);
}

static const char *
after(const char *text, const char *word)
{
	return strncmp(text, word, strlen(word)) == 0 ? text + strlen(word) :
							NULL;
}

static void
on_answer(void *arg)
{
	static char text[ANSWER_MAX];
	struct engine *e = arg;
	struct imports *s = e->imports;
	const char *message;
	ssize_t n;

	n = msg_recv(e->child.fd[ENGINE_CONTROL], text, sizeof(text) - 1, NULL);
	if (n <= 0) {
		child_close(&e->child, ENGINE_CONTROL);
		return;
	}
	text[n] = '\0';
	if (after(text, "import " BAD_OPTION) != NULL)
		stop(EXIT_USAGE, "%s: %s", imports_name(s),
		    after(text, "import "));
	else if ((message = after(text, "import ")) != NULL)
		refused(s, FAILED_IMPORT, message);
	else if ((message = after(text, "canary ")) != NULL)
		refused(s, FAILED_CANARY, message);
	else if (strcmp(text, "ready") != 0)
		imports_failed(
		    s, FAILED_EXIT, "the engine's answer made no sense");
	else {
		e->ready = true;
		if (s->engine[0].ready && s->engine[s->engines - 1].ready)
			imports_ready(s);
	}
}

static enum failure
failure_of(int status)
{
	if (status == -1 || WIFSIGNALED(status) || WEXITSTATUS(status) > KILLED)
		return FAILED_KILLED;
	return WEXITSTATUS(status) >= EXIT_SETUP ? FAILED_JAIL : FAILED_EXIT;
}

static void
on_death(void *arg)
{
	struct engine *e = arg;
	struct buf why = { 0 };
	int status;

	/* Its last words may have come while poll(2) was looking elsewhere. */
	if (!e->ready && loop_ready(e->child.fd[ENGINE_CONTROL], POLLIN, 0))
		on_answer(e);
	if (e->child.lifeline == -1)
		return;
	status = child_status(&e->child);
	drain_complaint(e);
	buf_printf(&why, "the engine's supervisor %s%s%s",
	    child_describe(status), e->complaint.len > 0 ? ":\n" : "",
	    buf_str(&e->complaint));
	if (failure_of(status) == FAILED_KILLED && e->complaint.len > 0)
		buf_printf(&why, "(--engine-memory is %lld MiB)",
		    config.engine_memory);
	if (e->imports->state == IMPORTS_READY)
		imports_lost(e->imports, buf_str(&why));
	else
		imports_failed(e->imports, failure_of(status), buf_str(&why));
	buf_free(&why);
}

void
engines_watch(struct imports *s)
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

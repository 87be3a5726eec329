/* The workers: starting them, feeding them, hearing them; see worker(1). */

#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "broker.h"
#include "io.h"
#include "msg.h"
#include "proofgate.h"
#include "watch.h"

#define STARTS_AT_ONCE 8 /* before the rest of the loop gets a turn */
#define SETTLED_MS 10000 /* an idle death after this is no failure to start */

/*
 * In wall-clock budgets.  A candidate can use one in each of two forks, in each
 * of three attempts: the first, the plain rerun and the retry.  Two more are
 * for reading the problem and for the canary.  Starting forks comes on top.
 */
#define BACKSTOP ((2LL * 3 + 2) * WATCH_STRETCH)

struct worker {
	struct child child;
	struct lines results;
	struct imports *imports; /* attached to, and READY; or NULL */
	uint32_t problem;
	struct task *task;
	size_t sent;	    /* of the task's line */
	long long failures; /* in a row */
	int64_t since;	    /* it started, or was given its task */
	int64_t rests_until;
	struct countdown backstop; /* for its task */
};

static struct worker *workers, *workers_end;
static bool wanted, hungry;

int
pool_init(void)
{
	struct worker *w;

	if ((workers = calloc((size_t)config.workers, sizeof(*w))) == NULL) {
		warn("%lld workers", config.workers);
		return -1;
	}
	workers_end = workers + config.workers;
	for (w = workers; w < workers_end; w++) {
		w->child = CHILD_NONE;
		w->results.max = (size_t)(2 * config.messages + 1) * MIB;
	}
	return 0;
}

/* A run that a ledger can answer starts none. */
void
pool_want(void)
{
	wanted = true;
}

static void
set_problem(struct worker *w, uint32_t problem)
{
	schedule_move(w->problem, problem);
	w->problem = problem;
}

static struct task *
take_task(struct worker *w)
{
	struct task *t = w->task;

	w->task = NULL;
	t->imports->running--;
	imports_touch(t->imports);
	return t;
}

static void
dismiss(struct worker *w)
{
	child_end(&w->child);
	lines_free(&w->results);
	set_problem(w, 0);
	w->imports = NULL;
}

/* It rests, so that a retry goes to a worker that is having better luck. */
static void
fault(struct worker *w, const char *why, bool begun)
{
	if (w->task != NULL || now_ms() < w->since + SETTLED_MS)
		fault_strike(w->since, why);
	w->rests_until = now_ms() + fault_pace(++w->failures);
	loop_wake(0);
	if (w->task != NULL)
		task_lose(take_task(w), why, begun);
}

static void
lose(struct worker *w, const char *what)
{
	struct buf why = { 0 };

	buf_printf(&why, "a worker %s", what);
	dismiss(w);
	fault(w, buf_str(&why), true);
	buf_free(&why);
}

/*
 * Its first message, if it has one, says more than the kind of fault.  Some
 * kinds leave the engine in no doubt, and some cost the job no try.
 */
static void
take_fault(struct worker *w, const struct json *result)
{
	const struct json *kind = json_get(result, "fault");
	bool free_try = json_streq(kind, "fork") || json_streq(kind, "stopped");
	bool sound_engine = free_try || json_streq(kind, "killed") ||
	    json_streq(kind, "memory");
	struct buf why = { 0 };

	if (json_string(
		json_get(json_first(json_get(result, "messages")), "data"),
		&why) == -1)
		json_string(kind, &why);
	if (!sound_engine && w->imports != NULL) {
		engines_complaints(w->imports, &why);
		imports_lost(w->imports, buf_str(&why));
	}
	fault(w, buf_str(&why), !free_try);
	buf_free(&why);
}

static void
finish(struct worker *w)
{
	struct task *t = take_task(w);

	w->failures = t->imports->failures = 0;
	t->outcome.imports = IMPORTS_LOADED;
	task_finish(t);
	fault_job_ended(false);
}

static bool
has_sent(const struct worker *w)
{
	return w->sent == STAILQ_FIRST(&w->task->jobs)->len;
}

/* How much there is to say is up to the candidate, so too much is no fault. */
static void
take_result(struct worker *w, const char *line, size_t len, bool too_long)
{
	static struct json_doc doc;
	const struct json *result = NULL;

	if (!too_long)
		result = json_parse(&doc, line, len, 0);
	if (w->task == NULL || !has_sent(w))
		lose(w, "spoke out of turn");
	else if (too_long || doc.too_large) {
		outcome_make(&w->task->outcome, "output_too_large", "limit",
		    "there were too many messages to report");
		finish(w);
	} else if (json_true(json_get(result, "prepared")))
		problem_valid(w->task);
	else if (json_get(result, "fault") != NULL)
		take_fault(w, result);
	else if (outcome_read(&w->task->outcome, result) == -1)
		lose(w, "gave a result that makes no sense");
	else
		finish(w);
}

/* A last line that its death cut short is not a result. */
static void
on_result(void *arg)
{
	struct worker *w = arg;
	const char *line;
	enum line got;
	size_t len;

	if (lines_fill(&w->results, w->child.fd[CHILD_STDOUT]) <= 0) {
		lose(w, child_describe(child_status(&w->child)));
		return;
	}
	while ((got = lines_next(&w->results, &line, &len)) != LINE_AGAIN)
		take_result(w, line, len, got == LINE_TOO_LONG);
	if (w->results.in.cap > MIB && w->results.start == w->results.in.len &&
	    !w->results.skipping)
		lines_free(&w->results);
}

/* If the worker has died, its output says so, and with a better message. */
static void
send_plan(struct worker *w)
{
	const struct job *job = STAILQ_FIRST(&w->task->jobs);
	ssize_t n;

	n = write(
	    w->child.fd[CHILD_STDIN], job->line + w->sent, job->len - w->sent);
	if (n != -1)
		w->sent += (size_t)n;
	else if (errno != EAGAIN)
		child_close(&w->child, CHILD_STDIN);
}

static int
attach(struct worker *w, struct imports *s)
{
	const int *judges = s->engine[s->engines - 1].child.fd;
	const int *provers = s->engine[0].child.fd;
	struct fds fds = { { provers[ENGINE_CONTROL], provers[ENGINE_WATCH],
			       judges[ENGINE_CONTROL], judges[ENGINE_WATCH] },
		4 };

	w->imports = s;
	return msg_send(
	    w->child.fd[WORKER_CONTROL], "attach", strlen("attach"), &fds);
}

static void
assign(struct worker *w, struct task *t)
{
	if (w->imports != t->imports && attach(w, t->imports) == -1) {
		if (errno == EPIPE || errno == ECONNRESET)
			lose(w, child_describe(child_status(&w->child)));
		else
			lose(w, "could not be given an engine");
		return;
	}
	schedule_remove(t);
	set_problem(w, t->problem);
	t->imports->running++;
	t->assigned_at = w->since = now_ms();
	countdown_start(
	    &w->backstop, (BACKSTOP * config.wall + config.import_time) * 1000);
	w->task = t;
	w->sent = 0;
	send_plan(w);
}

/* The set's engines are going.  A worker that misses this finds out later. */
void
pool_detach(const struct imports *s)
{
	struct worker *w;

	for (w = workers; w < workers_end; w++)
		if (w->imports == s) {
			msg_send(w->child.fd[WORKER_CONTROL], "detach",
			    strlen("detach"), NULL);
			set_problem(w, 0);
			w->imports = NULL;
		}
}

static void
start(struct worker *w)
{
	struct buf why = { 0 };

	w->since = now_ms();
	if (child_start(&w->child, SPAWN_WORKER) == 0 &&
	    set_nonblock(w->child.fd[CHILD_STDIN]) == 0 &&
	    set_nonblock(w->child.fd[WORKER_CONTROL]) == 0)
		return;
	buf_printf(&why, "could not be started: %s", strerror(errno));
	lose(w, buf_str(&why));
	buf_free(&why);
}

static bool
is_free(const struct worker *w, int64_t now)
{
	return w->task == NULL && w->child.lifeline != -1 &&
	    now >= w->rests_until;
}

/* The best matches are made first, while there is most to choose from. */
static void
dispatch(int64_t now)
{
	enum affinity near;
	struct worker *w;
	struct task *t;

	for (near = SAME_PROBLEM; near <= ANY_TASK; near++)
		for (w = workers; w < workers_end; w++) {
			if (!is_free(w, now))
				continue;
			if (schedule_oldest() == NULL)
				return;
			if ((t = schedule_pick(w->imports, w->problem, near)))
				assign(w, t);
		}
}

/* Workers keep time by their supervisor; this is for when one of them hangs. */
static void
mind(struct worker *w, int64_t now)
{
	if (w->task != NULL && loop_expired(&w->backstop)) {
		if (w->imports != NULL)
			imports_lost(w->imports, "a worker hung");
		lose(w, "hung");
	}
	if (w->task != NULL && !has_sent(w))
		send_plan(w);
	if (w->task != NULL && !has_sent(w))
		loop_watch(&w->child.fd[CHILD_STDIN], POLLOUT, NULL, NULL);
	if (w->task == NULL && !is_free(w, now))
		loop_wake(w->rests_until);
	loop_watch(&w->child.fd[CHILD_STDOUT], POLLIN, on_result, w);
}

void
pool_step(void)
{
	int64_t now = now_ms();
	struct worker *w;
	int started = 0;

	if (!wanted || run.stopping)
		return;
	for (w = workers; w < workers_end; w++)
		if (w->child.lifeline == -1 && now >= w->rests_until &&
		    started++ < STARTS_AT_ONCE)
			start(w);
	dispatch(now);
	hungry = false;
	for (w = workers; w < workers_end; w++) {
		mind(w, now);
		hungry |= is_free(w, now);
	}
}

/* End the worker that has this task, if one has. */
bool
pool_recall(const struct task *t)
{
	struct worker *w;

	for (w = workers; w < workers_end; w++)
		if (w->task == t) {
			dismiss(w);
			take_task(w);
			return true;
		}
	return false;
}

/* Would reading further perhaps find work for an idle worker? */
bool
pool_hungry(void)
{
	const struct imports *s;

	if (hungry && schedule_oldest() == NULL)
		TAILQ_FOREACH(s, &live_imports, live)
			if (s->state == IMPORTS_READY)
				return true;
	return false;
}

void
pool_abandon(void)
{
	struct worker *w;

	for (w = workers; w < workers_end; w++) {
		dismiss(w);
		if (w->task != NULL)
			task_abandon(take_task(w));
	}
}

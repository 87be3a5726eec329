/* One worker: starting it, feeding it and hearing it; see worker(1). */

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/diag.h"
#include "proc/loop.h"
#include "proc/msg.h"
#include "proc/watch.h"
#include "pool.h"

#define SETTLED_MS 10000 /* an idle death after this is no failure to start */

/*
 * In wall-clock budgets.  A candidate can use one in each of two forks, in each
 * of four attempts: the first, one with no debt, the plain rerun and the retry.
 * Four more are for reading the problem, which may be lent, borrowed and read
 * again, and one is for the canary.  Starting forks comes on top.
 */
#define BACKSTOP ((2LL * 4 + 5) * WATCH_STRETCH)

static struct task *
take_task(struct worker *w)
{
	struct task *t = w->task;

	w->task = NULL;
	t->running = false;
	t->set->running--;
	t->account->running--;
	account_served(t->account);
	imports_touch(t->set);
	return t;
}

void
worker_dismiss(struct worker *w)
{
	child_end(&w->child);
	lines_free(&w->results);
	w->set = NULL;
	w->problem = 0;
	w->client = 0;
}

/* It rests, so that a retry goes to a worker that is having better luck. */
static void
note_fault(struct worker *w, const char *why, bool begun)
{
	if (w->task != NULL)
		blame_strike(w->task->set, w->since, why);
	else if (now_ms() < w->since + SETTLED_MS)
		strike(w->since, why);
	w->rests_until = now_ms() + strikes_pause(++w->failures);
	loop_wake(0);
	if (w->task != NULL)
		task_lose(take_task(w), why, begun);
}

static void
lose(struct worker *w, const char *what, const char *detail)
{
	struct buf why = { 0 };

	buf_printf(&why, "a worker %s%s", what, detail);
	worker_dismiss(w);
	note_fault(w, buf_str(&why), true);
	buf_free(&why);
}

/* Some kinds of fault cost the job no try, and some leave the engine in use. */
static void
take_fault(struct worker *w, const struct verdict *v)
{
	bool free_try = json_streq(v->fault, FAULT_FORK) ||
	    json_streq(v->fault, FAULT_STOPPED);
	bool sound_engine = free_try || json_streq(v->fault, FAULT_KILLED);
	struct buf why = { 0 };

	if (!message_first_error(v->messages, &why))
		json_string(v->fault, &why);
	if (!sound_engine && w->set != NULL) {
		engines_complaints(w->set, &why);
		imports_lost(w->set, buf_str(&why));
	}
	note_fault(w, buf_str(&why), !free_try);
	buf_free(&why);
}

static void
finish(struct worker *w)
{
	struct task *t = take_task(w);

	w->failures = t->set->failures = t->set->strikes.count = 0;
	t->mark = MARK_LOADED;
	if (t->set->native || t->set->config->project != NULL)
		json_add_string(&t->outcome.details, "tactics",
		    t->set->native ? TACTICS_COMPILED : TACTICS_INTERPRETED);
	task_finish(t);
	strikes_job_ended(false);
	floor_return_place();
}

static const struct buf *
line_of(const struct worker *w)
{
	return &STAILQ_FIRST(&w->task->requests)->line;
}

/* How much there is to say is up to the candidate, so too much is no fault. */
static void
take_result(struct worker *w, const char *line, size_t len, bool too_long)
{
	static struct json_doc doc;
	struct verdict v;

	verdict_read(&v, too_long ? NULL : json_parse(&doc, line, len, 0));
	if (w->task == NULL || w->sent < line_of(w)->len)
		lose(w, "spoke out of turn", "");
	else if (too_long || doc.too_large) {
		outcome_fail(&w->task->outcome, "output_too_large", NULL,
		    "limit", "there were too many messages to report");
		finish(w);
	} else if (json_true(json_get(v.line, "prepared")))
		problem_is_valid(w->task);
	else if (verdict_has_reason(&v, "infrastructure"))
		take_fault(w, &v);
	else if (outcome_read(&w->task->outcome, &v) == -1)
		lose(w, "gave a result that makes no sense", "");
	else
		finish(w);
}

/* A last line that its death cut short is not a result. */
static void
on_result(void *worker)
{
	struct worker *w = worker;
	const char *line;
	enum line got;
	size_t len;

	if (lines_fill(&w->results, w->child.fd[CHILD_STDOUT]) <= 0) {
		lose(w, child_describe(child_status(&w->child)), "");
		return;
	}
	while ((got = lines_next(&w->results, &line, &len)) != LINE_AGAIN)
		take_result(w, line, len, got == LINE_TOO_LONG);
	lines_trim(&w->results);
}

/* If the worker has died, its output says so, and with a better message. */
static void
send_plan(struct worker *w)
{
	const struct buf *line = line_of(w);
	int *fd = &w->child.fd[CHILD_STDIN];
	ssize_t n;

	if ((n = write(*fd, line->data + w->sent, line->len - w->sent)) != -1)
		w->sent += (size_t)n;
	else if (errno != EAGAIN)
		child_close(&w->child, CHILD_STDIN);
	if (w->sent < line->len)
		loop_watch(fd, POLLOUT, NULL, NULL);
}

void
worker_start(struct worker *w)
{
	w->since = now_ms();
	if (child_start(&w->child, CHILD_WORKER) == -1 ||
	    set_nonblock(w->child.fd[CHILD_STDIN]) == -1 ||
	    set_nonblock(w->child.fd[WORKER_CONTROL]) == -1)
		lose(w, "could not be started: ", strerror(errno));
}

static int
attach(struct worker *w, struct import_set *s)
{
	const int *judges = s->engine[s->engines - 1].child.fd;
	const int *provers = s->engine[0].child.fd;
	struct fds fds = { { provers[ENGINE_CONTROL], provers[ENGINE_WATCH],
			       judges[ENGINE_CONTROL], judges[ENGINE_WATCH] },
		4 };

	w->set = s;
	return msg_send(
	    w->child.fd[WORKER_CONTROL], "attach", strlen("attach"), &fds);
}

/* Tell it the limits of the client whose jobs it is to get. */
static int
introduce(struct worker *w, const struct account *a)
{
	w->client = a->serial;
	return msg_send(
	    w->child.fd[WORKER_CONTROL], a->terms.data, a->terms.len, NULL);
}

/* A worker that misses this finds out when it next needs the engines. */
void
worker_detach(struct worker *w)
{
	msg_send(w->child.fd[WORKER_CONTROL], "detach", strlen("detach"), NULL);
	w->set = NULL;
	w->problem = 0;
}

/* The plan itself goes in the next worker_step(). */
void
worker_assign(struct worker *w, struct task *t)
{
	if ((w->set != t->set && attach(w, t->set) == -1) ||
	    (w->client != t->account->serial &&
		introduce(w, t->account) == -1)) {
		if (errno == EPIPE || errno == ECONNRESET)
			lose(w, child_describe(child_status(&w->child)), "");
		else
			lose(w, "could not be given an engine", "");
		return;
	}
	waiting_remove(t);
	t->running = true;
	t->set->running++;
	t->account->running++;
	account_served(t->account);
	t->began = w->since = now_ms();
	countdown_start(&w->backstop,
	    (BACKSTOP * w->limits->wall + w->limits->import_time) * 1000);
	w->task = t;
	w->problem = t->problem;
	w->sent = 0;
}

/* Stop its task, to be run again later.  That is no fault, and costs no try. */
void
worker_recall(struct worker *w)
{
	say_verbose("a job is stopped for want of memory, and will run again");
	worker_dismiss(w);
	task_lose(take_task(w), "memory was short", false);
}

/* Workers keep time by their supervisor; the backstop is for one that hangs. */
void
worker_step(struct worker *w)
{
	if (w->task != NULL && w->task->wanted == 0) {
		worker_dismiss(w);
		task_give_up(take_task(w));
	}
	if (w->task != NULL && loop_expired(&w->backstop)) {
		if (w->set != NULL)
			imports_lost(w->set, "a worker hung");
		lose(w, "hung", "");
	}
	if (w->task != NULL && w->sent < line_of(w)->len)
		send_plan(w);
	loop_watch(&w->child.fd[CHILD_STDOUT], POLLIN, on_result, w);
}

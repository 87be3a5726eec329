/* A job, from the line that is read to the line that is written. */

#include <sys/param.h>

#include <stdlib.h>

#include "cli/diag.h"
#include "clients.h"

/* Good until the next call. */
static void
read_plan(const struct job *job, struct plan *plan)
{
	static struct json_doc doc;
	const struct buf *line = &job->request.line;

	plan_read(plan, json_parse(&doc, line->data, line->len, JSON_WRAPPED));
}

static void
drop_line(struct job *job)
{
	job->client->bytes -= job->request.line.len;
	job->client->unfinished--;
	buf_free(&job->request.line);
}

static void
job_free(struct job *job)
{
	TAILQ_REMOVE(&job->client->jobs, job, link);
	job->client->bytes -= sizeof(*job) + job->verdict.cap;
	buf_free(&job->verdict);
	free(job);
}

static void
print(struct job *job)
{
	output_add(job);
	job->client->verdicts[job->kind]++;
	job_free(job);
}

/* The verdict may be seen.  One that -k holds back costs only its own size. */
static void
release(struct job *job)
{
	struct client *c = job->client;
	struct job *next;

	drop_line(job);
	job->state = JOB_DONE;
	if (!c->config->keep_order) {
		print(job);
		return;
	}
	TAILQ_FOREACH_SAFE(job, &c->jobs, link, next) {
		if (job->state != JOB_DONE)
			break;
		print(job);
	}
}

/* The job has the text of its verdict. */
static void
conclude(struct job *job, const struct plan *plan, enum verdict_kind kind,
    enum mark mark)
{
	struct client *c = job->client;

	job->state = JOB_RECORDING;
	job->kind = kind;
	job->mark = mark;
	c->bytes += job->verdict.cap;
	c->concluded++;
	c->repeats += job->request.repeats;
	c->imports_loaded |= mark == MARK_LOADED;
	c->imports_failed |= mark == MARK_FAILED && plan->refusal == NULL;
	/* A job that its submitter gave up is no sample, good or bad. */
	if (c->config->ledger != NULL && !job->request.cancelled &&
	    !plan->trial)
		record_ask(job);
	else
		release(job);
}

/* "began" is when work began: before the job was read, if it is shared. */
static void
finish(struct job *job, const struct outcome *o, enum mark mark, int64_t began)
{
	struct client *c = job->client;
	struct outcome refused = { 0 };
	struct plan plan;

	read_plan(job, &plan);
	if (plan.refusal != NULL && !o->cached) {
		outcome_copy(&refused, o);
		outcome_overrule(&refused, plan.refusal);
		o = &refused;
	}
	verdict_put(
	    &job->verdict, &plan, o, c->setting, MAX(0, began - job->read_at));
	c->cached += o->cached;
	conclude(job, &plan, o->verdict, mark);
	outcome_free(&refused);
}

/* Drop it, unless its client is owed a verdict. */
static bool
dropped(struct job *job)
{
	if (job->number <= job->client->owed_until)
		return false;
	drop_line(job);
	job_free(job);
	return true;
}

static void
on_judged(struct request *request, const struct task *t)
{
	struct job *job = (struct job *)request;

	if (!dropped(job))
		finish(job, &t->outcome, t->mark, t->began);
}

/* A server has judged it. */
void
job_relayed(struct job *job, const struct verdict *v, enum mark mark)
{
	struct plan plan;

	read_plan(job, &plan);
	buf_add(&job->verdict, v->line->raw, v->line->len);
	job->client->cached += v->cached;
	conclude(job, &plan, v->kind, mark);
}

/* If the ledger is being asked about it, that is waited for. */
void
job_cancel(struct job *job)
{
	if (job->state == JOB_LOOKUP)
		job->request.cancelled = true;
	else if (job->state == JOB_WAITING &&
	    job->client->config->connect != NULL)
		remote_cancel(job);
	else if (job->state == JOB_WAITING)
		queue_cancel(&job->request);
}

/* The run is stopping, and this job will not be judged. */
void
job_abandon(struct job *job)
{
	struct outcome o = { 0 };

	if (dropped(job))
		return;
	outcome_fail(&o, "infrastructure", FAULT_ABANDONED, "limit",
	    "broker stopped before this job was judged; "
	    "its standard error says why");
	finish(job, &o, MARK_UNTRIED, now_ms());
	outcome_free(&o);
}

static void
submit(struct job *job)
{
	struct plan plan;

	job->state = JOB_WAITING;
	read_plan(job, &plan);
	if (stopping())
		job_abandon(job);
	else if (job->client->config->connect != NULL)
		remote_ask(job);
	else
		queue_submit(&job->request, &plan);
}

/* Finish it with the gate's refusal or the ledger's result, if that will do. */
static bool
settle(struct job *job, const struct json *result, bool cached)
{
	struct outcome o = { .cached = cached };
	struct verdict v;
	bool usable;

	verdict_read(&v, result);
	usable =
	    outcome_read(&o, &v) == 0 && !(cached && v.kind == VERDICT_ERROR);
	if (usable && cached)
		finish(job, &o, MARK_LOADED, now_ms());
	else if (usable)
		finish(job, &o, MARK_UNTRIED, job->read_at);
	outcome_free(&o);
	return usable;
}

/* The ledger has looked the job up, or has stored its verdict. */
void
job_answered(struct job *job, const struct json *result)
{
	if (job->state == JOB_RECORDING)
		release(job);
	else if (stopping() || !settle(job, result, true))
		submit(job);
}

/* Take over a line that plan_admit() made.  A server gets the refusals too. */
void
job_start(struct client *c, struct buf line)
{
	struct plan plan;
	struct job *job = need(malloc(sizeof(*job)));

	buf_putc(&line, '\n');
	*job = (struct job){ .request = { line, on_judged, &c->account },
		.client = c,
		.number = c->lines_read,
		.read_at = now_ms() };
	TAILQ_INSERT_TAIL(&c->jobs, job, link);
	c->taken++;
	c->unfinished++;
	c->bytes += sizeof(*job) + line.len;
	read_plan(job, &plan);
	if (plan.work == NULL && c->config->connect == NULL)
		settle(job, plan.line, false);
	else if (c->config->ledger != NULL && !c->config->no_reuse)
		record_ask(job);
	else
		submit(job);
}

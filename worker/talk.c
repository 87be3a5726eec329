/* The three requests: prepare a problem, prove it, judge the certificate. */

#include <sys/param.h>

#include <bsd/stdlib.h>
#include <limits.h>
#include <string.h>

#include "base/io.h"
#include "proc/forker.h"
#include "worker.h"

#define ENVELOPE (4 * KIB) /* a reply, less its messages and certificate */
#define USED_SHARE 4

static void
make_nonce(char nonce[NONCE_SIZE])
{
	size_t i;

	arc4random_buf(nonce, NONCE_SIZE);
	for (i = 0; i < NONCE_SIZE - 1; i++)
		nonce[i] = "0123456789abcdef"[nonce[i] & 0xf];
	nonce[i] = '\0';
}

static struct speaker
speaker_of(const struct worker *w, const struct fork *f, bool withheld)
{
	return (struct speaker){ .source = f == &w->judge ? "judge" : "lean",
		.max = w->limits.messages * MIB,
		.withheld = withheld };
}

/*
 * An earlier candidate may have left a fork hung or busy, and nothing tells
 * that from a slow job.  So no limit counts that is met in a used fork, and
 * one gets only a share of the time, plus what replacing it would cost.
 */
static uint64_t
time_for(const struct fork *f, uint64_t whole)
{
	return f->used ? MIN(whole, whole / USED_SHARE + f->start_ms) : whole;
}

static void
note_lesson(struct fork *f)
{
	const struct json *lesson =
	    json_get_as(f->reply.root, "lesson", JSON_STRING);

	if (lesson == NULL)
		return;
	fork_teach(f);
	buf_puts(&f->lesson, LEARN);
	json_string(lesson, &f->lesson);
}

/* Finish the request and have it answered, "spent" of the budget being gone. */
static enum fate
ask(struct worker *w, struct fork *f, struct watch_request budget,
    uint64_t spent, struct outcome *r)
{
	size_t max = ENVELOPE + w->limits.messages * MIB;
	int64_t start = now_ms();
	uint64_t left = spent < budget.cpu_ms ? budget.cpu_ms - spent : 1;
	uint64_t spared;
	char nonce[NONCE_SIZE];
	enum fate fate;

	make_nonce(nonce);
	buf_printf(&w->request, ",\"nonce\":\"%s\"}\n\n", nonce);
	if (f == &w->prover)
		max += w->limits.certificate * MIB;
	budget.cpu_ms = MIN(time_for(f, budget.cpu_ms), left);
	budget.wall_ms = time_for(f, budget.wall_ms);
	fate = fork_ask(f, &w->request, &budget, max, w->limits.messages * MIB);
	*(f == &w->judge ? &r->judge_ms : &r->prove_ms) += now_ms() - start;
	if (fate != FINE || (fate = reply_open(&f->reply, nonce)) != FINE)
		return fate;
	if (f == &w->judge)
		note_lesson(f);

	/* Work that earlier requests did for this one counts as its own. */
	spared = (uint64_t)json_number(
	    json_get(f->reply.root, "spared"), 0, INT_MAX, 0);
	f->usage.cpu_ms += MAX(spared, f->debt_ms);
	return f->usage.cpu_ms > left ? OVER_CPU : FINE;
}

/* ask() with the whole budget, noting whether a search index was built. */
static enum fate
elaborate(struct worker *w, struct fork *f, struct watch_request budget,
    bool *indexed, struct outcome *r)
{
	uint64_t before = f->usage.grown_kib;
	enum fate fate = ask(w, f, budget, 0, r);

	*indexed = index_suspected(&w->request, f->usage.cpu_ms,
	    f->usage.grown_kib - MIN(before, f->usage.grown_kib));
	return fate;
}

/* Begin a request to prepare, with the statement or without. */
static void
put_prepare(struct buf *b, const struct plan *p, bool statement)
{
	buf_reset(b);
	buf_puts(b, "{\"prepare\":true");
	json_add_value(b, "cmd", p->header);
	if (statement) {
		json_add_value(b, "statement", p->statement);
		task_put_question(b, &p->task);
	}
}

/*
 * Have a prover that no candidate has touched elaborate the problem for the
 * judge.  NULL if anything goes wrong: the judge will then see for itself.
 */
static const struct json *
get_loan(const struct trial *t)
{
	struct worker *w = t->w;
	struct fork *f = &w->prover;
	const struct json *loan;

	if (f->alive && (f->used || f->indexed || !fork_quiet(f)))
		fork_end(f);
	if (!f->alive && fork_start(f, &w->start) != FINE)
		return NULL;
	put_prepare(&w->request, t->plan, true);
	json_add_flag(&w->request, "lend", true);
	if (elaborate(w, f, w->budget, &f->indexed, t->result) != FINE ||
	    (loan = json_get_as(f->reply.root, "loan", JSON_OBJECT)) == NULL) {
		fork_end(f);
		return NULL;
	}
	put_prepare(&f->problem, t->plan, false);
	f->env = json_number(json_get(f->reply.root, "env"), 0, INT_MAX, -1);
	return loan;
}

/* See that "f" is a live process with this problem ready, if it is valid. */
enum fate
talk_prepare(const struct trial *t, struct fork *f)
{
	struct worker *w = t->w;
	struct speaker speaker = speaker_of(w, f, false);
	struct outcome *r = t->result;
	struct buf *b = &w->request;
	bool borrow = f == &w->judge && t->may_borrow;
	const struct json *loan;
	enum fate fate;

	if (f->alive && !fork_quiet(f))
		fork_end(f);
	put_prepare(b, t->plan, f == &w->judge);
	if (strcmp(b->data, buf_str(&f->problem)) == 0)
		return FINE;

	/* An index that a problem built is for its own samples only. */
	if (f->indexed)
		fork_end(f);
	if (!f->alive && (fate = fork_start(f, &w->start)) != FINE)
		return fate;
	put_prepare(&f->problem, t->plan, f == &w->judge);
	w->new_problem = true;

	json_add_flag(b, "borrow", borrow);
	fate = elaborate(w, f, w->budget, &f->indexed, r);
	if (fate == FINE && borrow &&
	    json_true(json_get(f->reply.root, "borrow"))) {
		loan = get_loan(t);
		put_prepare(b, t->plan, true);
		if (loan != NULL)
			json_add_value(b, "loan", loan);
		fate = elaborate(w, f, w->budget, &f->indexed, r);
	}
	if (fate == FINE)
		fate = reply_prepared(f->reply.root, &speaker, r, &f->env);
	if (r->verdict != VERDICT_INVALID)
		buf_reset(&f->problem);
	return fate;
}

/*
 * The engine must have room for an index, and a candidate's code must not be
 * able to ask for one.
 */
static bool
may_teach(const struct trial *t)
{
	const struct worker *w = t->w;

	return !t->plan->runs_code && !w->lost_engine &&
	    w->prover.usage.grown_kib <=
	    (uint64_t)w->limits.engine_memory * KIB / 4;
}

/* The result is settled, or there is a certificate; for a report, always. */
enum fate
talk_prove(const struct trial *t, const struct json **certificate)
{
	const struct plan *p = t->plan;
	struct outcome *r = t->result;
	struct worker *w = t->w;
	struct fork *f = &w->prover;
	struct speaker speaker = speaker_of(w, f, p->secret);
	struct buf *b = &w->request;
	enum fate fate;
	bool indexed;

	buf_reset(b);
	buf_printf(b, "{\"env\":%lld", f->env);
	json_add_value(b, "cmd", p->code);
	json_add_value(b, "steps", p->steps);
	json_add_bool(b, "plain", t->plain);
	json_add_bool(b, "allErrors", w->limits.all_errors);
	json_add_flag(b, "report", t->report);
	json_add_value(b, "resume", p->resume);
	if (!w->in_canary)
		json_add_number(b, "heartbeats",
		    (long long)task_limit(&p->task, TASK_HEARTBEATS,
			(double)w->limits.heartbeats));
	fate = elaborate(w, f, w->share, &indexed, r);
	f->used |= !w->in_canary;
	r->cpu_ms = (int64_t)f->usage.cpu_ms;
	if (fate == FINE && may_teach(t))
		note_lesson(f);
	if (indexed && index_named(b))
		fork_end(f);
	else if (indexed)
		f->debt_ms = f->usage.cpu_ms;
	buf_reset(&f->code);
	if (f->debt_ms > 0)
		json_put_raw(&f->code, p->code);
	if (fate == FINE)
		fate = reply_proved(f->reply.root, &speaker,
		    w->limits.certificate * MIB, r, certificate);
	if (fate == FINE && t->report)
		fate = reply_reported(f->reply.root, &speaker, r, certificate);
	return fate;
}

/*
 * The judge has what the prover left of the job's budget.  Of a job that is
 * "refused" already, it only makes the report.
 */
enum fate
talk_judge(struct trial *t, const struct json *certificate, bool refused)
{
	struct outcome *r = t->result;
	struct worker *w = t->w;
	struct fork *f = &w->judge;
	struct speaker speaker = speaker_of(w, f, t->plan->secret);
	struct buf *b = &w->request;
	enum fate fate;

	buf_reset(b);
	buf_printf(b, "{\"env\":%lld", f->env);
	json_add_value(b, "certificate", certificate);
	json_add_bool(b, "deferred", t->deferred);
	json_add_bool(b, "metaScan", t->plan->meta_scan);
	json_add_flag(b, "refused", refused);
	if (t->plan->receipt) /* a report may take the other half */
		json_add_number(b, "receipt", (long long)speaker.max / 2);
	if (t->report)
		json_put_member(b, w->prover.reply.root, "written");
	fate = ask(w, f, w->share, (uint64_t)r->cpu_ms, r);
	f->used |= !w->in_canary;
	r->cpu_ms += (int64_t)f->usage.cpu_ms;
	if (fate != FINE)
		return fate;
	if (t->unsure || !json_true(json_get(f->reply.root, "unsure")))
		return reply_judged(f->reply.root, &speaker, r);
	t->unsure = true;
	buf_reset(&f->problem);
	return FINE;
}

/* The three requests: prepare a problem, prove it, judge the certificate. */

#include <sys/param.h>

#include <bsd/stdlib.h>
#include <string.h>

#include "base/io.h"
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

/* Finish the request and have it answered, "spent" of the budget being gone. */
static enum fate
ask(struct worker *w, struct fork *f, struct watch_request budget,
    uint64_t spent, struct outcome *r)
{
	size_t max = ENVELOPE + w->limits.messages * MIB;
	int64_t start = now_ms();
	char nonce[NONCE_SIZE];
	enum fate fate;

	make_nonce(nonce);
	buf_printf(&w->request, ",\"nonce\":\"%s\"}\n\n", nonce);
	if (f == &w->prover)
		max += w->limits.certificate * MIB;
	budget.cpu_ms = MIN(time_for(f, budget.cpu_ms),
	    spent < budget.cpu_ms ? budget.cpu_ms - spent : 1);
	budget.wall_ms = time_for(f, budget.wall_ms);
	fate = fork_ask(f, &w->request, &budget, max, w->limits.messages * MIB);
	*(f == &w->judge ? &r->judge_ms : &r->prove_ms) += now_ms() - start;
	return fate != FINE ? fate : reply_open(&f->reply, nonce);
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

/* See that "f" is a live process with this problem ready, if it is valid. */
enum fate
talk_prepare(
    struct worker *w, struct fork *f, const struct plan *p, struct outcome *r)
{
	struct speaker speaker = speaker_of(w, f, false);
	struct buf *b = &w->request;
	enum fate fate;

	if (f->alive && !fork_quiet(f))
		fork_end(f);

	buf_reset(b);
	buf_puts(b, "{\"prepare\":true");
	json_add_value(b, "cmd", p->header);
	if (f == &w->judge) {
		json_add_value(b, "statement", p->statement);
		task_put_question(b, &p->task);
	}
	if (strcmp(b->data, buf_str(&f->problem)) == 0)
		return FINE;

	/* An index that a problem built is for its own samples only. */
	if (f->indexed)
		fork_end(f);
	if (!f->alive && (fate = fork_start(f, &w->start)) != FINE)
		return fate;
	buf_reset(&f->problem);
	buf_add(&f->problem, b->data, b->len);
	w->new_problem = true;

	if ((fate = elaborate(w, f, w->budget, &f->indexed, r)) == FINE)
		fate = reply_prepared(f->reply.root, &speaker, r, &f->env);
	if (r->verdict != VERDICT_INVALID)
		buf_reset(&f->problem);
	return fate;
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
	if (indexed)
		fork_end(f);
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
talk_judge(const struct trial *t, const struct json *certificate, bool refused)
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
	return fate != FINE ? fate : reply_judged(f->reply.root, &speaker, r);
}

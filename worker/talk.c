/* The three requests: prepare a problem, prove it, judge the certificate. */

#include <sys/param.h>

#include <bsd/stdlib.h>
#include <string.h>

#include "io.h"
#include "proofgate.h"
#include "worker.h"

#define ENVELOPE (4 * KIB) /* a reply, less its messages and certificate */
#define USED_SHARE 4

static void
put(struct buf *b, const char *key, const struct json *v)
{
	json_put_key(b, key);
	json_put_raw(b, v);
}

static void
put_flag(struct buf *b, const char *key, bool flag)
{
	json_put_key(b, key);
	buf_puts(b, flag ? "true" : "false");
}

static void
make_nonce(char nonce[NONCE_SIZE])
{
	size_t i;

	arc4random_buf(nonce, NONCE_SIZE);
	for (i = 0; i < NONCE_SIZE - 1; i++)
		nonce[i] = "0123456789abcdef"[nonce[i] & 0xf];
	nonce[i] = '\0';
}

static struct voice
voice_of(const struct worker *w, const struct fork *f, bool withheld)
{
	return (struct voice){ .source = f == &w->judge ? "judge" : "lean",
		.max = w->limits.messages,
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
ask(struct worker *w, struct fork *f, uint64_t spent, struct result *r)
{
	struct watch_request budget = w->limits.budget;
	size_t max = ENVELOPE + w->limits.messages;
	int64_t start = now_ms();
	char nonce[NONCE_SIZE];
	enum fate fate;

	make_nonce(nonce);
	buf_printf(&w->request, ",\"nonce\":\"%s\"}\n\n", nonce);
	if (w->request.failed)
		return NO_MEMORY;
	if (f == &w->prover)
		max += w->limits.certificate;
	budget.cpu_ms = MIN(time_for(f, budget.cpu_ms),
	    spent < budget.cpu_ms ? budget.cpu_ms - spent : 1);
	budget.wall_ms = time_for(f, budget.wall_ms);
	fate = fork_ask(f, &w->request, &budget, max, w->limits.messages);
	*(f == &w->judge ? &r->judge_ms : &r->prove_ms) += now_ms() - start;
	return fate != FINE ? fate : reply_open(&f->reply, nonce);
}

/* The same for a request that runs tactics, which has the whole budget. */
static enum fate
elaborate(struct worker *w, struct fork *f, bool *indexed, struct result *r)
{
	uint64_t before = f->usage.grown_kib;
	enum fate fate = ask(w, f, 0, r);

	*indexed = index_suspected(&w->request, f->usage.cpu_ms,
	    f->usage.grown_kib - MIN(before, f->usage.grown_kib));
	return fate;
}

/* See that "f" is a live process with this problem ready, if it is valid. */
enum fate
talk_prepare(
    struct worker *w, struct fork *f, const struct plan *p, struct result *r)
{
	struct voice voice = voice_of(w, f, false);
	struct buf *b = &w->request;
	enum fate fate;

	if (f->alive && !fork_quiet(f))
		fork_end(f);

	buf_reset(b);
	buf_puts(b, "{\"prepare\":true");
	put(b, "cmd", p->header);
	if (f == &w->judge)
		put(b, "statement", p->statement);
	if (!b->failed && strcmp(b->data, buf_str(&f->problem)) == 0)
		return FINE;

	/* An index that a problem built is for its own samples only. */
	if (f->indexed)
		fork_end(f);
	if (!f->alive && (fate = fork_start(f, &w->limits)) != FINE)
		return fate;
	buf_reset(&f->problem);
	buf_add(&f->problem, b->data, b->len);
	w->new_problem = true;

	if ((fate = elaborate(w, f, &f->indexed, r)) == FINE)
		fate = reply_prepared(f->reply.root, &voice, r, &f->env);
	if (r->verdict != VERDICT_INVALID)
		buf_reset(&f->problem);
	return fate;
}

/* Either the result is settled or there is a certificate. */
enum fate
talk_prove(struct worker *w, const struct plan *p, bool plain, struct result *r,
    const struct json **certificate)
{
	struct fork *f = &w->prover;
	struct voice voice = voice_of(w, f, p->secret);
	struct buf *b = &w->request;
	enum fate fate;
	bool indexed;

	buf_reset(b);
	buf_printf(b, "{\"env\":%lld", f->env);
	put(b, "cmd", p->code);
	put(b, "steps", p->steps);
	put_flag(b, "plain", plain);
	put_flag(b, "allErrors", w->all_errors);
	fate = elaborate(w, f, &indexed, r);
	f->used |= !p->canary;
	r->cpu_ms = f->usage.cpu_ms;
	if (indexed)
		fork_end(f);
	if (fate != FINE)
		return fate;
	return reply_proved(
	    f->reply.root, &voice, w->limits.certificate, r, certificate);
}

/* The judge has what the prover left of the job's budget. */
enum fate
talk_judge(struct worker *w, const struct plan *p,
    const struct json *certificate, bool deferred, struct result *r)
{
	struct fork *f = &w->judge;
	struct voice voice = voice_of(w, f, p->secret);
	struct buf *b = &w->request;
	enum fate fate;

	buf_reset(b);
	buf_printf(b, "{\"env\":%lld", f->env);
	put(b, "certificate", certificate);
	put_flag(b, "deferred", deferred);
	put_flag(b, "metaScan", p->meta_scan);
	fate = ask(w, f, r->cpu_ms, r);
	f->used |= !p->canary;
	r->cpu_ms += f->usage.cpu_ms;
	return fate != FINE ? fate : reply_judged(f->reply.root, &voice, r);
}

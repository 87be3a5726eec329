/*
 * One job from start to finish: what is tried again, in which process, and how
 * a canary tells a verifier in trouble from a candidate that fails.
 */

#include <sys/param.h>

#include <string.h>

#include "worker.h"

#define WALL_MIN_MS 1000
#define NO_REPORT "there is no report: making one met a limit"
#define CANARY "theorem worker_canary"
#define CANARY_PROOF CANARY " : True := True.intro\\n"

static bool
settled(const struct trial *t)
{
	return t->result->verdict != VERDICT_INVALID;
}

/* A limit that a fresh fork met would only be met again; these might not be. */
static bool
worth_retrying(enum fate fate)
{
	return fate == DIED || fate == BAD_REPLY;
}

/*
 * In a reused fork, earlier jobs may have caused a limit to be met, or a kill:
 * they count toward ulimit -t.
 */
static bool
needs_fresh_fork(enum fate fate)
{
	return fate_is_limit(fate) || fate == KILLED;
}

static void
end_forks(struct worker *w)
{
	fork_end(&w->prover);
	fork_end(&w->judge);
}

/*
 * A failure here gives a null reward, so it is believed only from a process
 * that no candidate has touched.  The judge's "invalid" is always believed.
 */
static enum fate
prepare(struct trial *t, struct fork *f)
{
	enum fate fate;
	bool retried = false, suspect;

	t->at = f;
	t->about_problem = true;
	for (;;) {
		fate = talk_prepare(t, f);
		if (fate == FINE && (!settled(t) || f == &t->w->judge))
			return FINE;
		suspect = f->used;
		if (!suspect && (retried || !worth_retrying(fate)))
			return fate;
		retried = !suspect;
		fork_end(f);
		if (settled(t))
			outcome_clear(t->result);
	}
}

/* Have the candidate elaborated; a limit counts only in a fresh prover. */
static enum fate
prove(struct trial *t, const struct json **certificate)
{
	struct worker *w = t->w;
	enum fate fate;
	bool used;

	for (;;) {
		if ((fate = prepare(t, &w->prover)) != FINE || settled(t))
			return fate;
		if (w->new_problem && !w->in_canary)
			w->announce();
		w->new_problem = t->about_problem = false;
		used = w->prover.used;
		fate = talk_prove(t, certificate);
		if (!used || !needs_fresh_fork(fate))
			return fate;
		fork_end(&w->prover);
		outcome_clear(t->result);
	}
}

/*
 * Likewise for the judge, which may also have been lost while it waited.  If it
 * borrowed the problem, it must read it for itself before it may refuse.  It
 * can borrow none now: the prover's reply holds the certificate.
 */
static enum fate
judge(struct trial *t, const struct json *certificate, bool refused)
{
	struct worker *w = t->w;
	struct outcome *r = t->result;
	int64_t prover_ms = r->cpu_ms;
	size_t prover_said = r->messages.len;
	enum fate fate;
	bool used;

	t->may_borrow = t->unsure = false;
	for (;;) {
		if ((fate = prepare(t, &w->judge)) != FINE || settled(t))
			return fate;
		t->about_problem = false;
		t->judged = true;
		used = w->judge.used;
		fate = talk_judge(t, certificate, refused);
		if (used && needs_fresh_fork(fate))
			fork_end(&w->judge);
		else if (fate != FINE || settled(t))
			return fate;
		r->cpu_ms = prover_ms;
		buf_truncate(&r->messages, prover_said);
	}
}

/* Have the judge report on a proof that the prover has refused. */
static enum fate
report(struct trial *t, const struct json *certificate)
{
	struct outcome *r = t->result;
	const char *reason = strstr(r->reasons.data, "sorry") != NULL ?
	    "sorry" :
	    "compile_error";
	enum fate fate;

	r->verdict = VERDICT_INVALID;
	if ((fate = judge(t, certificate, true)) == FINE && !t->about_problem)
		outcome_decide(r, reason);
	return fate;
}

static enum fate
attempt(struct trial *t)
{
	const struct json *certificate = NULL;
	struct worker *w = t->w;
	enum fate fate;

	outcome_clear(t->result);
	t->deferred = false;
	/* Code could search the heap for what earlier jobs left there. */
	if (t->plan->runs_code && w->prover.used)
		fork_end(&w->prover);
	if (!index_allows(&w->prover, t->plan->code))
		fork_end(&w->prover);
	t->in_debt = w->prover.debt_ms > 0;
	t->may_borrow = !plan_has_key(t->plan);
	fate = prepare(t, &w->judge);
	if (fate != FINE || settled(t))
		return fate;
	fate = prove(t, &certificate);
	if (t->plan->runs_code && !t->about_problem)
		fork_end(&w->prover);
	if (fate == FINE && settled(t) && t->report && !t->about_problem)
		return report(t, certificate);
	if (fate != FINE || settled(t))
		return fate;
	t->deferred = json_true(json_get(w->prover.reply.root, "deferred"));
	return judge(t, certificate, t->plan->refusal != NULL);
}

/*
 * With the kernel's checks deferred, a tactic may have kept a term that it
 * would have backtracked from.
 */
static bool
needs_plain(const struct trial *t)
{
	struct verdict v;

	if (t->plain || !t->deferred || t->result->verdict != VERDICT_REJECT)
		return false;
	verdict_read(&v, t->w->judge.reply.root);
	return verdict_has_reason(&v, "kernel_recheck_failed");
}

static enum fate
decide(struct trial *t)
{
	enum fate fate;
	bool retried = false;

	t->plain = t->plan->runs_code;
	for (;;)
		if ((fate = attempt(t)) == FINE && needs_plain(t))
			t->plain = true;
		else if (fate == OVER_CPU && t->in_debt &&
		    t->at == &t->w->judge)
			end_forks(t->w); /* the debt ate the judge's time */
		else if (worth_retrying(fate) && !t->about_problem &&
		    !retried) {
			/* What broke the judge came from the prover. */
			retried = true;
			fork_end(t->at);
			fork_end(&t->w->prover);
		} else
			return fate;
}

/* A plan that offers a proof of True for "claim". */
static void
put_canary(struct buf *line, const struct json *imports, const char *claim)
{
	buf_puts(line, "{\"code\":\"" CANARY_PROOF "\",\"plan\":{");
	json_add_value(line, "imports", imports);
	json_add_value(line, "header", imports);
	buf_printf(line,
	    ",\"statement\":[{\"role\":\"target\","
	    "\"text\":\"" CANARY " : %s := sorry\\n\"}],"
	    "\"steps\":[{\"from\":0,\"to\":%zu}],\"meta_scan\":true}}",
	    claim, strlen(CANARY_PROOF) - 1);
}

static enum verdict_kind
run_canary(const struct trial *real, const char *claim, struct outcome *r)
{
	struct json_doc doc = { 0 };
	struct buf line = { 0 };
	struct plan plan;
	struct trial t = { .w = real->w, .plan = &plan, .result = r };
	enum fate fate;

	outcome_clear(r);
	put_canary(&line, real->plan->imports, claim);
	plan_read(&plan, json_parse(&doc, buf_str(&line), line.len, 0));
	if (plan.line != NULL && (fate = decide(&t)) != FINE)
		blame(&t, fate);
	json_free(&doc);
	buf_free(&line);
	return r->verdict;
}

/*
 * A host in trouble makes forks die or hang.  It does not make them use up CPU
 * time, memory or output, so for those one canary serves an engine's life.
 */
static bool
needs_canary(const struct worker *w, enum fate fate)
{
	if (fate_is_fault(fate))
		return false;
	return !w->canary_passed || !fate_is_limit(fate) || fate == OVER_WALL;
}

struct watch_request
job_budget(const struct limits *l)
{
	return (struct watch_request){ .threads = (uint32_t)l->threads,
		.cpu_ms = l->time * 1000,
		.wall_ms = l->wall * 1000,
		.memory_kib = l->memory * KIB };
}

/* If the verifier is not sound, that is the job's result instead. */
static void
check_canary(const struct trial *t)
{
	struct worker *w = t->w;
	struct watch_request budget = w->budget, share = w->share;
	struct outcome canary = { 0 }, *r = t->result;

	/* A client's own limits may be too low for any proof. */
	w->budget = job_budget(&w->most);
	w->budget.cpu_ms = w->budget.wall_ms = PATIENCE_MS;
	w->share = w->budget;
	w->in_canary = true;
	w->canary_passed = run_canary(t, "True", &canary) == VERDICT_ACCEPT &&
	    run_canary(t, "False", &canary) == VERDICT_REJECT;
	w->in_canary = false;
	w->budget = budget;
	w->share = share;
	if (!w->canary_passed) {
		end_forks(w);
		outcome_clear(r);
		outcome_decide(r, "infrastructure");
		if (strcmp(buf_str(&canary.reasons), buf_str(&r->reasons)) == 0)
			json_splice(&r->details, &canary.details);
		else
			outcome_fault(r, FAULT_CANARY);
		json_splice(&r->messages, &canary.messages);
		message_say(&r->messages, "limit", "the canary failed");
	}
	outcome_free(&canary);
}

/* Code that can see the answer can name an axiom after it. */
static void
withhold_axioms(struct outcome *r)
{
	if (strstr(buf_str(&r->reasons), "\"axiom:") != NULL)
		outcome_decide(r, "axiom:withheld");
	if (r->verdict != VERDICT_ACCEPT)
		buf_reset(&r->axioms);
}

/* What earlier jobs left must not eat far into the next one's memory. */
static void
retire_if_worn(struct fork *f, const struct limits *l)
{
	uint64_t growth_kib = MIN(l->growth * KIB, l->memory * KIB / 8);

	if (f->requests >= l->requests || f->usage.grown_kib > growth_kib)
		fork_end(f);
}

/* A job may lower its limits. */
static struct watch_request
share_of(struct watch_request budget, const struct task_options *task)
{
	double seconds =
	    task_limit(task, TASK_TIME, (double)budget.cpu_ms / 1000);

	if (seconds * 1000 < (double)budget.cpu_ms) {
		budget.cpu_ms = (uint64_t)(seconds * 1000 + 0.5);
		budget.wall_ms =
		    MIN(budget.wall_ms, MAX(3 * budget.cpu_ms, WALL_MIN_MS));
	}
	budget.memory_kib = (uint64_t)task_limit(task, TASK_MEMORY,
				(double)budget.memory_kib / KIB) *
	    KIB;
	return budget;
}

/* Of work that a job is spared, it is charged only the CPU time. */
static void
set_share(struct worker *w, struct watch_request share)
{
	if (share.memory_kib < w->share.memory_kib ||
	    share.wall_ms < w->share.wall_ms ||
	    share.threads < w->share.threads)
		end_forks(w);
	w->share = share;
}

/*
 * A report costs more than a verdict, and must not change it.  So a job that
 * meets a limit with one is decided again without.
 */
static enum fate
decide_with_report(struct trial *t)
{
	enum fate fate = decide(t);

	if (!t->report || fate == FINE || fate_is_fault(fate) ||
	    t->about_problem || t->plan->refusal != NULL)
		return fate;
	end_forks(t->w);
	t->report = false;
	if ((fate = decide(t)) == FINE)
		message_put(&t->result->messages,
		    &(struct message){ "limit", "warning", .text = NO_REPORT,
			.len = strlen(NO_REPORT) });
	return fate;
}

void
job_run(struct worker *w, const struct plan *plan, struct outcome *result)
{
	struct trial t = { .w = w, .plan = plan, .result = result };
	enum fate fate;

	/* Code that can see the answer can name a declaration after it. */
	t.report =
	    task_reports(&plan->task) && !(plan->secret && plan->runs_code);
	set_share(w, share_of(w->budget, &plan->task));
	fate = decide_with_report(&t);
	if (plan->runs_code && t.judged)
		fork_end(&w->judge);
	if (fate != FINE) {
		fork_end(t.at);
		blame(&t, fate);
		if (needs_canary(w, fate))
			check_canary(&t);
	}
	if (plan->secret && plan->runs_code)
		withhold_axioms(result);
	if (task_goal(&plan->task) == GOAL_STATEMENT &&
	    result->verdict != VERDICT_ERROR)
		outcome_decide(result, "sorry");
	if (result->verdict != VERDICT_ERROR)
		json_add_value(&result->details, "holes", plan->holes);
	w->lost_engine |= fate == NO_ENGINE;
	fork_teach(&w->prover);
	fork_teach(&w->judge);
	retire_if_worn(&w->prover, &w->limits);
	retire_if_worn(&w->judge, &w->limits);
}

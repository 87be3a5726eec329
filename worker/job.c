/*
 * One job from start to finish, and who is to blame when it goes wrong: the
 * candidate (undecided), the problem (reference_invalid) or the verifier
 * (infrastructure).
 */

#include <sys/wait.h>

#include <inttypes.h>
#include <string.h>

#include "proofgate.h"
#include "worker.h"

struct job {
	struct worker *w;
	const struct plan *plan;
	struct result *result;
	bool plain;	    /* the prover runs its own kernel checks */
	bool deferred;	    /* it left them to the judge */
	bool judged;	    /* a certificate has reached the judge */
	struct fork *at;    /* who was asked last */
	bool about_problem; /* ... and about nothing of the candidate's */
};

static const char *const reason_for[] = {
	[OVER_CPU] = "timeout",
	[OVER_WALL] = "timeout",
	[OVER_MEMORY] = "memory",
	[OVER_THREADS] = "memory",
	[OVER_OUTPUT] = "output_too_large",
	[DIED] = "crash",
	[BAD_REPLY] = "protocol",
};

static const char *const fault_for[] = {
	[KILLED] = "killed",
	[NEGLECTED] = "stopped",
	[NO_MEMORY] = "memory",
	[NO_FORK] = "fork",
	[NO_ENGINE] = "engine",
};

static bool
settled(const struct job *j)
{
	return j->result->verdict != VERDICT_INVALID;
}

static bool
is_limit(enum fate fate)
{
	return fate >= OVER_CPU && fate <= OVER_OUTPUT;
}

static bool
is_fault(enum fate fate)
{
	return fate >= KILLED;
}

/* A limit that a fresh fork met would only be met again; these might not be. */
static bool
worth_retrying(enum fate fate)
{
	return fate == DIED || fate == BAD_REPLY;
}

/* Earlier jobs may be why; they count toward ulimit -t, too, which kills. */
static bool
needs_fresh_fork(enum fate fate)
{
	return is_limit(fate) || fate == KILLED;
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
prepare(struct job *j, struct fork *f)
{
	enum fate fate;
	bool retried = false, suspect;

	j->at = f;
	j->about_problem = true;
	for (;;) {
		fate = talk_prepare(j->w, f, j->plan, j->result);
		if (fate == FINE && (!settled(j) || f == &j->w->judge))
			return FINE;
		suspect = f->used;
		if (!suspect && (retried || !worth_retrying(fate)))
			return fate;
		retried = !suspect;
		fork_end(f);
		if (settled(j))
			result_clear(j->result);
	}
}

/* Have the candidate elaborated; a limit counts only in a fresh prover. */
static enum fate
prove(struct job *j, const struct json **certificate)
{
	struct worker *w = j->w;
	enum fate fate;
	bool used;

	for (;;) {
		if ((fate = prepare(j, &w->prover)) != FINE || settled(j))
			return fate;
		if (w->new_problem && !j->plan->canary)
			w->announce();
		w->new_problem = j->about_problem = false;
		used = w->prover.used;
		fate = talk_prove(w, j->plan, j->plain, j->result, certificate);
		if (!used || !needs_fresh_fork(fate))
			return fate;
		fork_end(&w->prover);
		result_clear(j->result);
	}
}

/* Likewise for the judge, which may also have been lost while it waited. */
static enum fate
judge(struct job *j, const struct json *certificate)
{
	struct worker *w = j->w;
	struct result *r = j->result;
	uint64_t prover_ms = r->cpu_ms;
	size_t prover_said = r->messages.len;
	enum fate fate;
	bool used;

	for (;;) {
		if ((fate = prepare(j, &w->judge)) != FINE || settled(j))
			return fate;
		j->about_problem = false;
		j->judged = true;
		used = w->judge.used;
		fate = talk_judge(w, j->plan, certificate, j->deferred, r);
		if (!used || !needs_fresh_fork(fate))
			return fate;
		fork_end(&w->judge);
		r->cpu_ms = prover_ms;
		buf_truncate(&r->messages, prover_said);
	}
}

static enum fate
attempt(struct job *j)
{
	const struct json *certificate = NULL;
	struct worker *w = j->w;
	enum fate fate;

	result_clear(j->result);
	j->deferred = false;
	/* Code could search the heap for what earlier jobs left there. */
	if (j->plan->runs_code && w->prover.used)
		fork_end(&w->prover);
	fate = prepare(j, &w->judge);
	if (fate != FINE || settled(j))
		return fate;
	fate = prove(j, &certificate);
	if (j->plan->runs_code && !j->about_problem)
		fork_end(&w->prover);
	if (fate != FINE || settled(j))
		return fate;
	j->deferred = json_true(json_get(w->prover.reply.root, "deferred"));
	return judge(j, certificate);
}

/* A tactic may have relied on a refusal that the prover's kernel never made. */
static bool
needs_plain(const struct job *j)
{
	const struct json *reason, *reply = j->w->judge.reply.root;

	if (j->plain || !j->deferred || j->result->verdict != VERDICT_REJECT)
		return false;
	JSON_FOREACH(reason, json_get(reply, "reasons"))
		if (json_streq(reason, "kernel_recheck_failed"))
			return true;
	return false;
}

static enum fate
decide(struct job *j)
{
	enum fate fate;
	bool retried = false;

	j->plain = j->plan->runs_code;
	for (;;)
		if ((fate = attempt(j)) == FINE && needs_plain(j))
			j->plain = true;
		else if (worth_retrying(fate) && !j->about_problem &&
		    !retried) {
			/* What broke the judge came from the prover. */
			retried = true;
			fork_end(j->at);
			fork_end(&j->w->prover);
		} else
			return fate;
}

static void
describe(struct buf *b, const struct job *j, enum fate fate)
{
	const struct watch_request *cap = &j->w->limits.budget;
	const struct fork *f = j->at;

	buf_printf(b, "the %s ", f->role);
	if (fate == OVER_CPU)
		buf_printf(b, "reached the limit of %g s of CPU time",
		    (double)cap->cpu_ms / 1000);
	else if (fate == OVER_WALL)
		buf_printf(b, "reached the limit of %g s of " WALL_CLOCK,
		    (double)cap->wall_ms / 1000);
	else if (fate == OVER_MEMORY)
		buf_printf(b, "reached the limit of %" PRIu64 " MiB of memory",
		    cap->memory_kib / KIB);
	else if (fate == OVER_THREADS)
		buf_printf(b, "reached the limit of %u threads", cap->threads);
	else if (fate == OVER_OUTPUT)
		buf_printf(b,
		    "wrote more than %zu MiB of messages or "
		    "%zu MiB of certificate",
		    j->w->limits.messages / MIB,
		    j->w->limits.certificate / MIB);
	else if (fate == BAD_REPLY)
		buf_puts(b, "sent something other than one well-formed reply");
	else if (fate == NEGLECTED)
		buf_puts(b, "ran out of time while its worker was stopped");
	else if (fate == NO_MEMORY)
		buf_puts(b, "had a worker that ran out of memory");
	else if (fate == KILLED)
		buf_printf(b,
		    "was killed from outside by signal %d; "
		    "if the host is short of memory, lower -j or -m",
		    WTERMSIG(f->exit));
	else if (fate == NO_ENGINE)
		buf_puts(b, "lost its engine or its supervisor");
	else if (fate == NO_FORK && f->error > 0)
		buf_printf(b, "could not be started: %s", strerror(f->error));
	else if (f->exit == -1)
		buf_puts(b, "could not be started within its limits");
	else if (WIFSIGNALED(f->exit))
		buf_printf(b, "was killed by signal %d", WTERMSIG(f->exit));
	else if (j->plan->secret && !j->about_problem)
		buf_puts(b, "exited");
	else
		buf_printf(b, "exited with status %d", WEXITSTATUS(f->exit));
}

/* Make a mishap the result, with the last words of the process that had it. */
static void
blame(const struct job *j, enum fate fate)
{
	struct result *r = j->result;
	struct fork *f = j->at;
	struct buf text = { 0 };
	bool discreet;

	result_clear(r);
	describe(&text, j, fate);
	if (is_fault(fate)) {
		result_settle(r, "infrastructure");
		r->fault = fault_for[fate];
	} else if (j->about_problem) {
		result_settle(r, "reference_invalid");
		r->lasting = is_limit(fate);
		buf_puts(&text, " while it read the problem");
	} else
		result_settle(r, reason_for[fate]);
	if (fate == BAD_REPLY)
		json_string(json_get(f->reply.root, "message"), &f->tail);
	discreet = j->plan->secret || (j->plan->has_hole && f == &j->w->judge);
	if (f->tail.len > 0 && fate != OVER_OUTPUT && !discreet) {
		buf_puts(&text, ":\n");
		buf_add(&text, f->tail.data,
		    f->tail.len < TAIL_MAX ? f->tail.len : TAIL_MAX);
	}
	result_say(r, "limit", buf_str(&text), text.len);
	buf_free(&text);
}

/* Offer a proof of True for "claim".  Is the verdict the one expected? */
static bool
run_canary(const struct job *real, const char *claim, enum verdict expected,
    struct result *r)
{
	struct json_doc doc = { 0 };
	struct buf line = { 0 };
	struct plan plan;
	struct job j = { .w = real->w, .plan = &plan, .result = r };
	enum fate fate;

	result_clear(r);
	if (plan_canary(&plan, &doc, &line, real->plan->imports, claim) == 0 &&
	    (fate = decide(&j)) != FINE)
		blame(&j, fate);
	json_free(&doc);
	buf_free(&line);
	return r->verdict == expected;
}

/*
 * A host in trouble makes forks die or hang.  It does not make them use up CPU
 * time, memory or output, so for those one canary serves an engine's life.
 */
static bool
needs_canary(const struct worker *w, enum fate fate)
{
	if (is_fault(fate))
		return false;
	return !w->canary_passed || !is_limit(fate) || fate == OVER_WALL;
}

/* If the verifier is not sound, that is the job's result instead. */
static void
check_canary(const struct job *j)
{
	static const char failed[] = "the canary failed";
	struct worker *w = j->w;
	struct watch_request budget = w->limits.budget;
	struct result canary = { 0 }, *r = j->result;

	w->limits.budget.cpu_ms = w->limits.budget.wall_ms = PATIENCE_MS;
	w->canary_passed = run_canary(j, "True", VERDICT_ACCEPT, &canary) &&
	    run_canary(j, "False", VERDICT_REJECT, &canary);
	w->limits.budget = budget;
	if (!w->canary_passed) {
		end_forks(w);
		result_clear(r);
		result_settle(r, "infrastructure");
		r->fault = canary.fault != NULL ? canary.fault : "canary";
		buf_puts(&r->messages, buf_str(&canary.messages));
		result_say(r, "limit", failed, sizeof(failed) - 1);
	}
	result_free(&canary);
}

/* Code that can see the answer can name an axiom after it. */
static void
withhold_axioms(struct result *r)
{
	if (strstr(buf_str(&r->reasons), "\"axiom:") != NULL)
		result_settle(r, "axiom:withheld");
	if (r->verdict != VERDICT_ACCEPT)
		buf_reset(&r->axioms);
}

static void
retire_if_worn(struct fork *f, const struct limits *limits)
{
	if (f->requests >= limits->requests ||
	    f->usage.grown_kib > limits->growth_kib)
		fork_end(f);
}

void
job_run(struct worker *w, const struct plan *plan, struct result *result)
{
	struct job j = { .w = w, .plan = plan, .result = result };
	enum fate fate = decide(&j);

	if (plan->runs_code && j.judged)
		fork_end(&w->judge);
	if (fate != FINE) {
		fork_end(j.at);
		blame(&j, fate);
		if (needs_canary(w, fate))
			check_canary(&j);
	}
	if (plan->secret && plan->runs_code)
		withhold_axioms(result);
	retire_if_worn(&w->prover, &w->limits);
	retire_if_worn(&w->judge, &w->limits);
}

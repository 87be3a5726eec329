/* Take a job through the gate: read its problem, review its code, and plan. */

#include <string.h>

#include "base/list.h"
#include "plan.h"

/* Kept between jobs, to reuse the last problem and the review's memory. */
static struct problem problem;
static struct review review;

int
gate_join(
    const struct gate_input *job, const char *text, size_t len, struct buf *out)
{
	problem_read(&problem, job->statement, job->statement_len, &job->task);
	if (problem.fault.text != NULL ||
	    (problem.goal == GOAL_DISPROVE &&
		problem.source.commands[problem.last_target].name == NONE))
		return -1;
	join(&problem, text, len, out);
	return 0;
}

int
gate_state(const struct gate_input *job, struct buf *out)
{
	problem_read(&problem, job->statement, job->statement_len, &job->task);
	if (problem.fault.text != NULL)
		return -1;
	join_nothing(&problem, out);
	return 0;
}

/* With no problem to hash, samples are grouped by their last signature. */
static void
hash_self_stated(const struct lean *s, char hex[HASH_SIZE])
{
	struct buf tokens = { 0 };
	const struct command *c;
	struct hash hash;
	uint32_t body, i;

	for (i = s->ncommands; i-- > 0 && tokens.len == 0;)
		if (word_is((c = s->commands + i)->word, IS_DECLARATION) &&
		    (body = command_body(s, c)) != NONE)
			hash_tokens(&tokens, s, c->head, body);
	hash_init(&hash);
	hash_field(&hash, buf_str(&tokens), tokens.len);
	hash_end(&hash, hex);
	buf_free(&tokens);
}

static bool
passes(struct review *r, const struct policy *policy)
{
	r->policy = policy;
	r->count = 0;
	r->never_accepted = false;
	check_shape(r);
	check_bans(r);
	return r->count == 0;
}

/* Write the findings, and name the strictest shipped policy that would pass. */
static void
put_refusal(const struct review *r, struct gate_result *out)
{
	const struct policy *policy = r->policy, *laxer = NULL;
	struct review trial = *r;

	if (!r->never_accepted && passes(&trial, policy->relaxed))
		laxer = policy->relaxed;
	else if (!r->never_accepted && !trial.never_accepted &&
	    passes(&trial, policy->open))
		laxer = policy->open;
	out->verdict = VERDICT_REJECT;
	out->relaxed_would_allow = laxer == policy->relaxed;
	put_findings(&out->members, r, laxer != NULL ? laxer->name : NULL);
}

/* Read a job's problem, and give the result its hash and any fault. */
static void
read_problem(const struct gate_input *job, struct gate_result *out)
{
	struct problem *p = &problem;
	const struct fault *fault;

	problem_read(p, job->statement, job->statement_len, &job->task);
	out->misnamed = p->misnamed;
	problem_answer(p, job->answer, job->answer_len, job->continued);
	memcpy(out->problem, p->hash, HASH_SIZE);
	fault = p->fault.text != NULL ? &p->fault : &p->answer_fault;
	if (fault->text != NULL)
		gate_refuse(
		    out, fault->reason, fault->text, p->source.text, fault->at);
}

/* Is a "sorry", in any spelling, all that the review objects to? */
static bool
only_sorries(const struct review *r)
{
	const struct finding *f;
	const char *name;

	for (f = r->findings; f < r->findings + r->count; f++) {
		name = has_prefix(f->reason, "banned:") ?
		    f->reason + strlen("banned:") :
		    "";
		if (!word_is(word_find(name, strlen(name)), IS_SORRY))
			return false;
	}
	return true;
}

/*
 * Write a plan or a refusal.  If a report is wanted, a sketch gets a plan that
 * holds its refusal.  Under goal=statement the code is the problem's own, and
 * is reviewed only to learn whether it runs code.
 */
static void
conclude(struct review *r, const struct policy *policy,
    const struct task_options *task, struct gate_result *out)
{
	static struct buf refusal;

	buf_reset(&refusal);
	if (!passes(r, policy) && task_goal(task) != GOAL_STATEMENT) {
		put_refusal(r, out);
		if (!task_reports(task) || !only_sorries(r))
			return;
		buf_add(&refusal, out->members.data, out->members.len);
		buf_reset(&out->members);
		out->verdict = VERDICT_INVALID;
	}
	out->supplied = put_plan(&out->members, r, task, &refusal);
}

static void
review_candidate(const struct policy *policy, const struct gate_input *job,
    struct gate_result *out)
{
	struct review *r = &review;

	r->problem = job->self_stated ? NULL : &problem;
	lean_lex(&r->code, job->code, job->code != NULL ? job->code_len : 0,
	    r->problem != NULL && problem.has_notation);
	lean_split(&r->code);
	if (job->self_stated)
		hash_self_stated(&r->code, out->problem);
	if (job->code == NULL)
		return;
	if (r->code.too_large) {
		gate_refuse(out, "too_large",
		    "the code has too many tokens, commands or nested scopes; "
		    "see proofgate-policy(5) for the limits",
		    "", 0);
		return;
	}
	match(r);
	conclude(r, policy, &job->task, out);
}

void
gate(const struct policy *policy, const struct gate_input *job,
    struct gate_result *out)
{
	buf_reset(&out->members);
	out->verdict = VERDICT_INVALID;
	out->relaxed_would_allow = out->supplied = false;
	out->misnamed = TASK_KEYS;
	if (!job->self_stated)
		read_problem(job, out);
	if (out->verdict == VERDICT_INVALID)
		review_candidate(policy, job, out);
}

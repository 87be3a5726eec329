/*
 * Who is to blame when a job goes wrong: the candidate (undecided), the problem
 * (reference_invalid) or the verifier (infrastructure).
 */

#include <sys/wait.h>

#include <inttypes.h>
#include <string.h>

#include "worker.h"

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
	[OVER_WALL] = FAULT_CLOCK,
	[KILLED] = FAULT_KILLED,
	[NEGLECTED] = FAULT_STOPPED,
	[NO_FORK] = FAULT_FORK,
	[NO_ENGINE] = FAULT_ENGINE,
};

bool
fate_is_limit(enum fate fate)
{
	return fate >= OVER_CPU && fate <= OVER_OUTPUT;
}

bool
fate_is_fault(enum fate fate)
{
	return fate >= KILLED;
}

static void
describe(struct buf *b, const struct trial *t, enum fate fate)
{
	const struct watch_request *cap =
	    t->about_problem ? &t->w->budget : &t->w->share;
	const struct fork *f = t->at;

	buf_printf(b, "the %s ", f->role);
	if (fate == OVER_CPU)
		buf_printf(b, "reached the limit of %g s of CPU time",
		    (double)cap->cpu_ms / 1000);
	else if (fate == OVER_WALL)
		buf_printf(b, "reached the limit of %g s of wall-clock time",
		    (double)cap->wall_ms / 1000);
	else if (fate == OVER_MEMORY)
		buf_printf(b, "reached the limit of %" PRIu64 " MiB of memory",
		    cap->memory_kib / KIB);
	else if (fate == OVER_THREADS)
		buf_printf(b, "reached the limit of %u threads", cap->threads);
	else if (fate == OVER_OUTPUT)
		buf_printf(b,
		    "wrote more than %lld MiB of messages or "
		    "%lld MiB of certificate",
		    t->w->limits.messages, t->w->limits.certificate);
	else if (fate == BAD_REPLY)
		buf_puts(b, "sent something other than one well-formed reply");
	else if (fate == NEGLECTED)
		buf_puts(b, "ran out of time while its worker was stopped");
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
	else if (t->plan->secret && !t->about_problem)
		buf_puts(b, "exited");
	else
		buf_printf(b, "exited with status %d", WEXITSTATUS(f->exit));
}

/* Make a mishap the result, with the last words of the process that had it. */
void
blame(const struct trial *t, enum fate fate)
{
	struct outcome *r = t->result;
	struct fork *f = t->at;
	struct buf text = { 0 };
	bool discreet;

	outcome_clear(r);
	describe(&text, t, fate);
	outcome_fault(r, fault_for[fate]);
	if (fate_is_fault(fate))
		outcome_decide(r, "infrastructure");
	else if (t->about_problem) {
		outcome_decide(r, "reference_invalid");
		r->lasting = fate_is_limit(fate);
		buf_puts(&text, " while it read the problem");
	} else
		outcome_decide(r, reason_for[fate]);
	if (fate == BAD_REPLY)
		json_string(json_get(f->reply.root, "message"), &f->tail);
	discreet =
	    t->plan->secret || (plan_has_key(t->plan) && f == &t->w->judge);
	if (f->tail.len > 0 && fate != OVER_OUTPUT && !discreet) {
		buf_puts(&text, ":\n");
		buf_add(&text, f->tail.data,
		    f->tail.len < TAIL_MAX ? f->tail.len : TAIL_MAX);
	}
	message_put(&r->messages,
	    &(struct message){
		"limit", .text = buf_str(&text), .len = text.len });
	buf_free(&text);
}

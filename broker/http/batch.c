/* Batches: through their lexgates, and by turns into broker. */

#include <stdlib.h>
#include <string.h>

#include "proc/loop.h"
#include "verifier.h"

#define UNTAKEN_MAX (16 * MIB) /* of verdicts, before a batch must wait */

/* How lexgate begins to say that its input, and not its set-up, is at fault. */
#define UNREADABLE "lexgate: stdin: "

static TAILQ_HEAD(batches, batch) batches = TAILQ_HEAD_INITIALIZER(batches);
static size_t gates;
static int64_t started;

/* It takes over "input". */
struct batch *
batch_start(struct buf *input, enum program program, int show)
{
	struct batch *b = need(calloc(1, sizeof(*b)));

	b->account.serial = ++started;
	b->program = program;
	b->show = show;
	b->gate.input.buf = *input;
	b->gate.last_input = true;
	*input = (struct buf){ 0 };
	STAILQ_INIT(&b->jobs);
	TAILQ_INSERT_TAIL(&batches, b, link);
	return b;
}

/* The next job in order, if it has its verdict. */
const struct job *
batch_peek(const struct batch *b)
{
	const struct job *job = STAILQ_FIRST(&b->jobs);

	return job != NULL && job->number == 0 ? job : NULL;
}

/* Be done with the next job. */
void
batch_drop(struct batch *b)
{
	struct job *job = STAILQ_FIRST(&b->jobs);

	STAILQ_REMOVE_HEAD(&b->jobs, link);
	broker_cancel(job);
	b->account.bytes -= job->verdict.cap;
	buf_free(&job->verdict);
	free(job);
}

bool
batch_is_done(const struct batch *b)
{
	return b->state == BATCH_GATED && STAILQ_EMPTY(&b->jobs);
}

bool
batch_has_failed(const struct batch *b)
{
	return b->state == BATCH_UNREADABLE || b->state == BATCH_BROKEN;
}

size_t
batch_size(const struct batch *b)
{
	return b->gate.input.buf.cap + b->gate.output.in.cap + b->account.bytes;
}

/* The batch's owner is to look at it again before anything is waited for. */
static void
end_gate(struct batch *b, struct buf *said)
{
	gates -= b->gate.pid != 0;
	b->status = child_end(&b->gate, said);
	loop_wake(0);
}

static void
fail(struct batch *b, enum batch_state state, const char *why)
{
	if (b->state < BATCH_GATED)
		end_gate(b, NULL);
	while (!STAILQ_EMPTY(&b->jobs))
		batch_drop(b);
	b->state = state;
	buf_reset(&b->why);
	buf_add(&b->why, why, strcspn(why, "\n"));
}

/* Whatever is still running is cancelled. */
void
batch_free(struct batch *b)
{
	if (b == NULL)
		return;
	fail(b, BATCH_BROKEN, "");
	TAILQ_REMOVE(&batches, b, link);
	buf_free(&b->why);
	free(b);
}

/* Only lexgate's status tells whether it gated all of its input. */
static void
finish_gating(struct batch *b)
{
	struct buf said = { 0 };
	const char *text;

	end_gate(b, &said);
	text = buf_str(&said);
	b->state = BATCH_GATED;
	if (b->status == EXIT_USAGE && has_prefix(text, UNREADABLE))
		fail(b, BATCH_UNREADABLE, text + strlen(UNREADABLE));
	else if (b->status > EXIT_JOB_ERROR)
		fail(b, BATCH_BROKEN, *text != '\0' ? text : "lexgate died");
	buf_free(&said);
}

static void
start_gate(struct batch *b)
{
	if (child_start(&b->gate, b->program) == -1) {
		fail(b, BATCH_BROKEN, "lexgate could not be started");
		return;
	}
	b->state = BATCH_GATING;
	gates++;
}

/* When memory is short, a batch has one job at a time. */
static bool
may_grow(const struct batch *b, bool short_of_memory)
{
	if (short_of_memory)
		return STAILQ_EMPTY(&b->jobs);
	return b->account.running < broker_share() &&
	    b->account.bytes < UNTAKEN_MAX;
}

/* Send broker the batch's next plan, if there is one to send. */
static bool
feed(struct batch *b, bool short_of_memory)
{
	const char *plan;
	struct job *job;
	enum line got;
	size_t len;

	if (b->state == BATCH_WAITING && gates < GATES_MAX)
		start_gate(b);
	if (b->state != BATCH_GATING || !may_grow(b, short_of_memory) ||
	    (got = child_line(&b->gate, &plan, &len)) == LINE_AGAIN)
		return false;
	if (got != LINE_READY) {
		finish_gating(b);
		return true;
	}
	job = need(calloc(1, sizeof(*job)));
	job->account = &b->account;
	STAILQ_INSERT_TAIL(&b->jobs, job, link);
	broker_send(job, plan, len, b->show);
	return true;
}

/*
 * Feed all batches, or "only" one.  Each that gets a turn goes to the back, and
 * so comes round again after the others.
 */
void
batches_feed(const struct batch *only, bool short_of_memory)
{
	struct batch *b, *next;
	bool fed;

	do {
		fed = false;
		for (b = TAILQ_FIRST(&batches); b != NULL && broker_has_room();
		     b = next) {
			next = TAILQ_NEXT(b, link);
			if ((only != NULL && b != only) ||
			    !feed(b, short_of_memory))
				continue;
			TAILQ_REMOVE(&batches, b, link);
			TAILQ_INSERT_TAIL(&batches, b, link);
			fed = true;
		}
	} while (fed);
}

void
batches_watch(void)
{
	struct batch *b;

	TAILQ_FOREACH(b, &batches, link)
		child_watch(&b->gate);
}

/* broker has failed, and with it every batch that still needs it. */
void
batches_break(const char *why)
{
	struct batch *b;

	TAILQ_FOREACH(b, &batches, link)
		if (b->state < BATCH_GATED || b->account.running > 0)
			fail(b, BATCH_BROKEN, why);
}

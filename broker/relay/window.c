/* The jobs between the input and the output, and getting them stored. */

#include <inttypes.h>
#include <stdlib.h>

#include "submit.h"

#define WINDOW_BYTES (256 * MIB)
#define LOSSES_MAX 8

static int
compare(const struct submission *a, const struct submission *b)
{
	return (a->number > b->number) - (a->number < b->number);
}

RB_GENERATE_PRIVATE(by_number, submission, node, compare)

/* Enough to keep every worker busy, and little enough to share the queue. */
bool
window_has_room(const struct run *r)
{
	return r->unsettled < 64 + 4 * r->workers && r->bytes < WINDOW_BYTES &&
	    outbox_pending(&r->output) < MIB;
}

struct submission *
window_find(struct run *r, int64_t number)
{
	return RB_FIND(
	    by_number, &r->open, &(struct submission){ .number = number });
}

/* A large plan stays here, and the machine that takes the job asks for it. */
static void
send_job(struct run *r, struct submission *j)
{
	j->sequence = 0;
	j->due = r->now + QUIET;
	buf_printf(bus_compose(&r->bus),
	    "{\"run\":%" PRId64 ",\"job\":%" PRId64 ",\"size\":%zu}",
	    r->bus.address, j->number, j->text.len);
	if (j->text.len <= r->bus.piece && j->holder == 0 && j->deaths == 0)
		bus_enclose(&r->bus, j->text.data, j->text.len);
	feed_store_job(&r->jobs, j->number);
}

/*
 * "line" is NULL for one that is too long.  One that is no plan is sent too, as
 * a refusal, for a broker to record.
 */
void
window_add(struct run *r, int64_t number, const char *line, size_t len)
{
	const struct options *o = r->bus.options;
	struct submission *j = need(calloc(1, sizeof(*j)));
	struct plan plan;

	plan_admit(&j->text, line, len, (uint64_t)number,
	    (o->code ? SHOW_CODE : 0) | (o->file ? SHOW_FILE : 0));
	plan_read(&plan,
	    json_parse(&r->doc, j->text.data, j->text.len, JSON_WRAPPED));
	j->judgeable = plan.work != NULL;
	j->number = number;
	TAILQ_INSERT_TAIL(&r->window, j, link);
	RB_INSERT(by_number, &r->open, j);
	r->unsettled++;
	r->bytes += j->text.len;
	send_job(r, j);
}

void
window_stored(struct run *r, const struct letter *l)
{
	struct submission *j = window_find(r, l->number);
	int64_t sequence = letter_number(l, "seq");

	if (j == NULL || j->sequence != 0)
		return;
	if (sequence < 1) {
		feed_refusal(l, r->trouble);
		j->due = r->now + TICK;
		return;
	}
	r->stuck_since = 0;
	j->sequence = sequence;
	j->stored = r->now;
	j->due = 0;
}

/* The queue is done with it, and no machine is at work on it. */
static bool
has_vanished(const struct run *r, const struct submission *j)
{
	return feed_ready(&r->jobs, r->now) && r->jobs.seen > j->stored &&
	    (r->jobs.empty || j->sequence <= r->jobs.floor) &&
	    r->now - j->held > QUIET;
}

/* Before a job is taken for lost, its verdict gets time to be redelivered. */
static void
watch_stored(struct run *r, struct submission *j)
{
	if (!has_vanished(r, j) || !feed_ready(&r->verdicts, r->now))
		j->due = 0;
	else if (j->due == 0)
		j->due = r->now + QUIET + BEAT;
	else if (r->now < j->due || r->verdicts.backlog)
		return;
	else if (++j->losses <= LOSSES_MAX)
		send_job(r, j);
	else
		stop_once(EXIT_MACHINE,
		    "%s: the queue keeps losing jobs; see the server's log",
		    r->bus.options->server);
}

/* To be called each tick. */
void
window_tend(struct run *r, bool reconnected)
{
	struct submission *j;
	bool unstored = false;

	TAILQ_FOREACH(j, &r->window, link) {
		if (j->settled)
			continue;
		unstored |= j->sequence == 0;
		if (j->sequence != 0)
			watch_stored(r, j);
		else if (reconnected || r->now >= j->due) {
			if (r->stuck_since == 0)
				r->stuck_since = r->now;
			send_job(r, j);
		}
	}
	if (!unstored)
		r->stuck_since = 0;
}

static void
emit(struct run *r, struct submission *j)
{
	buf_add(&r->output.buf, j->text.data, j->text.len);
	buf_putc(&r->output.buf, '\n');
	TAILQ_REMOVE(&r->window, j, link);
	r->bytes -= j->text.len;
	buf_free(&j->text);
	free(j);
}

/* Pass on the verdicts whose turn has come. */
static void
emit_in_order(struct run *r)
{
	struct submission *j, *next;

	TAILQ_FOREACH_SAFE(j, &r->window, link, next) {
		if (!j->settled)
			break;
		emit(r, j);
	}
}

/* Takes over the verdict.  The job is found no more, so it gets no second. */
void
window_settle(struct run *r, struct submission *j, struct buf text)
{
	struct draft *d;

	while ((d = SLIST_FIRST(&j->drafts)) != NULL) {
		SLIST_REMOVE_HEAD(&j->drafts, link);
		buf_free(&d->text);
		free(d);
	}
	RB_REMOVE(by_number, &r->open, j);
	r->bytes += text.len - j->text.len;
	buf_free(&j->text);
	j->text = text;
	j->settled = true;
	r->unsettled--;
	r->progress = r->now;
	if (r->bus.options->keep_order)
		emit_in_order(r);
	else
		emit(r, j);
}

/* The jobs between the input and the output, and getting them stored. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "submit.h"

#define WINDOW_BYTES (256 * MIB)
#define LOSSES_MAX 8

/* Enough to keep every worker busy, and little enough to share the queue. */
bool
window_has_room(const struct run *r)
{
	return r->unsettled < 64 + 4 * r->workers && r->bytes < WINDOW_BYTES &&
	    r->output.len < MIB;
}

struct job *
window_find(const struct run *r, int64_t number)
{
	struct job *j;

	LIST_FOREACH(
	    j, &r->buckets[(size_t)number % nitems(r->buckets)], bucket)
		if (j->number == number)
			break;
	return j;
}

/* A large plan stays here, and the machine that takes the job asks for it. */
static void
send_job(struct run *r, struct job *j)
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

/* Broker is the one to say what is wrong with a line, so all are sent. */
static void
take_plan(struct run *r, struct job *j, const char *line, size_t len)
{
	const struct json *code, *id, *plan;

	buf_add(&j->text, line, len);
	plan = json_parse(&r->doc, buf_str(&j->text), j->text.len, 0);
	j->text.failed |= plan == NULL && r->doc.no_memory;
	id = json_get(plan, "id");
	j->nameless = !json_is(id, JSON_STRING) && !json_is(id, JSON_NUMBER);
	j->judgeable =
	    json_get(plan, "plan") != NULL && json_get(plan, "verdict") == NULL;
	if (json_is(code = json_get(plan, "code"), JSON_STRING))
		j->code = *code;
}

void
window_add(struct run *r, int64_t number, const char *line, size_t len)
{
	struct job *j;

	if ((j = calloc(1, sizeof(*j))) != NULL)
		take_plan(r, j, line, len);
	if (j == NULL || j->text.failed) {
		halt(EXIT_MACHINE, "line %" PRId64 ": out of memory", number);
		free(j);
		return;
	}
	j->number = number;
	TAILQ_INSERT_TAIL(&r->window, j, link);
	LIST_INSERT_HEAD(
	    &r->buckets[(size_t)number % nitems(r->buckets)], j, bucket);
	r->unsettled++;
	r->bytes += j->text.len;
	send_job(r, j);
}

void
window_stored(struct run *r, const struct letter *l)
{
	struct job *j = window_find(r, l->number);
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
has_vanished(const struct run *r, const struct job *j)
{
	return feed_ready(&r->jobs, r->now) && r->jobs.seen > j->stored &&
	    (r->jobs.empty || j->sequence <= r->jobs.floor) &&
	    r->now - j->held > QUIET;
}

/* Before a job is taken for lost, its verdict gets time to be redelivered. */
static void
watch_stored(struct run *r, struct job *j)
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
		halt(EXIT_MACHINE,
		    "%s: the queue keeps losing jobs; see the server's log",
		    r->bus.options->server);
}

/* To be called each tick. */
void
window_tend(struct run *r, bool reconnected)
{
	struct job *j;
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
emit(struct run *r, struct job *j)
{
	buf_add(&r->output, j->text.data, j->text.len);
	buf_putc(&r->output, '\n');
	if (r->output.failed)
		halt(EXIT_MACHINE, "out of memory for verdicts");
	TAILQ_REMOVE(&r->window, j, link);
	r->bytes -= j->text.len;
	buf_free(&j->text);
	free(j);
}

/* Pass on the verdicts whose turn has come. */
static void
emit_in_order(struct run *r)
{
	struct job *j, *next;

	TAILQ_FOREACH_SAFE(j, &r->window, link, next) {
		if (!j->settled)
			break;
		emit(r, j);
	}
}

/* Takes over the verdict.  From here on the job is not found: it has but one.
 */
void
window_settle(struct run *r, struct job *j, struct buf text)
{
	struct draft *d;

	while ((d = SLIST_FIRST(&j->drafts)) != NULL) {
		SLIST_REMOVE_HEAD(&j->drafts, link);
		buf_free(&d->text);
		free(d);
	}
	LIST_REMOVE(j, bucket);
	r->bytes += text.len - j->text.len;
	buf_free(&j->text);
	j->text = text;
	j->settled = true;
	r->unsettled--;
	r->progress = r->now;
	if (text.failed)
		halt(EXIT_MACHINE, "out of memory for verdicts");
	else if (r->bus.options->keep_order)
		emit_in_order(r);
	else
		emit(r, j);
}

/* A job's way through a machine.  It is acknowledged last of all. */

#include <bsd/string.h>
#include <inttypes.h>
#include <stdlib.h>

#include "serve.h"

#define DONE "+ACK"
#define WORKING "+WPI"
#define HAND_BACK "-NAK"
#define PUT_OFF "-NAK {\"delay\":1000000000}"

#define SECOND_OPINIONS 2 /* on a verdict of "infrastructure" */

static void
release(struct machine *m, struct assignment *a, const char *word)
{
	bus_answer(&m->bus, a->receipt, word);
	TAILQ_REMOVE(&m->assignments, a, link);
	buf_free(&a->text);
	free(a);
}

static bool
is_with_broker(const struct assignment *a)
{
	return a->stage == RUNNING || a->stage == CANCELLED;
}

/* Anything but one line would put broker's numbering out of step with ours. */
static void
start(struct machine *m, struct assignment *a)
{
	struct buf line = { 0 };

	if (a->text.len == 0 ||
	    memchr(a->text.data, '\n', a->text.len) != NULL) {
		release(m, a, DONE);
		return;
	}
	buf_printf(&line, "{\"submission\":%" PRId64 ",", a->run);
	buf_add(&line, a->text.data + 1, a->text.len - 1);
	a->stage = RUNNING;
	a->line = child_feed(&m->broker, &line);
	buf_free(&a->text);
	buf_free(&line);
}

static void
claim(struct machine *m, struct assignment *a)
{
	const struct assignment *other;
	bool busy = false;

	TAILQ_FOREACH(other, &m->assignments, link)
		busy |= is_with_broker(other) && other->suspect;
	a->stage = CLAIMING;
	a->due = m->now + QUIET;
	buf_printf(bus_compose(&m->bus),
	    "{\"machine\":%" PRId64 ",\"job\":%" PRId64
	    ",\"offset\":%zu,\"busy\":%s,\"broker\":%s}",
	    m->bus.address, a->job, a->text.len, busy ? "true" : "false",
	    m->greeting.data);
	bus_tell(&m->bus, a->run, K_CLAIM, a->ticket);
}

/* One at a time, so that "busy" is still true when the answer comes. */
static void
claim_next(struct machine *m)
{
	struct assignment *next = NULL, *a;

	TAILQ_FOREACH(a, &m->assignments, link) {
		if (a->stage == CLAIMING)
			return;
		if (a->stage == UNCLAIMED && next == NULL)
			next = a;
	}
	if (next != NULL && !m->leaving)
		claim(m, next);
}

void
assignment_take(struct machine *m, const struct letter *l)
{
	int64_t job = letter_number(l, "job"), run = letter_number(l, "run");
	struct assignment *a;

	if (job < 1 || run < 1 || run_abandoned(run, m)) {
		bus_answer(&m->bus, l->receipt, DONE);
		return;
	}
	TAILQ_FOREACH(a, &m->assignments, link)
		if (a->run == run && a->job == job) {
			bus_answer(&m->bus, l->receipt, PUT_OFF);
			return;
		}
	if (m->leaving) {
		bus_answer(&m->bus, l->receipt, HAND_BACK);
		return;
	}
	a = need(malloc(sizeof(*a)));
	*a = (struct assignment){ .run = run,
		.job = job,
		.ticket = random_number() / 2,
		.renewed = m->now };
	strlcpy(a->receipt, l->receipt, sizeof(a->receipt));
	TAILQ_INSERT_TAIL(&m->assignments, a, link);
	if (feed_deliveries(l->receipt) == 1 &&
	    letter_number(l, "size") == (int64_t)l->len) {
		buf_add(&a->text, l->body, l->len);
		start(m, a);
	} else
		claim_next(m);
}

void
assignment_granted(struct machine *m, const struct letter *l)
{
	const struct json *answer = json_get(l->head, "answer");
	int64_t size = letter_number(l, "size");
	struct assignment *a;

	TAILQ_FOREACH(a, &m->assignments, link)
		if (a->stage == CLAIMING && a->ticket == l->number)
			break;
	if (a == NULL)
		return;
	if (json_streq(answer, "drop") || size > (int64_t)ADMITTED_MAX)
		release(m, a, DONE);
	else if (m->leaving || l->len == 0 ||
	    letter_number(l, "offset") != (int64_t)a->text.len)
		release(m, a, PUT_OFF);
	else {
		a->suspect |= json_streq(answer, "suspect");
		buf_add(&a->text, l->body, l->len);
		if ((int64_t)a->text.len < size)
			claim(m, a);
		else
			start(m, a);
	}
	claim_next(m);
}

static void
report(struct machine *m, struct assignment *a)
{
	a->stage = REPORTING;
	a->due = m->now + QUIET;
	buf_printf(bus_compose(&m->bus),
	    "{\"job\":%" PRId64 ",\"ticket\":%" PRId64
	    ",\"offset\":%zu,\"size\":%zu,\"imports\":\"%c\"}",
	    a->job, a->ticket, a->stored, a->text.len, a->imports);
	bus_enclose(&m->bus, a->text.data + a->stored, a->text.len - a->stored);
	feed_store_verdict(&m->bus, a->run, a->ticket + (int64_t)a->stored);
}

/* Take a line "NUMBER MARK VERDICT" from broker; -1 if it is no such thing. */
int
assignment_judged(struct machine *m, const char *line, size_t len)
{
	struct assignment *a;
	struct verdict v;
	char *rest;
	int64_t number = strtoll(line, &rest, 10);

	TAILQ_FOREACH(a, &m->assignments, link)
		if (is_with_broker(a) && a->line == number)
			break;
	if (a == NULL || line + len - rest < 4 ||
	    (rest[1] != MARK_UNTRIED && rest[1] != MARK_LOADED &&
		rest[1] != MARK_FAILED))
		return -1;
	m->finished++;
	a->imports = rest[1];
	buf_add(&a->text, rest + 3, (size_t)(line + len - rest - 3));
	verdict_read(&v, json_parse(&m->doc, a->text.data, a->text.len, 0));
	if (v.kind != VERDICT_INVALID && a->stage != CANCELLED)
		m->verdicts[v.kind]++;
	if (a->stage == CANCELLED || run_over(a->run, m->now))
		release(m, a, DONE);
	else if (verdict_has_reason(&v, "infrastructure")) {
		a->stage = DOUBTED;
		a->due = m->now + BEAT;
	} else
		report(m, a);
	return 0;
}

void
assignment_stored(struct machine *m, const struct letter *l)
{
	int64_t sequence = letter_number(l, "seq");
	struct assignment *a;

	TAILQ_FOREACH(a, &m->assignments, link)
		if (a->stage == REPORTING &&
		    a->ticket + (int64_t)a->stored == l->number)
			break;
	if (a == NULL)
		return;
	if (sequence < 1) {
		feed_refusal(l, m->trouble);
		a->due = m->now + TICK;
		return;
	}
	m->stuck_since = 0;
	if (run_over(a->run, m->now)) {
		feed_remove_verdict(&m->bus, sequence);
		release(m, a, DONE);
	} else if ((a->stored += m->bus.piece) < a->text.len)
		report(m, a);
	else
		release(m, a, DONE);
}

/* Broker ignores this during a look-up in its ledger, so it is resent. */
static void
cancel(struct machine *m, struct assignment *a)
{
	a->stage = CANCELLED;
	a->due = m->now + BEAT;
	child_cancel(&m->broker, a->line);
}

static void
time_out(struct machine *m, struct assignment *a)
{
	if (a->stage == CLAIMING)
		release(m, a, PUT_OFF);
	else if (a->stage == CANCELLED)
		cancel(m, a);
	else if (a->stage == DOUBTED &&
	    feed_deliveries(a->receipt) <= SECOND_OPINIONS)
		release(m, a, HAND_BACK);
	else if (run_abandoned(a->run, m))
		release(m, a, DONE);
	else {
		if (a->stage == REPORTING && m->stuck_since == 0)
			m->stuck_since = m->now;
		report(m, a);
	}
}

/* To be called each tick. */
void
assignments_tend(struct machine *m, bool reconnected)
{
	struct assignment *next, *a;
	bool reporting = false;

	TAILQ_FOREACH_SAFE(a, &m->assignments, link, next) {
		reporting |= a->stage == REPORTING;
		if (reconnected || m->now - a->renewed >= BEAT) {
			bus_answer(&m->bus, a->receipt, WORKING);
			a->renewed = m->now;
		}
		if (a->stage == RUNNING && run_abandoned(a->run, m))
			cancel(m, a);
		else if (a->stage != UNCLAIMED && a->stage != RUNNING &&
		    (m->now >= a->due ||
			(reconnected && a->stage == REPORTING)))
			time_out(m, a);
	}
	if (!reporting)
		m->stuck_since = 0;
	claim_next(m);
}

/* Broker has gone: hand back all that it did not judge. */
void
assignments_return(struct machine *m)
{
	struct assignment *next, *a;

	TAILQ_FOREACH_SAFE(a, &m->assignments, link, next)
		if (a->stage != REPORTING)
			release(m, a, HAND_BACK);
}

size_t
assignments_unjudged(const struct machine *m)
{
	const struct assignment *a;
	size_t n = 0;

	TAILQ_FOREACH(a, &m->assignments, link)
		n += a->stage != REPORTING;
	return n;
}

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
release(struct machine *m, struct task *t, const char *word)
{
	bus_answer(&m->bus, t->receipt, word);
	TAILQ_REMOVE(&m->tasks, t, link);
	buf_free(&t->text);
	free(t);
}

static bool
is_with_broker(const struct task *t)
{
	return t->stage == RUNNING || t->stage == CANCELLED;
}

/* Anything but one line would put broker's numbering out of step with ours. */
static void
start(struct machine *m, struct task *t)
{
	if (t->text.failed)
		release(m, t, PUT_OFF);
	else if (t->text.len == 0 ||
	    memchr(t->text.data, '\n', t->text.len) != NULL)
		release(m, t, DONE);
	else {
		t->stage = RUNNING;
		t->line = child_feed(&m->broker, &t->text);
		buf_free(&t->text);
	}
}

static void
claim(struct machine *m, struct task *t)
{
	const struct task *other;
	bool busy = false;

	TAILQ_FOREACH(other, &m->tasks, link)
		busy |= is_with_broker(other) && other->suspect;
	t->stage = CLAIMING;
	t->due = m->now + QUIET;
	buf_printf(bus_compose(&m->bus),
	    "{\"machine\":%" PRId64 ",\"job\":%" PRId64
	    ",\"offset\":%zu,\"busy\":%s,\"broker\":%s}",
	    m->bus.address, t->job, t->text.len, busy ? "true" : "false",
	    m->greeting.data);
	bus_tell(&m->bus, t->run, K_CLAIM, t->ticket);
}

/* One at a time, so that "busy" is still true when the answer comes. */
static void
claim_next(struct machine *m)
{
	struct task *next = NULL, *t;

	TAILQ_FOREACH(t, &m->tasks, link) {
		if (t->stage == CLAIMING)
			return;
		if (t->stage == UNCLAIMED && next == NULL)
			next = t;
	}
	if (next != NULL && !m->leaving)
		claim(m, next);
}

void
task_take(struct machine *m, const struct letter *l)
{
	int64_t job = letter_number(l, "job"), run = letter_number(l, "run");
	struct task *t;

	if (job < 1 || run < 1 || run_abandoned(run, m)) {
		bus_answer(&m->bus, l->receipt, DONE);
		return;
	}
	TAILQ_FOREACH(t, &m->tasks, link)
		if (t->run == run && t->job == job) {
			bus_answer(&m->bus, l->receipt, PUT_OFF);
			return;
		}
	if (m->leaving || (t = calloc(1, sizeof(*t))) == NULL) {
		bus_answer(&m->bus, l->receipt, HAND_BACK);
		return;
	}
	*t = (struct task){ .run = run,
		.job = job,
		.ticket = random_number() / 2,
		.renewed = m->now };
	strlcpy(t->receipt, l->receipt, sizeof(t->receipt));
	TAILQ_INSERT_TAIL(&m->tasks, t, link);
	if (feed_deliveries(l->receipt) == 1 &&
	    letter_number(l, "size") == (int64_t)l->len) {
		buf_add(&t->text, l->body, l->len);
		start(m, t);
	} else
		claim_next(m);
}

void
task_granted(struct machine *m, const struct letter *l)
{
	const struct json *answer = json_get(l->head, "answer");
	int64_t size = letter_number(l, "size");
	struct task *t;

	TAILQ_FOREACH(t, &m->tasks, link)
		if (t->stage == CLAIMING && t->ticket == l->number)
			break;
	if (t == NULL)
		return;
	if (json_streq(answer, "drop") || size > (int64_t)PLAN_MAX)
		release(m, t, DONE);
	else if (m->leaving || l->len == 0 || t->text.failed ||
	    letter_number(l, "offset") != (int64_t)t->text.len)
		release(m, t, PUT_OFF);
	else {
		t->suspect |= json_streq(answer, "suspect");
		buf_add(&t->text, l->body, l->len);
		if ((int64_t)t->text.len < size)
			claim(m, t);
		else
			start(m, t);
	}
	claim_next(m);
}

static void
report(struct machine *m, struct task *t)
{
	t->stage = REPORTING;
	t->due = m->now + QUIET;
	buf_printf(bus_compose(&m->bus),
	    "{\"job\":%" PRId64 ",\"ticket\":%" PRId64
	    ",\"offset\":%zu,\"size\":%zu,\"imports\":\"%c\"}",
	    t->job, t->ticket, t->stored, t->text.len, t->imports);
	bus_enclose(&m->bus, t->text.data + t->stored, t->text.len - t->stored);
	feed_store_verdict(&m->bus, t->run, t->ticket + (int64_t)t->stored);
}

static bool
blames_machine(struct machine *m, const struct task *t)
{
	const struct json *verdict;

	if (memmem(t->text.data, t->text.len, "\"infrastructure\"", 16) == NULL)
		return false;
	verdict = json_parse(&m->doc, t->text.data, t->text.len, 0);
	return json_streq(
	    json_first(json_get(verdict, "reasons")), "infrastructure");
}

/* Take a line "NUMBER MARK VERDICT" from broker; -1 if it is no such thing. */
int
task_judged(struct machine *m, const char *line, size_t len)
{
	struct task *t;
	char *rest;
	int64_t number = strtoll(line, &rest, 10);

	TAILQ_FOREACH(t, &m->tasks, link)
		if (is_with_broker(t) && t->line == number)
			break;
	if (t == NULL || line + len - rest < 4 ||
	    strchr("+-!", rest[1]) == NULL)
		return -1;
	m->finished++;
	t->imports = rest[1];
	buf_add(&t->text, rest + 3, (size_t)(line + len - rest - 3));
	if (t->stage == CANCELLED || run_over(t->run, m->now))
		release(m, t, DONE);
	else if (t->text.failed)
		release(m, t, PUT_OFF);
	else if (blames_machine(m, t)) {
		t->stage = DOUBTED;
		t->due = m->now + BEAT;
	} else
		report(m, t);
	return 0;
}

void
task_stored(struct machine *m, const struct letter *l)
{
	int64_t sequence = letter_number(l, "seq");
	struct task *t;

	TAILQ_FOREACH(t, &m->tasks, link)
		if (t->stage == REPORTING &&
		    t->ticket + (int64_t)t->stored == l->number)
			break;
	if (t == NULL)
		return;
	if (sequence < 1) {
		feed_refusal(l, m->trouble);
		t->due = m->now + TICK;
		return;
	}
	m->stuck_since = 0;
	if (run_over(t->run, m->now)) {
		feed_remove_verdict(&m->bus, sequence);
		release(m, t, DONE);
	} else if ((t->stored += m->bus.piece) < t->text.len)
		report(m, t);
	else
		release(m, t, DONE);
}

/* Broker may be asking its ledger, and miss this, so it is repeated. */
static void
cancel(struct machine *m, struct task *t)
{
	t->stage = CANCELLED;
	t->due = m->now + BEAT;
	child_cancel(&m->broker, t->line);
}

static void
time_out(struct machine *m, struct task *t)
{
	if (t->stage == CLAIMING)
		release(m, t, PUT_OFF);
	else if (t->stage == CANCELLED)
		cancel(m, t);
	else if (t->stage == DOUBTED &&
	    feed_deliveries(t->receipt) <= SECOND_OPINIONS)
		release(m, t, HAND_BACK);
	else if (run_abandoned(t->run, m))
		release(m, t, DONE);
	else {
		if (t->stage == REPORTING && m->stuck_since == 0)
			m->stuck_since = m->now;
		report(m, t);
	}
}

/* To be called each tick. */
void
tasks_tend(struct machine *m, bool reconnected)
{
	struct task *next, *t;
	bool reporting = false;

	TAILQ_FOREACH_SAFE(t, &m->tasks, link, next) {
		reporting |= t->stage == REPORTING;
		if (reconnected || m->now - t->renewed >= BEAT) {
			bus_answer(&m->bus, t->receipt, WORKING);
			t->renewed = m->now;
		}
		if (t->stage == RUNNING && run_abandoned(t->run, m))
			cancel(m, t);
		else if (t->stage != UNCLAIMED && t->stage != RUNNING &&
		    (m->now >= t->due ||
			(reconnected && t->stage == REPORTING)))
			time_out(m, t);
	}
	if (!reporting)
		m->stuck_since = 0;
	claim_next(m);
}

/* Broker has gone: hand back all that it did not judge. */
void
tasks_return(struct machine *m)
{
	struct task *next, *t;

	TAILQ_FOREACH_SAFE(t, &m->tasks, link, next)
		if (t->stage != REPORTING)
			release(m, t, HAND_BACK);
}

size_t
tasks_unjudged(const struct machine *m)
{
	const struct task *t;
	size_t n = 0;

	TAILQ_FOREACH(t, &m->tasks, link)
		n += t->stage != REPORTING;
	return n;
}

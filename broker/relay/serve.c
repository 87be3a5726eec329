/* relay serve: one loop between the queue and a broker. */

#include <bsd/string.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>

#include "proc/signals.h"
#include "serve.h"

struct loop {
	struct machine m;
	int signals;
	int64_t started;
	int64_t next_tick;
	int64_t next_beat;
	int64_t deadline; /* for the last verdicts, once broker has gone */
	size_t pace;	  /* jobs finished in the last beat */
	bool served;	  /* ever */
	bool serving;
};

static int
take_greeting(struct machine *m, const char *line, size_t len)
{
	const struct json *greeting = json_parse(&m->doc, line, len, 0);
	const struct json *hash = pin_hash(json_get(greeting, "pin"));

	buf_add(&m->greeting, line, len);
	m->workers = (size_t)json_number(
	    json_get(greeting, "workers"), 1, CLAIMED_WORKERS_MAX, 0);
	if (m->workers == 0 || hash == NULL)
		return -1;
	feed_init(&m->jobs, &m->bus, K_JOBS, string_of(hash));
	feed_tend(&m->jobs, false, m->now);
	return 0;
}

/*
 * Submitters count against a job only the machines that died with it.  One
 * that leaves, or whose broker finds itself broken, says nothing of the job.
 */
static void
lose_broker(struct loop *s)
{
	struct machine *m = &s->m;
	int status = child_wait(&m->broker);
	const char *why = "broken";

	m->leaving |= signals_take() != 0;
	if (m->leaving)
		why = stopping() ? why : "asked";
	else if (status == EXIT_USAGE && m->workers == 0)
		stop_quietly(EXIT_USAGE);
	else if (status > EXIT_SIGNAL(0)) {
		if (status != EXIT_SIGNAL(SIGTERM) &&
		    status != EXIT_SIGNAL(SIGINT))
			why = "killed";
		stop_once(EXIT_MACHINE,
		    "broker: %s; its jobs go back to the queue",
		    strsignal(status - EXIT_SIGNAL(0)));
	} else
		stop_once(EXIT_MACHINE,
		    "broker stopped with status %d; any jobs go back to the queue",
		    status);
	m->leaving = true;
	s->deadline = m->now + QUIET;
	buf_printf(bus_compose(&m->bus),
	    "{\"machine\":%" PRId64 ",\"why\":\"%s\"}", m->bus.address, why);
	bus_tell(&m->bus, EVERYONE, K_LEFT, 0);
	assignments_return(m);
}

static void
read_broker(struct loop *s)
{
	struct machine *m = &s->m;
	struct lines *in = &m->broker.lines;
	const char *line;
	enum line result;
	ssize_t n;
	size_t len;

	/* What is left at the end is a line cut short, and no verdict. */
	if ((n = lines_fill(in, m->broker.out)) <= 0) {
		if (n == -1 && (errno == EAGAIN || errno == EINTR))
			return;
		if (n == -1)
			child_stop(&m->broker);
		lose_broker(s);
		return;
	}
	while ((result = lines_next(in, &line, &len)) != LINE_AGAIN)
		if (result != LINE_READY ||
		    (m->workers == 0 ? take_greeting(m, line, len) :
				       assignment_judged(m, line, len)) == -1)
			stop_once(EXIT_MACHINE,
			    "broker wrote something other than a verdict");
}

/* What keeps us from serving, or NULL. */
static const char *
trouble(const struct machine *m)
{
	if (m->bus.up_since == 0)
		return m->bus.trouble;
	if (!feed_ready(&m->jobs, m->now))
		return bus_stalled(&m->bus, m->now) ? NO_ANSWER :
						      feed_trouble(&m->jobs);
	if (m->stuck_since != 0 && m->now - m->stuck_since > QUIET)
		return m->trouble;
	return NULL;
}

static void
answer_roll(struct machine *m, int64_t run)
{
	struct buf *head = bus_compose(&m->bus);
	const struct assignment *a;

	buf_printf(head,
	    "{\"machine\":%" PRId64
	    ",\"pin\":\"%s\",\"workers\":%zu,\"held\":[",
	    m->bus.address, m->jobs.consumer,
	    trouble(m) == NULL && !m->leaving ? m->workers : 0);
	TAILQ_FOREACH(a, &m->assignments, link)
		if (a->run == run && a->stage >= RUNNING &&
		    head->len < m->bus.piece) {
			json_put_comma(head);
			buf_printf(head, "%" PRId64, a->job);
		}
	buf_putc(head, ']');
	json_add_number(head, "jobs", (long long)assignments_unjudged(m));
	verdict_put_counts(head, m->verdicts);
	buf_putc(head, '}');
	bus_tell(&m->bus, run, K_HERE, 0);
}

static void
read_letter(struct machine *m, const struct letter *l)
{
	int64_t run;

	switch (l->kind) {
	case K_JOBS:
		feed_hear(&m->jobs, l, m->now);
		break;
	case K_ITEM:
		feed_count(&m->jobs);
		assignment_take(m, l);
		break;
	case K_GRANT:
		assignment_granted(m, l);
		break;
	case K_STORED:
		assignment_stored(m, l);
		break;
	case K_ROLL:
		if ((run = letter_number(l, "run")) > 0) {
			run_heard(
			    run, json_true(json_get(l->head, "over")), m->now);
			answer_roll(m, run);
		}
		break;
	default:
		break;
	}
}

/* A machine that has served outwaits any trouble; a new one may be mistaken. */
static void
announce(struct loop *s)
{
	const struct machine *m = &s->m;
	const struct options *o = m->bus.options;
	const char *why = trouble(m);

	if (m->leaving || (m->workers == 0 && m->bus.up_since != 0))
		s->started = m->now;
	else if (why == NULL && !s->serving)
		warnx("serving queue %s at %s with %zu worker%s and pin %s",
		    o->queue, o->server, m->workers, m->workers == 1 ? "" : "s",
		    m->jobs.consumer);
	else if (why != NULL && s->serving)
		warnx("%s: %s (still trying)", o->server, why);
	else if (why != NULL && !s->served &&
	    m->now - s->started > o->wait * 1000)
		stop_once(EXIT_MACHINE, "%s: %s", o->server, why);
	s->served |= s->serving = why == NULL;
}

static void
tick(struct loop *s)
{
	struct machine *m = &s->m;
	bool reconnected = bus_tend(&m->bus, m->now);

	s->next_tick = m->now + TICK;
	if (m->now >= s->next_beat) {
		s->next_beat = m->now + BEAT;
		s->pace = m->finished;
		m->finished = 0;
	}
	if (m->workers > 0) {
		feed_tend(&m->jobs, reconnected, m->now);
		if (!m->leaving)
			assignments_tend(m, reconnected);
	}
}

/*
 * A job for each worker, and as many again while they go quickly: that hides
 * the network, yet no job waits behind long proofs while other machines idle.
 */
static size_t
room(const struct loop *s)
{
	const struct machine *m = &s->m;
	size_t held = assignments_unjudged(m), spare = s->pace / 2;
	size_t limit = m->workers + (spare < m->workers ? spare : m->workers);

	if (m->leaving || m->stuck_since != 0 || held >= limit)
		return 0;
	return limit - held;
}

static void
turn(struct loop *s)
{
	struct machine *m = &s->m;
	struct child *c = &m->broker;
	struct pollfd p[] = { { s->signals, POLLIN, 0 }, { c->out, POLLIN, 0 },
		{ m->bus.bell, POLLIN, 0 },
		{ outbox_pending(&c->plans) > 0 ? c->in : -1, POLLOUT, 0 } };
	struct letter l;

	poll(p, nitems(p),
	    s->next_tick > m->now ? (int)(s->next_tick - m->now) : 0);
	m->now = now_ms();
	m->leaving |= signals_take() != 0;
	if (p[1].revents != 0)
		read_broker(s);
	while (bus_take(&m->bus, &l, m->now))
		if (m->workers > 0)
			read_letter(m, &l);
	if (m->now >= s->next_tick)
		tick(s);
	announce(s);
	if ((m->leaving |= stopping()))
		child_stop(c);
	child_write(c);
	if (m->workers > 0)
		feed_pull(&m->jobs, room(s), m->now);
}

/* Jobs may still come while our requests stand, and must be handed back. */
static bool
finished(const struct loop *s)
{
	const struct machine *m = &s->m;

	if (m->broker.minder != 0)
		return false;
	return m->now >= s->deadline || m->bus.up_since == 0 ||
	    (TAILQ_EMPTY(&m->assignments) &&
		(m->jobs.asked == 0 || m->now >= m->jobs.round_end));
}

int
serve(const struct options *o)
{
	static struct loop s;
	struct machine *m = &s.m;
	int failure;

	TAILQ_INIT(&m->assignments);
	strlcpy(m->trouble, "JetStream stores no verdicts", sizeof(m->trouble));
	s.signals = signals_hold(SIGNALS_STOP);
	if (child_start(&m->broker, o->broker.v) == -1)
		return EXIT_MACHINE;
	if ((failure = bus_open(&m->bus, o, K_ROLL)) != 0) {
		child_stop(&m->broker);
		child_wait(&m->broker);
		return failure;
	}
	s.started = m->now = now_ms();
	while (!finished(&s))
		turn(&s);
	bus_close(&m->bus);
	return stop_status();
}

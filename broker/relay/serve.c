/* relay serve: one loop between the queue and a broker. */

#include <bsd/string.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>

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
	const struct json *pin = json_get(greeting, "pin");
	struct buf hash = { 0 };
	long long n;

	if (json_integer(json_get(greeting, "workers"), 1, WORKERS_MAX, &n) ==
		0 &&
	    json_string(json_get(pin, "hash"), &hash) == 0) {
		buf_add(&m->greeting, line, len);
		feed_init(&m->jobs, &m->bus, K_JOBS, hash.data);
		feed_tend(&m->jobs, false, m->now);
		m->workers = m->greeting.failed ? 0 : (size_t)n;
	}
	buf_free(&hash);
	return m->workers > 0 ? 0 : -1;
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

	m->leaving |= caught_signal(s->signals) != 0;
	if (m->leaving)
		why = halted ? why : "asked";
	else if (status == EXIT_USAGE && m->workers == 0)
		halted = EXIT_USAGE;
	else if (status > 128) {
		if (status != 128 + SIGTERM && status != 128 + SIGINT)
			why = "killed";
		halt(EXIT_MACHINE, "broker: %s; its jobs go back to the queue",
		    strsignal(status - 128));
	} else
		halt(EXIT_MACHINE,
		    "broker stopped with status %d; any jobs go back to the queue",
		    status);
	m->leaving = true;
	s->deadline = m->now + QUIET;
	buf_printf(bus_compose(&m->bus),
	    "{\"machine\":%" PRId64 ",\"why\":\"%s\"}", m->bus.address, why);
	bus_tell(&m->bus, EVERYONE, K_LEFT, 0);
	tasks_return(m);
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
				       task_judged(m, line, len)) == -1)
			halt(EXIT_MACHINE,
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
	const struct task *t;
	const char *comma = "";

	buf_printf(head,
	    "{\"machine\":%" PRId64
	    ",\"pin\":\"%s\",\"workers\":%zu,\"held\":[",
	    m->bus.address, m->jobs.consumer,
	    trouble(m) == NULL && !m->leaving ? m->workers : 0);
	TAILQ_FOREACH(t, &m->tasks, link)
		if (t->run == run && t->stage >= RUNNING &&
		    head->len < m->bus.piece) {
			buf_printf(head, "%s%" PRId64, comma, t->job);
			comma = ",";
		}
	buf_puts(head, "]}");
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
		task_take(m, l);
		break;
	case K_GRANT:
		task_granted(m, l);
		break;
	case K_STORED:
		task_stored(m, l);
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
	else if (why != NULL && !s->served && m->now - s->started > o->wait)
		halt(EXIT_MACHINE, "%s: %s", o->server, why);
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
			tasks_tend(m, reconnected);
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
	size_t held = tasks_unjudged(m), spare = s->pace / 2;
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
		{ c->plans.len > 0 ? c->in : -1, POLLOUT, 0 } };
	struct letter l;

	poll(p, nitems(p),
	    s->next_tick > m->now ? (int)(s->next_tick - m->now) : 0);
	m->now = now_ms();
	if (p[0].revents != 0 && caught_signal(s->signals) != 0)
		m->leaving = true;
	if (p[1].revents != 0)
		read_broker(s);
	while (bus_take(&m->bus, &l, m->now))
		if (m->workers > 0)
			read_letter(m, &l);
	if (m->now >= s->next_tick)
		tick(s);
	announce(s);
	if ((m->leaving |= halted != 0))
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
	    (TAILQ_EMPTY(&m->tasks) &&
		(m->jobs.asked == 0 || m->now >= m->jobs.round_end));
}

int
serve(const struct options *o)
{
	static struct loop s;
	struct machine *m = &s.m;

	TAILQ_INIT(&m->tasks);
	strlcpy(m->trouble, "JetStream stores no verdicts", sizeof(m->trouble));
	if ((s.signals = catch_signals()) == -1 ||
	    child_start(&m->broker, o->broker) == -1)
		return EXIT_MACHINE;
	if ((halted = bus_open(&m->bus, o, K_ROLL)) != 0) {
		child_stop(&m->broker);
		child_wait(&m->broker);
		return halted;
	}
	s.started = m->now = now_ms();
	while (!finished(&s))
		turn(&s);
	bus_close(&m->bus);
	return halted;
}

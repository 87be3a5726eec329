/* relay submit: one loop between plans, the queue, and verdicts. */

#include <sys/stat.h>

#include <bsd/string.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#include "base/io.h"
#include "proc/signals.h"
#include "submit.h"

#define HASTE 10 /* ms between ticks, for the first beat */

struct loop {
	struct run r;
	int signals;
	struct lines input;
	enum line state; /* LINE_READY: there may be more lines in hand */
	int64_t lines;
	int64_t started;
	int64_t next_tick;
	int64_t next_roll;
	int64_t troubled; /* since when, or 0 */
	bool warned;
};

static const char *
queue_trouble(const struct run *r)
{
	if (r->workers == 0 && *r->verdicts.refusal == '\0')
		return roster_trouble(r);
	if (!feed_ready(&r->verdicts, r->now))
		return feed_trouble(&r->verdicts);
	if (!feed_ready(&r->jobs, r->now))
		return feed_trouble(&r->jobs);
	return r->stuck_since != 0 ? r->trouble : NULL;
}

/* What keeps jobs from being judged, or NULL.  A busy queue is no trouble. */
static const char *
trouble(const struct run *r)
{
	const char *why;

	if (r->bus.up_since == 0)
		return r->bus.trouble;
	if ((why = queue_trouble(r)) != NULL && bus_stalled(&r->bus, r->now))
		return NO_ANSWER;
	return why;
}

/* An idle run outwaits any trouble, if it has once reached the server. */
static void
watch(struct loop *s)
{
	const struct run *r = &s->r;
	const struct options *o = r->bus.options;
	const char *why = trouble(r);

	if (why == NULL || r->progress > s->troubled ||
	    (r->unsettled == 0 && r->bus.connection != NULL &&
		(s->state != LINE_READY || !window_has_room(r)))) {
		s->troubled = r->now;
		s->warned = false;
	} else if (r->now - s->troubled >= o->wait * 1000)
		stop_once(EXIT_MACHINE, "%s: %s", o->server, why);
	else if (r->now - s->troubled >= QUIET && !s->warned) {
		warnx("%s: %s (trying for %lld s)", o->server, why, o->wait);
		s->warned = true;
	}
}

static void
tick(struct loop *s)
{
	struct run *r = &s->r;
	bool reconnected = bus_tend(&r->bus, r->now);

	/* After a suspension, the silence was our own. */
	if (r->now - s->next_tick > QUIET && r->bus.up_since != 0)
		s->troubled = r->bus.up_since = r->now;
	s->next_tick = r->now + (r->now - s->started < BEAT ? HASTE : TICK);
	if (reconnected || r->now >= s->next_roll) {
		s->next_roll = r->now + (r->workers > 0 ? BEAT : 2 * TICK);
		roster_call(r, false);
	}
	roster_tend(r);
	if (r->jobs.bus == NULL && r->workers > 0)
		feed_init(&r->jobs, &r->bus, K_JOBS, r->pin);
	if (r->jobs.bus != NULL)
		feed_tend(&r->jobs, reconnected, r->now);
	feed_tend(&r->verdicts, reconnected, r->now);
	window_tend(r, reconnected);
	watch(s);
}

static void
read_letter(struct run *r, const struct letter *l)
{
	switch (l->kind) {
	case K_JOBS:
		if (r->jobs.bus != NULL)
			feed_hear(&r->jobs, l, r->now);
		break;
	case K_VERDICTS:
		feed_hear(&r->verdicts, l, r->now);
		break;
	case K_STORED:
		window_stored(r, l);
		break;
	case K_ITEM:
		feed_count(&r->verdicts);
		collect_piece(r, l);
		break;
	case K_HERE:
		roster_here(r, l);
		break;
	case K_LEFT:
		roster_left(r, l);
		break;
	case K_CLAIM:
		claim_answer(r, l);
		break;
	default:
		break;
	}
}

static void
read_input(struct loop *s)
{
	ssize_t n = lines_fill(&s->input, STDIN_FILENO);

	if (n == -1 && errno != EAGAIN && errno != EINTR)
		stop_once(EXIT_MACHINE, "standard input: %s", strerror(errno));
	else if (n == 0 && s->input.in.len == 0)
		s->state = LINE_END;
	else
		s->state = LINE_READY;
}

static void
take_lines(struct loop *s)
{
	struct run *r = &s->r;
	const char *line;
	size_t len = 0;

	while (s->state == LINE_READY && !stopping() && window_has_room(r) &&
	    trouble(r) == NULL) {
		s->state = lines_next(&s->input, &line, &len);
		if (s->state == LINE_TOO_LONG) {
			s->state = LINE_READY;
			line = NULL;
		}
		if (s->state != LINE_READY)
			break;
		s->lines++;
		if (line == NULL || !line_is_blank(line, len))
			window_add(r, s->lines, line, len);
	}
}

/* A slow reader must not keep us from answering the machines. */
static void
write_output(struct run *r, int64_t patience)
{
	if (outbox_write_lines(&r->output, STDOUT_FILENO, patience) == 0)
		return;
	stop_once(EXIT_MACHINE, "standard output: %s", strerror(errno));
	outbox_free(&r->output);
}

static void
turn(struct loop *s)
{
	struct run *r = &s->r;
	bool owing = r->unsettled > 0 || outbox_pending(&r->output) > 0;
	struct pollfd p[] = { { s->signals, POLLIN, 0 },
		{ s->state == LINE_AGAIN ? STDIN_FILENO : -1, POLLIN, 0 },
		{ owing ? STDOUT_FILENO : -1,
		    outbox_pending(&r->output) > 0 ? POLLOUT : 0, 0 },
		{ r->bus.bell, POLLIN, 0 } };
	struct letter l;

	poll(p, nitems(p),
	    s->next_tick > r->now ? (int)(s->next_tick - r->now) : 0);
	r->now = now_ms();
	if (p[1].revents != 0)
		read_input(s);
	else if ((p[2].revents & ~POLLOUT) != 0)
		stop_once(EXIT_MACHINE, "standard output: %s", strerror(EPIPE));
	while (!stopping() && bus_take(&r->bus, &l, r->now))
		read_letter(r, &l);
	if (r->now >= s->next_tick)
		tick(s);
	write_output(r, 0);
	take_lines(s);
	feed_pull(&r->verdicts, SIZE_MAX, r->now);
}

static int
status(const struct loop *s)
{
	if (s->r.imports_failed && !s->r.imports_loaded && signals_take() == 0)
		stop_once(EXIT_MACHINE,
		    "no import set would load; give relay serve the project "
		    "that has them, with -C");
	if (stopping())
		return stop_status();
	signals_obey();
	return s->r.any_error ? EXIT_JOB_ERROR : 0;
}

int
submit(const struct options *o)
{
	static struct loop s = { .input.max = PLAN_MAX, .state = LINE_AGAIN };
	struct run *r = &s.r;
	struct stat st;
	int failure;

	if (fstat(STDIN_FILENO, &st) == -1 || fstat(STDOUT_FILENO, &st) == -1) {
		warn("standard input or output");
		return EXIT_MACHINE;
	}
	s.signals = signals_hold(SIGNALS_STOP);
	if ((failure = bus_open(&r->bus, o, K_LEFT)) != 0)
		return failure;
	TAILQ_INIT(&r->window);
	strlcpy(r->pin, o->pin != NULL ? o->pin : "", sizeof(r->pin));
	strlcpy(r->trouble, "JetStream stores no jobs", sizeof(r->trouble));
	feed_init(&r->verdicts, &r->bus, K_VERDICTS,
	    format("%" PRId64, r->bus.address));
	s.next_tick = s.troubled = s.started = r->now = now_ms();
	while (!stopping() && signals_take() == 0 &&
	    (s.state != LINE_END || r->unsettled > 0 ||
		outbox_pending(&r->output) > 0 || r->bus.connection == NULL))
		turn(&s);
	withdraw(r);
	collect_gaps(r);
	write_output(r, signals_take() != 0 ? QUIET : NEVER);
	return status(&s);
}

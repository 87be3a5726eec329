/* relay status: call the roll once, ask JetStream, and print what they say. */

#include <sys/param.h>

#include <err.h>
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#include "base/io.h"
#include "feed.h"

struct survey {
	struct bus bus;
	int64_t answered; /* when JetStream did, or 0 */
	char refusal[256];
	int64_t stored; /* jobs that have no verdict yet */
	int64_t workers, busy;
	uint64_t verdicts[VERDICT_INVALID];
	struct buf machines; /* a JSON array, less its brackets */
};

static void
ask(struct survey *s)
{
	struct feed jobs;

	buf_printf(bus_compose(&s->bus), "{\"run\":%" PRId64 ",\"over\":true}",
	    s->bus.address);
	bus_tell(&s->bus, EVERYONE, K_ROLL, 0);
	feed_init(&jobs, &s->bus, K_JOBS, "");
	feed_ask_length(&jobs);
}

static int64_t
count_in(const struct json *object, const char *key)
{
	return json_number(json_get(object, key), 0, INT64_MAX >> 20, 0);
}

static void
hear_machine(struct survey *s, const struct json *head)
{
	int64_t workers = count_in(head, "workers");
	int64_t busy = MIN(count_in(head, "jobs"), workers);
	struct buf *b = &s->machines;
	enum verdict_kind kind;

	s->workers += workers;
	s->busy += busy;
	for (kind = VERDICT_ACCEPT; kind < VERDICT_INVALID; kind++)
		s->verdicts[kind] += (uint64_t)count_in(
		    json_get(head, "verdicts"), verdict_name(kind));
	json_put_comma(b);
	buf_putc(b, '{');
	json_put_member(b, head, "pin");
	json_add_number(b, "workers", workers);
	json_add_number(b, "busy", busy);
	json_put_member(b, head, "verdicts");
	buf_putc(b, '}');
}

/* Machines get a beat to answer, from when the server has. */
static void
gather(struct survey *s, const struct options *o)
{
	int64_t deadline = now_ms() + o->wait * 1000, now;
	struct letter l;

	while (!stopping() && (now = now_ms()) < deadline) {
		if (bus_tend(&s->bus, now) && s->bus.heard == 0)
			ask(s);
		while (bus_take(&s->bus, &l, now))
			if (l.kind == K_HERE)
				hear_machine(s, l.head);
			else if (l.kind == K_JOBS && s->answered == 0) {
				s->answered = now;
				deadline = now + BEAT;
				if ((s->stored = feed_length(&l)) == -1)
					feed_refusal(&l, s->refusal);
			}
		poll(&(struct pollfd){ s->bus.bell, POLLIN, 0 }, 1, TICK / 2);
	}
}

int
queue_status(const struct options *o)
{
	static struct survey s;
	struct buf b = { 0 };
	int failure;

	if ((failure = bus_open(&s.bus, o, K_LEFT)) != 0)
		return failure;
	gather(&s, o);
	if (s.stored == -1)
		stop_once(EXIT_MACHINE, "%s: %s", o->server, s.refusal);
	if (s.answered == 0)
		stop_once(EXIT_MACHINE, "%s: %s", o->server,
		    s.bus.up_since == 0 ? s.bus.trouble : NO_ANSWER);
	if (stopping())
		return stop_status();
	buf_putc(&b, '{');
	json_add_bool(&b, "ready", s.workers > 0);
	json_add_number(&b, "queued", MAX(0, s.stored - s.busy));
	json_add_number(&b, "busy", s.busy);
	json_add_number(&b, "workers", s.workers);
	verdict_put_counts(&b, s.verdicts);
	json_add_array(&b, "machines", &s.machines);
	buf_puts(&b, "}\n");
	if (write_all(STDOUT_FILENO, b.data, b.len) == -1)
		err(EXIT_MACHINE, "standard output");
	buf_free(&b);
	return 0;
}

/* The machines that answer the roll, and the choice of a pin among them. */

#include <bsd/string.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "submit.h"

#define GATHER 50 /* ms for the others to answer, once the first has */
#define MEMBERS_MAX 16384

struct member {
	int64_t address;
	int64_t heard;
	size_t workers;
	enum presence presence; /* by its own account */
	char pin[HASH_SIZE];
};

static struct member members[MEMBERS_MAX], *end = members;

static struct member *
find(int64_t address)
{
	struct member *m;

	for (m = members; m < end; m++)
		if (m->address == address)
			return m;
	return NULL;
}

/* A newcomer takes the place of one long silent, if there is one. */
static struct member *
enrol(const struct run *r, const struct letter *l)
{
	int64_t address = letter_number(l, "machine");
	struct member *m;

	if ((m = find(address)) == NULL) {
		for (m = members; m < end && r->now - m->heard < LIFETIME; m++)
			continue;
		if (m == members + MEMBERS_MAX)
			return NULL;
		end += m == end;
		*m = (struct member){ .address = address };
	}
	m->heard = r->now;
	return m;
}

static bool
is_serving(const struct run *r, const struct member *m)
{
	return m->presence == PRESENT && m->workers > 0 &&
	    r->now - m->heard < QUIET;
}

static size_t
workers_with(const struct run *r, const char *pin)
{
	const struct member *m;
	size_t n = 0;

	for (m = members; m < end; m++)
		if (is_serving(r, m) && strcmp(m->pin, pin) == 0)
			n += m->workers;
	return n;
}

/* Any machine that serves with a pin other than ours. */
static const struct member *
stranger(const struct run *r)
{
	const struct member *m;

	for (m = members; m < end; m++)
		if (is_serving(r, m) && strcmp(m->pin, r->pin) != 0)
			return m;
	return NULL;
}

/* This also tells the machines that the run is still alive, or is over. */
void
roster_call(struct run *r, bool over)
{
	buf_printf(bus_compose(&r->bus), "{\"run\":%" PRId64 "%s}",
	    r->bus.address, over ? ",\"over\":true" : "");
	bus_tell(&r->bus, EVERYONE, K_ROLL, 0);
}

void
roster_here(struct run *r, const struct letter *l)
{
	const struct json *held = json_get(l->head, "held"), *item;
	const struct json *pin = json_get(l->head, "pin");
	int64_t workers = letter_number(l, "workers");
	struct member *m;
	struct submission *j;

	if (!json_is(pin, JSON_STRING) || pin->len != HASH_SIZE + 1 ||
	    strspn(pin->raw + 1, "0123456789abcdef") != HASH_SIZE - 1 ||
	    workers < 0 || workers > CLAIMED_WORKERS_MAX ||
	    (m = enrol(r, l)) == NULL || m->presence != PRESENT)
		return;
	memcpy(m->pin, pin->raw + 1, HASH_SIZE - 1);
	m->workers = (size_t)workers;
	JSON_FOREACH(item, held)
		if ((j = window_find(r, json_number(item, 1, INT64_MAX, 0))) !=
		    NULL) {
			j->holder = m->address;
			j->held = r->now;
		}
}

void
roster_left(struct run *r, const struct letter *l)
{
	const struct json *why = json_get(l->head, "why");
	struct member *m;

	if ((m = enrol(r, l)) == NULL)
		return;
	if (json_streq(why, "killed"))
		m->presence = DEAD;
	else
		m->presence = json_streq(why, "broken") ? BROKEN : LEFT;
}

/* Silence does not count while our own connection was down. */
enum presence
roster_presence(const struct run *r, int64_t address)
{
	const struct member *m = find(address);

	if (m != NULL && m->presence != PRESENT)
		return m->presence;
	if ((m != NULL && r->now - m->heard < QUIET) ||
	    r->now - r->bus.up_since < QUIET)
		return PRESENT;
	return DEAD;
}

/* With no --pin, a run takes the pin that has the most workers, for good. */
static void
choose_pin(struct run *r)
{
	const struct member *best = NULL, *m;
	bool gathered = false;
	size_t most = 0, n;

	for (m = members; m < end; m++)
		if ((n = workers_with(r, m->pin)) > 0) {
			gathered |= r->now - m->heard >= GATHER;
			if (n > most) {
				best = m;
				most = n;
			}
		}
	if (gathered && best != NULL)
		strlcpy(r->pin, best->pin, sizeof(r->pin));
}

/* To be called each tick. */
void
roster_tend(struct run *r)
{
	static bool warned;
	const struct member *other;

	if (*r->pin == '\0')
		choose_pin(r);
	if (*r->pin == '\0')
		return;
	r->workers = workers_with(r, r->pin);
	if (!warned && r->bus.options->pin == NULL &&
	    (other = stranger(r)) != NULL) {
		warnx(
		    "queue %s: this run uses only pin %s, not %s; choose with "
		    "--pin",
		    r->bus.options->queue, r->pin, other->pin);
		warned = true;
	}
}

/* Why there is nobody to judge our jobs, or NULL if there is. */
const char *
roster_trouble(const struct run *r)
{
	static char text[512];
	const char *queue = r->bus.options->queue;
	const struct member *m;

	if (r->workers > 0)
		return NULL;
	if (*r->pin != '\0' && (m = stranger(r)) != NULL) {
		snprintf(text, sizeof(text),
		    "nobody serves queue %s with pin %s, only with %s", queue,
		    r->pin, m->pin);
		return text;
	}
	for (m = members; m < end; m++)
		if (m->presence == BROKEN ||
		    (m->presence == PRESENT && r->now - m->heard < QUIET))
			break;
	snprintf(text, sizeof(text), "nobody serves queue %s; %s", queue,
	    m < end ? "a machine is in trouble, see what relay serve says" :
		      "start relay serve on some machine");
	return text;
}

/* All that we say to JetStream's API. */

#include <bsd/stdlib.h>
#include <bsd/string.h>
#include <inttypes.h>
#include <stdio.h>

#include "feed.h"

#define NANOSECONDS(ms) (1000000LL * (ms))
#define PULL_MAX 256 /* items on their way: well within a server's buffer */

#define NO_SUCH_CONSUMER 10014
#define NO_SUCH_STREAM 10059
#define NOT_A_CLUSTER 10074

static const char *
noun(const struct feed *f)
{
	return f->kind == K_JOBS ? "job" : "verdict";
}

/* Jobs are consumed by a pin, and verdicts by a run. */
void
feed_init(struct feed *f, struct bus *b, enum kind kind, const char *consumer)
{
	const char *queue = b->options->queue;

	*f = (struct feed){ .bus = b, .kind = kind, .replicas = 3 };
	strlcpy(f->consumer, consumer, sizeof(f->consumer));
	snprintf(
	    f->stream, sizeof(f->stream), "proofgate_%s_%ss", queue, noun(f));
	snprintf(f->subject, sizeof(f->subject), "proofgate.%s.%s.%s", queue,
	    noun(f), consumer);
}

static void
ask_stream(struct feed *f, const char *verb, enum kind kind)
{
	char subject[SUBJECT_SIZE];

	snprintf(
	    subject, sizeof(subject), "$JS.API.STREAM.%s.%s", verb, f->stream);
	bus_ask(f->bus, subject, kind, 0);
}

static void
ask_consumer(struct feed *f, const char *verb, enum kind kind, int64_t now)
{
	char subject[SUBJECT_SIZE];

	snprintf(subject, sizeof(subject), "$JS.API.CONSUMER.%s.%s.%s", verb,
	    f->stream, f->consumer);
	bus_ask(f->bus, subject, kind, now);
}

static void
create_stream(struct feed *f)
{
	buf_printf(bus_compose(f->bus),
	    "{\"name\":\"%s\",\"subjects\":[\"proofgate.%s.%s.>\"],"
	    "\"retention\":\"workqueue\",\"storage\":\"file\","
	    "\"max_age\":%lld,\"num_replicas\":%d}",
	    f->stream, f->bus->options->queue, noun(f), NANOSECONDS(LIFETIME),
	    f->replicas);
	ask_stream(f, "CREATE", f->kind);
}

/* No max_deliver: a job that JetStream gave up on would have no verdict. */
static void
create_consumer(struct feed *f, int64_t now)
{
	buf_printf(bus_compose(f->bus),
	    "{\"stream_name\":\"%s\",\"config\":{\"durable_name\":\"%s\","
	    "\"filter_subject\":\"%s.*\",\"deliver_policy\":\"all\","
	    "\"ack_policy\":\"explicit\",\"ack_wait\":%lld,"
	    "\"max_ack_pending\":-1,\"max_waiting\":%d,"
	    "\"inactive_threshold\":%lld}}",
	    f->stream, f->consumer, f->subject,
	    NANOSECONDS(f->kind == K_JOBS ? LEASE : QUIET),
	    f->kind == K_JOBS ? CLAIMED_WORKERS_MAX : 4 * PULL_MAX,
	    NANOSECONDS(LIFETIME));
	ask_consumer(f, "DURABLE.CREATE", f->kind, now);
}

/* To be called each tick. */
void
feed_tend(struct feed *f, bool reconnected, int64_t now)
{
	if (reconnected)
		f->round_end = 0;
	else if (now < f->next_look)
		return;
	f->next_look = now + (feed_ready(f, now) ? BEAT : 2 * TICK);
	bus_compose(f->bus);
	ask_consumer(f, "INFO", f->kind, now);
}

/* Why JetStream did not do as it was asked. */
void
feed_refusal(const struct letter *l, char out[256])
{
	const struct json *error = json_get(l->head, "error");
	struct buf text = { 0 };

	if (json_string(json_get(error, "description"), &text) == -1)
		buf_puts(&text,
		    "not available; start nats-server with -js, "
		    "and in a cluster at least two");
	snprintf(out, 256, "JetStream: %s", buf_str(&text));
	buf_free(&text);
}

static long long
error_code(const struct letter *l)
{
	const struct json *error = json_get(l->head, "error");

	return json_number(json_get(error, "err_code"), 0, INT32_MAX, 0);
}

static void
hear_refusal(struct feed *f, const struct letter *l, int64_t now)
{
	long long code = error_code(l);

	f->seen = 0;
	if (code == NO_SUCH_CONSUMER)
		create_consumer(f, now);
	else if (code == NO_SUCH_STREAM)
		create_stream(f);
	else if (code == NOT_A_CLUSTER && f->replicas > 1) {
		f->replicas = 1;
		create_stream(f);
	} else
		feed_refusal(l, f->refusal);
}

/* Take a letter of the feed's own kind. */
void
feed_hear(struct feed *f, const struct letter *l, int64_t now)
{
	const struct json *floor = json_get(l->head, "ack_floor");
	long long n =
	    json_number(json_get(floor, "stream_seq"), 0, INT64_MAX, -1);

	if (l->head == NULL || json_get(l->head, "error") != NULL)
		hear_refusal(f, l, now);
	else if (n == -1)
		create_consumer(f, now); /* that was the new stream */
	else {
		f->seen = l->number;
		f->floor = n;
		f->backlog = letter_number(l, "num_pending") != 0;
		f->empty =
		    !f->backlog && letter_number(l, "num_ack_pending") == 0;
		*f->refusal = '\0';
	}
}

bool
feed_ready(const struct feed *f, int64_t now)
{
	return f->seen != 0 && f->bus->up_since != 0 && now - f->seen < LEASE;
}

/* Why it is not ready. */
const char *
feed_trouble(const struct feed *f)
{
	return *f->refusal != '\0' ? f->refusal : "JetStream does not answer";
}

/*
 * Keep requests for this many items standing.  An item does not say which
 * request it answers, and a request can be lost, so all those of one round
 * expire together and the count starts afresh.
 */
void
feed_pull(struct feed *f, size_t wanted, int64_t now)
{
	if (!feed_ready(f, now))
		return;
	if (now >= f->round_end) {
		f->round_end = now + BEAT;
		f->asked = 0;
	}
	if (wanted > PULL_MAX)
		wanted = PULL_MAX;
	if (f->asked > wanted / 2 || wanted == 0)
		return;
	buf_printf(bus_compose(f->bus), "{\"batch\":%zu,\"expires\":%lld}",
	    wanted - f->asked, NANOSECONDS(f->round_end - now));
	ask_consumer(f, "MSG.NEXT", K_OTHER, 0);
	f->asked = wanted;
}

/* An item has come. */
void
feed_count(struct feed *f)
{
	if (f->asked > 0)
		f->asked--;
}

/*
 * Remove one item.  Never purge by subject: nats-server 2.9 then makes the
 * stream's consumers skip what other runs have queued.
 */
void
feed_remove(struct feed *f, int64_t sequence)
{
	buf_printf(bus_compose(f->bus),
	    "{\"seq\":%" PRId64 ",\"no_erase\":true}", sequence);
	ask_stream(f, "MSG.DELETE", K_OTHER);
}

/* The same, for a piece of a verdict that we stored for another's run. */
void
feed_remove_verdict(struct bus *b, int64_t sequence)
{
	struct feed f;

	feed_init(&f, b, K_VERDICTS, "");
	feed_remove(&f, sequence);
}

/*
 * Ask for the first of our run's items after this one.  The answer is
 * K_LEFTOVER.  Asking for the last would not do: nats-server 2.9 finds none
 * once one that was last has been removed.
 */
void
feed_find_next(struct feed *f, int64_t sequence)
{
	buf_printf(bus_compose(f->bus),
	    "{\"seq\":%" PRId64 ",\"next_by_subj\":\"%s.%" PRId64 "\"}",
	    sequence + 1, f->subject, f->bus->address);
	ask_stream(f, "MSG.GET", K_LEFTOVER);
}

/* The sequence in that answer, if it is of an item of our run; or 0. */
int64_t
feed_found(const struct feed *f, const struct letter *l)
{
	const struct json *item = json_get(l->head, "message");
	char ours[SUBJECT_SIZE];

	snprintf(
	    ours, sizeof(ours), "%s.%" PRId64, f->subject, f->bus->address);
	if (!json_streq(json_get(item, "subject"), ours))
		return 0;
	return json_number(json_get(item, "seq"), 1, INT64_MAX, 0);
}

/* Ask how many items the stream holds, for all its consumers. */
void
feed_ask_length(struct feed *f)
{
	bus_compose(f->bus);
	ask_stream(f, "INFO", f->kind);
}

/* The answer to that, or -1.  A queue that was never used has no stream. */
int64_t
feed_length(const struct letter *l)
{
	return error_code(l) == NO_SUCH_STREAM ?
	    0 :
	    json_number(json_get(json_get(l->head, "state"), "messages"), 0,
		INT64_MAX, -1);
}

void
feed_delete(struct feed *f)
{
	bus_compose(f->bus);
	ask_consumer(f, "DELETE", K_OTHER, 0);
}

/* Store the letter as a job of our run.  The answer is K_STORED. */
void
feed_store_job(struct feed *f, int64_t number)
{
	char subject[SUBJECT_SIZE];

	snprintf(subject, sizeof(subject), "%s.%" PRId64, f->subject,
	    f->bus->address);
	bus_ask(f->bus, subject, K_STORED, number);
}

/* The same, as a piece of a verdict for another's run. */
void
feed_store_verdict(struct bus *b, int64_t run, int64_t number)
{
	char subject[SUBJECT_SIZE];

	snprintf(subject, sizeof(subject),
	    "proofgate.%s.verdict.%" PRId64 ".%" PRId64, b->options->queue, run,
	    run);
	bus_ask(b, subject, K_STORED, number);
}

/* How often an item has been delivered.  Newer servers add words in front. */
int64_t
feed_deliveries(const char *receipt)
{
	const char *word[12] = { receipt };
	size_t n = 1;

	while (n < nitems(word) && (receipt = strchr(receipt, '.')) != NULL)
		word[n++] = ++receipt;
	return n < 9 ? INT64_MAX : strtoll(word[n == 9 ? 4 : 6], NULL, 10);
}

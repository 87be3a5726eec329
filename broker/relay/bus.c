#include <sys/eventfd.h>
#include <sys/queue.h>

#include <bsd/stdlib.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "bus.h"

static const char *const kinds[K_UNKNOWN] = {
	[K_JOBS] = "jobs",
	[K_VERDICTS] = "verdicts",
	[K_STORED] = "stored",
	[K_LEFTOVER] = "leftover",
	[K_OTHER] = "other",
	[K_ITEM] = "item",
	[K_ROLL] = "roll",
	[K_HERE] = "here",
	[K_LEFT] = "left",
	[K_CLAIM] = "claim",
	[K_GRANT] = "grant",
};

/* All that the library's threads share with ours. */
struct arrival {
	STAILQ_ENTRY(arrival) link;
	natsMsg *message;
};
static STAILQ_HEAD(, arrival) mailbox = STAILQ_HEAD_INITIALIZER(mailbox);
static pthread_mutex_t mailbox_lock = PTHREAD_MUTEX_INITIALIZER;

static void
arrive(natsConnection *c, natsSubscription *s, natsMsg *message, void *arg)
{
	const struct bus *b = arg;
	struct arrival *a = need(malloc(sizeof(*a)));
	bool first;

	(void)c;
	(void)s;
	a->message = message;
	pthread_mutex_lock(&mailbox_lock);
	first = STAILQ_EMPTY(&mailbox);
	STAILQ_INSERT_TAIL(&mailbox, a, link);
	pthread_mutex_unlock(&mailbox_lock);
	if (first)
		eventfd_write(b->bell, 1);
}

static natsMsg *
collect(const struct bus *b)
{
	natsMsg *message = NULL;
	struct arrival *a;
	eventfd_t rung;

	pthread_mutex_lock(&mailbox_lock);
	if ((a = STAILQ_FIRST(&mailbox)) != NULL) {
		STAILQ_REMOVE_HEAD(&mailbox, link);
		message = a->message;
	} else
		eventfd_read(b->bell, &rung);
	pthread_mutex_unlock(&mailbox_lock);
	free(a);
	return message;
}

static char *
address_of(const struct bus *b, char subject[SUBJECT_SIZE], int64_t address,
    enum kind kind, int64_t number)
{
	snprintf(subject, SUBJECT_SIZE,
	    "proofgate.%s.to.%" PRId64 ".%s.%" PRId64, b->options->queue,
	    address, kinds[kind], number);
	return subject;
}

/* Receive the letters to an address: of one kind, or K_UNKNOWN for all. */
natsStatus
bus_listen(struct bus *b, int64_t address, enum kind kind)
{
	char subject[SUBJECT_SIZE];
	natsSubscription *s;

	snprintf(subject, sizeof(subject), "proofgate.%s.to.%" PRId64 ".%s.*",
	    b->options->queue, address, kind == K_UNKNOWN ? "*" : kinds[kind]);
	return natsConnection_Subscribe(&s, b->connection, subject, arrive, b);
}

/* An item keeps the subject that it was stored under, and has a receipt. */
static void
sort(struct letter *l, natsMsg *message)
{
	const char *reply = natsMsg_GetReply(message);
	char kind[16], number[24];

	if (reply != NULL && strncmp(reply, "$JS.ACK.", 8) == 0) {
		l->kind = K_ITEM;
		l->receipt = reply;
	} else if (sscanf(natsMsg_GetSubject(message),
		       "proofgate.%*[^.].to.%*[^.].%15[^.].%23s", kind,
		       number) == 2) {
		for (l->kind = 0;
		     l->kind < K_UNKNOWN && strcmp(kind, kinds[l->kind]) != 0;)
			l->kind++;
		if (l->kind == K_ITEM)
			l->kind = K_UNKNOWN;
		l->number = strtonum(number, 0, INT64_MAX, NULL);
	}
}

/*
 * We ask the server something every beat.  One that is stopped or cut off
 * answers nothing, yet its connection stands.
 */
bool
bus_stalled(const struct bus *b, int64_t now)
{
	return now - b->heard > STALLED;
}

/* After a stall, the silence of our peers counts afresh. */
bool
bus_take(struct bus *b, struct letter *l, int64_t now)
{
	const char *data;
	size_t head, len;

	natsMsg_Destroy(b->taken);
	if ((b->taken = collect(b)) == NULL)
		return false;
	if (b->up_since != 0 && bus_stalled(b, now))
		b->up_since = now;
	b->heard = now;
	*l = (struct letter){ .kind = K_UNKNOWN, .body = "" };
	sort(l, b->taken);
	if ((len = (size_t)natsMsg_GetDataLength(b->taken)) == 0)
		return true;
	data = natsMsg_GetData(b->taken);
	if ((head = strnlen(data, len)) < len) {
		l->body = data + head + 1;
		l->len = len - head - 1;
	}
	l->head = json_parse(&b->doc, data, head, 0);
	return true;
}

/* Begin a letter: write its head here, and then send it. */
struct buf *
bus_compose(struct bus *b)
{
	buf_reset(&b->out);
	return &b->out;
}

/* Add as much of a body as one letter holds. */
void
bus_enclose(struct bus *b, const char *body, size_t len)
{
	buf_putc(&b->out, '\0');
	buf_add(&b->out, body, len < b->piece ? len : b->piece);
}

/* Send the letter to another relay. */
void
bus_tell(struct bus *b, int64_t address, enum kind kind, int64_t number)
{
	char subject[SUBJECT_SIZE];

	if (b->up_since != 0)
		natsConnection_Publish(b->connection,
		    address_of(b, subject, address, kind, number), b->out.data,
		    (int)b->out.len);
}

/* Send the letter to JetStream, whose answer will bear this kind and number. */
void
bus_ask(struct bus *b, const char *subject, enum kind kind, int64_t number)
{
	char reply[SUBJECT_SIZE];

	if (b->up_since != 0)
		natsConnection_PublishRequest(b->connection, subject,
		    address_of(b, reply, b->address, kind, number), b->out.data,
		    (int)b->out.len);
}

/* Tell JetStream what has become of an item. */
void
bus_answer(struct bus *b, const char *receipt, const char *word)
{
	if (b->up_since != 0)
		natsConnection_PublishString(b->connection, receipt, word);
}

/* A count in the head, or -1. */
int64_t
letter_number(const struct letter *l, const char *key)
{
	return json_number(json_get(l->head, key), 0, INT64_MAX, -1);
}

/* Positive, and for all purposes unique. */
int64_t
random_number(void)
{
	return (int64_t)arc4random() << 31 | arc4random() | 1;
}

/*
 * The connection to NATS, as letters that one poll loop sends and takes.
 * Sending never waits for an answer and may silently fail: whoever needs one
 * asks again.  A letter is a JSON head, then perhaps a NUL and a body.  Each
 * process has a random address, and its subjects are
 * proofgate.QUEUE.to.ADDRESS.KIND.NUMBER.
 */

#ifndef BUS_H
#define BUS_H

#include <nats/nats.h>

#include "base/json.h"
#include "relay.h"

#define SUBJECT_SIZE 256
#define EVERYONE 0 /* an address */

#define NO_ANSWER \
	"the server does not answer; is nats-server stopped or cut off?"

enum kind {
	K_JOBS,	    /* JetStream, about the consumer of jobs */
	K_VERDICTS, /* ... and of verdicts */
	K_STORED,   /* ... and about a message that it was to store */
	K_LEFTOVER, /* ... and about a verdict left of a run */
	K_OTHER,    /* ... and about anything else, which we ignore */
	K_ITEM,	    /* a job {run, job, size}, with the plan if it fits; or a
		       piece of a verdict {job, ticket, offset, size, imports} */
	K_ROLL,	    /* a submitter, to everyone: {run}, and last {over} */
	K_HERE,	    /* each machine: {machine, pin, workers, held}, and for
		       relay status {jobs, verdicts} */
	K_LEFT,	    /* a machine, to everyone: {machine, why} */
	K_CLAIM,    /* a machine: {machine, job, offset, busy, broker} */
	K_GRANT,    /* the submitter: {answer, offset, size}, and a piece */
	K_UNKNOWN
};

/* Good until the next bus_take(). */
struct letter {
	enum kind kind;
	int64_t number;
	const char *receipt;	 /* of an item: where to acknowledge it */
	const struct json *head; /* NULL if there was nobody to answer */
	const char *body;
	size_t len;
};

struct bus {
	const struct options *options;
	int64_t address;
	int bell;	   /* readable when there may be letters */
	int64_t up_since;  /* 0 while there is no connection */
	int64_t heard;	   /* when the last letter came */
	size_t piece;	   /* the longest body that the server takes */
	char trouble[256]; /* why there is no connection */

	enum kind broadcast;
	natsOptions *settings;
	natsConnection *connection;
	int64_t next_try;
	uint64_t reconnects;
	natsMsg *taken;
	struct json_doc doc;
	struct buf out;
};

/* connect.c */
int bus_open(struct bus *, const struct options *, enum kind);
bool bus_tend(struct bus *, int64_t);
void bus_close(struct bus *);

/* bus.c */
natsStatus bus_listen(struct bus *, int64_t, enum kind);
bool bus_take(struct bus *, struct letter *, int64_t);
bool bus_stalled(const struct bus *, int64_t);
struct buf *bus_compose(struct bus *);
void bus_enclose(struct bus *, const char *, size_t);
void bus_tell(struct bus *, int64_t, enum kind, int64_t);
void bus_ask(struct bus *, const char *, enum kind, int64_t);
void bus_answer(struct bus *, const char *, const char *);
int64_t letter_number(const struct letter *, const char *);
int64_t random_number(void);

#endif

/*
 * A queue is two JetStream work queues, one of jobs and one of verdicts, with
 * a consumer for each pin on the first and for each run on the second.  They
 * deliver at least once.  The submitter makes that exactly once: it keeps
 * every plan until the verdict is in, sends again what the queue has lost,
 * and alone decides what becomes of a job that comes up a second time.
 */

#ifndef RELAY_H
#define RELAY_H

#include <stdbool.h>

#include "base/list.h"
#include "cli/diag.h"
#include "format/framed.h"
#include "format/pin.h"
#include "format/verdict.h"

/* Times, in milliseconds. */
#define TICK 250	   /* between looks at the clock */
#define BEAT 1000	   /* between roll calls, and signs of progress */
#define STALLED 2000	   /* without a letter, and the server has stalled */
#define QUIET 4000	   /* of silence, and a peer is taken for gone */
#define LEASE 10000	   /* of silence, and a machine's jobs go to others */
#define ABANDONED 15000	   /* of silence, and a run's jobs are dropped */
#define LIFETIME 3600000LL /* of anything that is left on the server */

#define PIECE_MAX (128 * KIB) /* of a plan or a verdict, in one message */
#define VERDICT_MAX (1024 * MIB)
#define CLAIMED_WORKERS_MAX 65536
#define QUEUE_MAX 32 /* characters in a queue's name */

struct options {
	const char *server;
	const char *queue;
	const char *credentials;
	long long wait;	 /* in seconds */
	const char *pin; /* this and the next three: submit */
	bool keep_order;
	bool code;
	bool file;
	struct list broker; /* serve: the command line */
};

int serve(const struct options *);
int submit(const struct options *);
int queue_status(const struct options *);

#endif

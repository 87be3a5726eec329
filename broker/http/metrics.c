/* Counts, in Prometheus's text format. */

#include <inttypes.h>

#include "metrics.h"
#include "verifier.h"

#define STATUS_END 600

static uint64_t hangups, replies[STATUS_END], verdicts[VERDICT_INVALID];

void
metrics_count_reply(unsigned status)
{
	replies[status]++;
}

void
metrics_count_hangup(void)
{
	hangups++;
}

void
metrics_count_verdict(enum verdict_kind kind)
{
	verdicts[kind]++;
}

static void
describe(struct buf *b, const char *name, const char *help)
{
	buf_printf(b, "# HELP proofgate_%s %s\n# TYPE proofgate_%s %s\n", name,
	    help, name, has_suffix(name, "_total") ? "counter" : "gauge");
}

static void
put(struct buf *b, const char *name, uint64_t value, const char *help)
{
	describe(b, name, help);
	buf_printf(b, "proofgate_%s %" PRIu64 "\n", name, value);
}

/* The last two are the requests in hand, and the memory that they hold. */
void
metrics_put(struct buf *b, size_t requests, size_t bytes)
{
	enum verdict_kind kind;
	unsigned status;

	put(b, "up", verifier_health() == HEALTH_UP, "Whether Lean can judge.");
	put(b, "requests", requests, "Requests in hand.");
	put(b, "request_bytes", bytes, "Memory that those requests hold.");
	put(b, "jobs", broker_running(), "Jobs that broker has.");
	put(b, "restarts_total", verifier_failures(), "Failures of broker.");
	put(b, "hangups_total", hangups,
	    "Requests whose client left before the last verdict.");
	describe(b, "verdicts_total", "Verdicts on clients' jobs.");
	for (kind = VERDICT_ACCEPT; kind < VERDICT_INVALID; kind++)
		buf_printf(b,
		    "proofgate_verdicts_total{verdict=\"%s\"} %" PRIu64 "\n",
		    verdict_name(kind), verdicts[kind]);
	describe(b, "replies_total", "Replies, by their HTTP status.");
	for (status = 0; status < STATUS_END; status++)
		if (replies[status] > 0)
			buf_printf(b,
			    "proofgate_replies_total{code=\"%u\"} %" PRIu64
			    "\n",
			    status, replies[status]);
}

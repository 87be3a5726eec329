/*
 * Keeping a broker running.  A new one is trusted with requests once it has
 * accepted a canary.  If the first never does, the set-up is wrong and httpgate
 * stops; any later one is replaced, after a pause.
 *
 * broker outlives imports that keep failing, which may be one client's or the
 * ones that all use.  Another canary tells which, while requests go on.
 */

#include <sys/param.h>

#include <stdlib.h>

#include "cli/diag.h"
#include "proc/loop.h"
#include "verifier.h"

#define FIRST_PAUSE_MS 50
#define LONGEST_PAUSE_MS 5000

static const struct options *options;
static enum health health;
static struct batch *canary;
static bool has_been_up;
static int64_t pause_ms = FIRST_PAUSE_MS, restart_at;
static uint64_t failures;

void
verifier_init(const struct options *o)
{
	options = o;
}

enum health
verifier_health(void)
{
	return health;
}

uint64_t
verifier_failures(void)
{
	return failures;
}

/* It loads --imports, and is new each time, so that no ledger can answer it. */
static void
start_canary(void)
{
	struct buf job = { 0 };
	size_t i;

	buf_puts(&job,
	    "{\"id\":\"httpgate-canary\",\"sample\":{\"trial\":true},"
	    "\"proof\":\"");
	for (i = 0; i < options->imports.count; i++)
		buf_printf(&job, "import %s\\n", options->imports.v[i]);
	buf_printf(&job, "theorem canary_%08x : True := True.intro\"}\n",
	    arc4random());
	canary = batch_start(&job, PROGRAM_SNIPPET_GATE, 0);
}

/* "why" is NULL if broker itself has failed; it has then said why. */
static void
go_down(const char *why)
{
	bool misused = canary != NULL && canary->status == EXIT_USAGE;
	int status;

	if (why != NULL)
		say("the canary failed: %s", why);
	batch_free(canary);
	canary = NULL;
	batches_break("the verifier failed; try again");
	status = broker_end();
	if (!has_been_up)
		stop(
		    misused || status == EXIT_USAGE ? EXIT_USAGE : EXIT_MACHINE,
		    "the verifier will not start");
	else
		say("the verifier ended with status %d; starting it again",
		    status);
	health = HEALTH_DOWN;
	failures++;
	restart_at = now_ms() + pause_ms;
	pause_ms = MIN(2 * pause_ms, LONGEST_PAUSE_MS);
}

static void
go_up(void)
{
	batch_free(canary);
	canary = NULL;
	health = HEALTH_UP;
	has_been_up = true;
	pause_ms = FIRST_PAUSE_MS;
}

static void
refuse_canary(const struct job *job)
{
	struct json_doc doc = { 0 };
	struct buf why = { 0 };
	struct verdict v;

	verdict_read(&v,
	    json_parse(
		&doc, job->verdict.data, job->verdict.len, JSON_WRAPPED));
	if (!message_first_error(v.messages, &why))
		json_put(&why, v.reasons);
	go_down(buf_str(&why));
	buf_free(&why);
	json_free(&doc);
}

/* Take in what broker has written. */
void
verifier_read(void)
{
	const struct job *job;

	if (health == HEALTH_DOWN)
		return;
	if (broker_read() == -1)
		go_down(NULL);
	else if (canary == NULL || (job = batch_peek(canary)) == NULL)
		return;
	else if (job->kind == VERDICT_ACCEPT)
		go_up();
	else
		refuse_canary(job);
}

/* Start what is due, and give broker what it has room for. */
void
verifier_feed(bool short_of_memory)
{
	if (health == HEALTH_DOWN && !stopping() && loop_due(restart_at)) {
		health = HEALTH_STARTING;
		start_canary();
		if (broker_start(options->relayed) == -1)
			go_down(NULL);
	}
	if (health == HEALTH_UP && canary == NULL && broker_take_doubt())
		start_canary();
	batches_feed(health == HEALTH_UP ? NULL : canary, short_of_memory);
	if (canary != NULL && batch_has_failed(canary))
		go_down(buf_str(&canary->why));
}

void
verifier_watch(void)
{
	if (health == HEALTH_DOWN)
		loop_wake(restart_at);
	child_watch_parent();
	broker_watch();
	batches_watch();
}

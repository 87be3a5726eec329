/*
 * Every verdict names the pin that the run began with, so an engine that
 * starts later must load the same libraries.
 */

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <strings.h>

#include "broker.h"
#include "io.h"
#include "proofgate.h"

#define FRESH_MS 1000 /* how long the first look serves the first engines */

static struct buf hash;
static int64_t first_at;
static int64_t confirmed_at; /* when the last good look began */
static int64_t began_at, retry_at;
static long long failures;
static struct child check = { -1, { -1, -1, -1 } };
static struct lines report = { .max = MIB };

static int
hash_of(struct buf *out, const char *text, const char *member)
{
	struct json_doc doc = { 0 };
	const struct json *pin = json_parse(&doc, text, strlen(text), 0);
	int result;

	if (member != NULL)
		pin = json_get(pin, member);
	result = json_string(json_get(pin, "hash"), out);
	json_free(&doc);
	return result;
}

/* Take the spawner's word for the pin.  0, or a status to exit with. */
int
pin_accept(void)
{
	first_at = now_ms();
	if (hash_of(&hash, run.toolchain.pin, NULL) == -1)
		stop(EXIT_MACHINE, "out of memory");
	else if (config.pin != NULL && strcasecmp(config.pin, hash.data) != 0)
		stop(EXIT_MACHINE,
		    "--pin %s: Lean, the libraries or the verifier differ; "
		    "the pin here is %s",
		    config.pin, run.toolchain.pin);
	return run.status;
}

static void
check_failed(const char *why)
{
	struct buf text = { 0 };

	buf_printf(&text, "confirming the pin: libexec/toolchain %s", why);
	fault_strike(began_at, buf_str(&text));
	buf_free(&text);
	retry_at = now_ms() + fault_pace(++failures);
}

static void
on_report(void *unused)
{
	struct buf now = { 0 };
	int status;

	(void)unused;
	if (lines_fill(&report, check.fd[CHILD_STDOUT]) > 0 &&
	    report.in.len <= report.max)
		return;
	if ((status = child_status(&check)) != 0 ||
	    hash_of(&now, buf_str(&report.in), "pin") == -1)
		check_failed(child_describe(status));
	else if (strcmp(now.data, hash.data) != 0)
		stop(EXIT_MACHINE,
		    "Lean, the libraries or the verifier changed during the "
		    "run: the pin was %s and is %s; start broker again",
		    hash.data, now.data);
	else {
		confirmed_at = began_at;
		failures = 0;
	}
	buf_free(&now);
	lines_free(&report);
	child_end(&check);
}

/* Has the pin been seen to hold since then?  If not, that is looked into. */
bool
pin_holds(int64_t since)
{
	if (confirmed_at >= since ||
	    (since < first_at + FRESH_MS && !blame_anything_loaded()))
		return true;
	if (check.lifeline == -1 && now_ms() >= retry_at) {
		began_at = now_ms();
		if (child_start(&check, SPAWN_PIN) == -1)
			check_failed(strerror(errno));
	}
	if (check.lifeline == -1)
		loop_wake(retry_at);
	return false;
}

void
pin_watch(void)
{
	loop_watch(&check.fd[CHILD_STDOUT], POLLIN, on_report, NULL);
}

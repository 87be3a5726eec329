/*
 * Every verdict names the pin that the run began with, so an engine that
 * starts later must load the same libraries.
 */

#include <errno.h>
#include <string.h>

#include "base/io.h"
#include "cli/diag.h"
#include "format/pin.h"
#include "proc/loop.h"
#include "engines.h"

#define FRESH_MS 1000 /* how long the first check serves the first engines */

static const char *hash;
static int64_t first_at;
static int64_t confirmed_at; /* when the last good check began */
static int64_t began_at, retry_at;
static long long failures;
static struct child check = CHILD_NONE;
static struct lines report = { .max = MIB };

/* "pin" is in JSON, and has just been found. */
void
pincheck_init(const char *pin)
{
	first_at = now_ms();
	hash = string_of(pin_hash(parse_for_good(pin, strlen(pin))));
}

static void
check_failed(const char *why)
{
	struct buf text = { 0 };

	buf_printf(&text, "confirming the pin: libexec/toolchain %s", why);
	strike(began_at, buf_str(&text));
	buf_free(&text);
	retry_at = now_ms() + strikes_pause(++failures);
}

static void
on_report(void *unused)
{
	static struct json_doc doc;
	const struct json *pin;
	int status;

	(void)unused;
	if (lines_fill(&report, check.fd[CHILD_STDOUT]) > 0 &&
	    report.in.len <= report.max)
		return;
	pin = json_get(
	    json_parse(&doc, buf_str(&report.in), report.in.len, 0), "pin");
	if ((status = child_status(&check)) != 0 || pin_hash(pin) == NULL)
		check_failed(child_describe(status));
	else if (!pin_is(pin, hash))
		stop(EXIT_MACHINE,
		    "Lean, the libraries or the verifier changed during the "
		    "run: the pin was %s and is %s; start broker again",
		    hash, string_of(pin_hash(pin)));
	else {
		confirmed_at = began_at;
		failures = 0;
	}
	lines_free(&report);
	child_end(&check);
}

/*
 * Has the pin been seen to hold since then?  If not, that is looked into.
 * "first" says that no engine has loaded yet.
 */
bool
pincheck_holds(int64_t since, bool first)
{
	if (confirmed_at >= since || (first && since < first_at + FRESH_MS))
		return true;
	if (check.lifeline == -1 && now_ms() >= retry_at) {
		began_at = now_ms();
		if (child_start(&check, CHILD_PIN) == -1)
			check_failed(strerror(errno));
	}
	if (check.lifeline == -1)
		loop_wake(retry_at);
	return false;
}

void
pincheck_watch(void)
{
	loop_watch(&check.fd[CHILD_STDOUT], POLLIN, on_report, NULL);
}

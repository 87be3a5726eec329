/*
 * Whatever a fork sends, in whatever pieces: the worker's result is one line
 * of sound JSON, a prover decides nothing but a refusal, and an accept is
 * clean.
 */

#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "../../worker/worker.h"

#define NONCE "n0nce"
#define CAP 2048

int LLVMFuzzerTestOneInput(const uint8_t *, size_t);

static void
require(bool condition)
{
	if (!condition)
		abort();
}

static bool
receive(struct reply *r, const uint8_t *data, size_t size, size_t piece)
{
	size_t at, n;

	reply_reset(r);
	for (at = 0; at < size; at += n) {
		n = size - at < piece ? size - at : piece;
		buf_add(&r->text, data + at, n);
		if (reply_frame(r, 2 * CAP) != FINE)
			return false;
	}
	return r->whole;
}

static void
check_message(const struct json *message, const struct speaker *speaker)
{
	struct buf text = { 0 };

	require(message->count == 5);
	require(json_streq(json_get(message, "source"), speaker->source));
	require(json_string(json_get(message, "data"), &text) == 0);
	require(utf8_span(text.data, text.len) == text.len);
	require(!speaker->withheld || strncmp(text.data, "(withheld", 9) == 0);
	buf_free(&text);
}

static void
check_result(const struct outcome *r, const struct speaker *speaker)
{
	static struct json_doc doc;
	const struct json *root, *v;
	struct buf line = { 0 };
	struct verdict read;

	verdict_put_result(&line, r);
	require(strchr(line.data, '\n') == NULL);
	require((root = json_parse(&doc, line.data, line.len, 0)) != NULL);
	verdict_read(&read, root);
	require(read.kind == r->verdict);
	require(r->messages.len <= speaker->max);
	JSON_FOREACH(v, json_get(root, "messages"))
		check_message(v, speaker);
	JSON_FOREACH(v, json_get(root, "axioms"))
		require(r->verdict != VERDICT_ACCEPT ||
		    json_streq(v, "propext") || json_streq(v, "Quot.sound") ||
		    json_streq(v, "Classical.choice"));
	buf_free(&line);
}

/* Take it for the answer to each of the three requests. */
static void
interpret(const struct json *reply, const struct speaker *speaker)
{
	const struct json *certificate = NULL;
	static struct outcome r;
	long long env = -1;

	outcome_clear(&r);
	if (reply_prepared(reply, speaker, &r, &env) == FINE) {
		require(
		    r.verdict == (env < 0 ? VERDICT_ERROR : VERDICT_INVALID));
		check_result(&r, speaker);
	}
	outcome_clear(&r);
	if (reply_proved(reply, speaker, CAP, &r, &certificate) == FINE) {
		require(r.verdict ==
		    (certificate == NULL ? VERDICT_REJECT : VERDICT_INVALID));
		require(certificate == NULL || certificate->len <= CAP);
		check_result(&r, speaker);
	}
	outcome_clear(&r);
	if (reply_judged(reply, speaker, &r) == FINE) {
		require(r.verdict == VERDICT_REJECT ||
		    (r.verdict == VERDICT_ACCEPT && r.reasons.len == 0));
		check_result(&r, speaker);
	} else
		require(r.verdict == VERDICT_INVALID);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct reply r;
	bool whole = receive(&r, data, size, 1 + size % 7);

	require(receive(&r, data, size, size) == whole);
	if (!whole || reply_open(&r, NONCE) != FINE)
		return 0;
	require(memchr(data, '\n', size) == data + size - 2);
	require(memmem(data, size, NONCE, strlen(NONCE)) != NULL ||
	    memchr(data, '\\', size) != NULL);
	interpret(r.root, &(struct speaker){ "lean", CAP, false });
	interpret(r.root, &(struct speaker){ "judge", CAP, true });
	return 0;
}

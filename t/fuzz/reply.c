/*
 * Whatever a fork sends, in whatever pieces: the worker's result is one line
 * of sound JSON, a prover decides nothing but a refusal, and an accept is
 * clean.
 */

#include <stdlib.h>
#include <string.h>

#include "../../worker/worker.h"
#include "utf8.h"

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
check_message(const struct json *message, const struct voice *voice)
{
	struct buf text = { 0 };

	require(message->count == 5);
	require(json_streq(json_get(message, "source"), voice->source));
	require(json_string(json_get(message, "data"), &text) == 0);
	require(utf8_span(text.data, text.len) == text.len);
	require(!voice->withheld || strncmp(text.data, "(withheld", 9) == 0);
	buf_free(&text);
}

static void
check_result(const struct result *r, const struct voice *voice)
{
	static struct json_doc doc;
	const struct json *root, *v;
	struct buf line = { 0 };

	result_put(&line, r);
	require(strchr(line.data, '\n') == line.data + line.len - 1);
	require((root = json_parse(&doc, line.data, line.len, 0)) != NULL);
	require(verdict_check(root) == r->verdict);
	require(r->messages.len <= voice->max);
	JSON_FOREACH(v, json_get(root, "messages"))
		check_message(v, voice);
	JSON_FOREACH(v, json_get(root, "axioms"))
		require(r->verdict != VERDICT_ACCEPT ||
		    json_streq(v, "propext") || json_streq(v, "Quot.sound") ||
		    json_streq(v, "Classical.choice"));
	buf_free(&line);
}

/* Take it for the answer to each of the three requests. */
static void
interpret(const struct json *reply, const struct voice *voice)
{
	const struct json *certificate = NULL;
	static struct result r;
	long long env = -1;

	result_clear(&r);
	if (reply_prepared(reply, voice, &r, &env) == FINE) {
		require(
		    r.verdict == (env < 0 ? VERDICT_ERROR : VERDICT_INVALID));
		check_result(&r, voice);
	}
	result_clear(&r);
	if (reply_proved(reply, voice, CAP, &r, &certificate) == FINE) {
		require(r.verdict ==
		    (certificate == NULL ? VERDICT_REJECT : VERDICT_INVALID));
		require(certificate == NULL || certificate->len <= CAP);
		check_result(&r, voice);
	}
	result_clear(&r);
	if (reply_judged(reply, voice, &r) == FINE) {
		require(r.verdict == VERDICT_REJECT ||
		    (r.verdict == VERDICT_ACCEPT && r.reasons.len == 0));
		check_result(&r, voice);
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
	interpret(r.root, &(struct voice){ "lean", CAP, false });
	interpret(r.root, &(struct voice){ "judge", CAP, true });
	return 0;
}

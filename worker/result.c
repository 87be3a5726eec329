/* The result of a job.  Messages are rebuilt field by field, never copied. */

#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "proofgate.h"
#include "utf8.h"
#include "worker.h"

#define WITHHELD "(withheld: it could give away the answer)"
#define REPLACEMENT "\xef\xbf\xbd"

/* Forget what was decided, but not the time that it took. */
void
result_clear(struct result *r)
{
	r->verdict = VERDICT_INVALID;
	r->fault = NULL;
	r->lasting = false;
	buf_reset(&r->reasons);
	buf_reset(&r->messages);
	buf_reset(&r->axioms);
}

void
result_settle(struct result *r, const char *reason)
{
	r->verdict = verdict_of_reason(reason);
	buf_reset(&r->reasons);
	json_put_cstring(&r->reasons, reason);
}

/* Not even an escaped surrogate may be left to trip whoever reads it. */
static void
mend(struct buf *to, const char *text, size_t len)
{
	size_t n;

	while ((n = utf8_span(text, len)) < len) {
		buf_add(to, text, n);
		buf_puts(to, REPLACEMENT);
		text += n + 1;
		len -= n + 1;
	}
	buf_add(to, text, len);
}

static void
put_mended(struct buf *b, const char *text, size_t len)
{
	struct buf sound = { 0 };

	mend(&sound, text, len);
	json_put_string(b, sound.data, sound.len);
	b->failed |= sound.failed;
	buf_free(&sound);
}

static bool
put_position(struct buf *b, const struct json *v, const char *otherwise)
{
	long long column, line;

	if (v == NULL || v->type == JSON_NULL)
		buf_puts(b, otherwise);
	else if (json_integer(json_get(v, "line"), 0, INT_MAX, &line) == 0 &&
	    json_integer(json_get(v, "column"), 0, INT_MAX, &column) == 0)
		buf_printf(b, "{\"line\":%lld,\"column\":%lld}", line, column);
	else
		return false;
	return true;
}

/* One message.  "where" is an object with its positions, or NULL. */
static bool
put_message(struct buf *b, const char *source, const char *severity,
    const struct json *where, const char *text, size_t len)
{
	buf_printf(b, "%s{\"source\":\"%s\",\"severity\":\"%s\",\"pos\":",
	    b->len > 0 ? "," : "", source, severity);
	if (!put_position(
		b, json_get(where, "pos"), "{\"line\":1,\"column\":0}"))
		return false;
	json_put_key(b, "endPos");
	if (!put_position(b, json_get(where, "endPos"), "null"))
		return false;
	json_put_key(b, "data");
	put_mended(b, text, len);
	buf_putc(b, '}');
	return true;
}

/* Add a message of the worker's own. */
void
result_say(struct result *r, const char *source, const char *text, size_t len)
{
	put_message(&r->messages, source, "error", NULL, text, len);
}

static const char *
severity_of(const struct json *message)
{
	static const char *const known[] = { "error", "warning", "info",
		"trace" };
	size_t i;

	for (i = 0; i < nitems(known); i++)
		if (json_streq(json_get(message, "severity"), known[i]))
			return known[i];
	return NULL;
}

static enum fate
quote(struct buf *b, const struct json *message, const struct voice *voice)
{
	const struct json *data = json_get(message, "data");
	const char *severity = severity_of(message);
	struct buf text = { 0 };
	enum fate fate = FINE;

	if (severity == NULL || !json_is(data, JSON_STRING))
		return BAD_REPLY;
	if (voice->withheld)
		buf_puts(&text, WITHHELD);
	else
		json_string(data, &text);
	if (!put_message(
		b, voice->source, severity, message, buf_str(&text), text.len))
		fate = BAD_REPLY;
	else if (text.failed || b->failed)
		fate = NO_MEMORY;
	else if (b->len > voice->max)
		fate = OVER_OUTPUT;
	buf_free(&text);
	return fate;
}

/* Add a fork's messages, if any.  On failure the result must be cleared. */
enum fate
result_quote(
    struct result *r, const struct json *messages, const struct voice *voice)
{
	const struct json *message;
	enum fate fate;

	if (messages != NULL && messages->type != JSON_ARRAY)
		return BAD_REPLY;
	if (messages != NULL && messages->len > voice->max)
		return OVER_OUTPUT;
	JSON_FOREACH(message, messages)
		if ((fate = quote(&r->messages, message, voice)) != FINE)
			return fate;
	return FINE;
}

static void
put_array(struct buf *b, const char *key, const struct buf *elements)
{
	json_put_key(b, key);
	buf_putc(b, '[');
	buf_add(b, buf_str(elements), elements->len);
	buf_putc(b, ']');
	b->failed |= elements->failed;
}

void
result_put(struct buf *b, const struct result *r)
{
	buf_putc(b, '{');
	verdict_put(b, r->verdict);
	put_array(b, "reasons", &r->reasons);
	put_array(b, "messages", &r->messages);
	put_array(b, "axioms", &r->axioms);
	if (r->fault != NULL) {
		json_put_key(b, "fault");
		json_put_cstring(b, r->fault);
	}
	if (r->lasting)
		buf_puts(b, ",\"lasting\":true");
	buf_printf(b,
	    ",\"ms\":{\"prove\":%" PRId64 ",\"judge\":%" PRId64
	    ",\"cpu\":%" PRIu64 "}}\n",
	    r->prove_ms, r->judge_ms, r->cpu_ms);
}

void
result_free(struct result *r)
{
	buf_free(&r->reasons);
	buf_free(&r->messages);
	buf_free(&r->axioms);
}

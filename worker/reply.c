/* What counts as a reply.  Nothing here touches a descriptor. */

#include <limits.h>
#include <string.h>

#include "proofgate.h"
#include "worker.h"

void
reply_reset(struct reply *r)
{
	buf_reset(&r->text);
	r->scanned = 0;
	r->whole = false;
	r->root = NULL;
}

/* Call as "text" grows.  A reply is a line, a blank line, and no byte more. */
enum fate
reply_frame(struct reply *r, size_t max)
{
	const char *newline, *text = buf_str(&r->text);
	size_t rest;

	newline = memchr(text + r->scanned, '\n', r->text.len - r->scanned);
	r->scanned = newline != NULL ? (size_t)(newline - text) : r->text.len;
	if (r->scanned > max)
		return OVER_OUTPUT;
	rest = r->text.len - r->scanned;
	r->whole = rest == 2 && newline[1] == '\n';
	return rest < 2 || r->whole ? FINE : BAD_REPLY;
}

/* Parse a whole reply into "root", and see that it answers this request. */
enum fate
reply_open(struct reply *r, const char *nonce)
{
	r->root = json_parse(&r->doc, r->text.data, r->scanned, 0);
	if (r->doc.no_memory)
		return NO_MEMORY;
	if (r->doc.too_large)
		return OVER_OUTPUT;
	return json_streq(json_get(r->root, "nonce"), nonce) ? FINE : BAD_REPLY;
}

/* "env" is set if the problem is valid; if not, that is the result. */
enum fate
reply_prepared(const struct json *reply, const struct voice *voice,
    struct result *result, long long *env)
{
	const struct json *valid = json_get(reply, "valid");

	if (!json_is(valid, JSON_BOOL))
		return BAD_REPLY;
	if (!json_true(valid)) {
		result_clear(result);
		result_settle(result, "reference_invalid");
		result->lasting = true;
		return result_quote(result, json_get(reply, "messages"), voice);
	}
	if (json_integer(json_get(reply, "env"), 0, INT_MAX, env) == -1)
		return BAD_REPLY;
	return FINE;
}

/* A prover may refuse in two ways, or offer a certificate.  That is all. */
enum fate
reply_proved(const struct json *reply, const struct voice *voice, size_t max,
    struct result *result, const struct json **certificate)
{
	const struct json *outcome = json_get(reply, "outcome");
	const struct json *offer = json_get(reply, "certificate");

	if (json_streq(outcome, "compile_error"))
		result_settle(result, "compile_error");
	else if (json_streq(outcome, "sorry"))
		result_settle(result, "sorry");
	else if (!json_streq(outcome, "certificate") ||
	    !json_is(offer, JSON_STRING))
		return BAD_REPLY;
	else if (offer->len > max)
		return OVER_OUTPUT;
	else
		*certificate = offer;
	return result_quote(result, json_get(reply, "messages"), voice);
}

static bool
standard(const struct json *axiom)
{
	return json_streq(axiom, "propext") ||
	    json_streq(axiom, "Classical.choice") ||
	    json_streq(axiom, "Quot.sound");
}

static void
copy_elements(struct buf *b, const struct json *array)
{
	const struct json *v;

	JSON_FOREACH(v, array) {
		if (b->len > 0)
			buf_putc(b, ',');
		json_put_raw(b, v);
	}
}

/* The only place where a result becomes an accept. */
enum fate
reply_judged(
    const struct json *reply, const struct voice *voice, struct result *result)
{
	const struct json *axiom, *axioms = json_get(reply, "axioms");
	const struct json *messages = json_get(reply, "messages");
	enum verdict verdict = verdict_check(reply);
	enum fate fate;

	if (verdict != VERDICT_ACCEPT && verdict != VERDICT_REJECT)
		return BAD_REPLY;
	if (!json_is(axioms, JSON_ARRAY) || !json_is(messages, JSON_ARRAY))
		return BAD_REPLY;
	JSON_FOREACH(axiom, axioms)
		if (!json_is(axiom, JSON_STRING) ||
		    (verdict == VERDICT_ACCEPT && !standard(axiom)))
			return BAD_REPLY;
	if ((fate = result_quote(result, messages, voice)) != FINE)
		return fate;
	copy_elements(&result->reasons, json_get(reply, "reasons"));
	copy_elements(&result->axioms, axioms);
	result->verdict = verdict;
	return FINE;
}

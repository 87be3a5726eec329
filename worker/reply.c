/* What counts as a reply.  Nothing here touches a descriptor. */

#include <limits.h>
#include <string.h>

#include "worker.h"

#define WITHHELD "(withheld: it could give away the answer)"
#define REPORT_MAX 10000 /* sorries, or declarations */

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
	if (r->doc.too_large)
		return OVER_OUTPUT;
	return json_streq(json_get(r->root, "nonce"), nonce) ? FINE : BAD_REPLY;
}

/* Add a fork's messages, if any.  On failure the result must be cleared. */
static enum fate
quote(struct buf *b, const struct json *messages, const struct speaker *speaker)
{
	const struct json *item;
	struct buf text = { 0 };
	enum fate fate = FINE;
	struct message m;

	if (messages != NULL && messages->type != JSON_ARRAY)
		return BAD_REPLY;
	if (messages != NULL && messages->len > speaker->max)
		return OVER_OUTPUT;
	JSON_FOREACH(item, messages) {
		if (!message_read(&m, item, &text)) {
			fate = BAD_REPLY;
			break;
		}
		m.source = speaker->source;
		if (speaker->withheld)
			m.len = strlen(m.text = WITHHELD);
		message_put(b, &m);
		if (b->len > speaker->max) {
			fate = OVER_OUTPUT;
			break;
		}
	}
	buf_free(&text);
	return fate;
}

/* "env" is set if the problem is valid; if not, that is the result. */
enum fate
reply_prepared(const struct json *reply, const struct speaker *speaker,
    struct outcome *result, long long *env)
{
	const struct json *valid = json_get(reply, "valid");

	if (!json_is(valid, JSON_BOOL))
		return BAD_REPLY;
	if (!json_true(valid)) {
		outcome_clear(result);
		outcome_decide(result, "reference_invalid");
		result->lasting = true;
		return quote(
		    &result->messages, json_get(reply, "messages"), speaker);
	}
	*env = json_number(json_get(reply, "env"), 0, INT_MAX, -1);
	return *env == -1 ? BAD_REPLY : FINE;
}

/* A prover may refuse in two ways, or offer a certificate.  That is all. */
enum fate
reply_proved(const struct json *reply, const struct speaker *speaker,
    size_t max, struct outcome *result, const struct json **certificate)
{
	const struct json *outcome = json_get(reply, "outcome");
	const struct json *offer = json_get(reply, "certificate");

	if (json_streq(outcome, "compile_error"))
		outcome_decide(result, "compile_error");
	else if (json_streq(outcome, "sorry"))
		outcome_decide(result, "sorry");
	else if (!json_streq(outcome, "certificate") ||
	    !json_is(offer, JSON_STRING))
		return BAD_REPLY;
	else if (offer->len > max)
		return OVER_OUTPUT;
	else
		*certificate = offer;
	return quote(&result->messages, json_get(reply, "messages"), speaker);
}

/* The rest of a prover's reply, if it was asked for a report. */
enum fate
reply_reported(const struct json *reply, const struct speaker *speaker,
    struct outcome *result, const struct json **certificate)
{
	const struct json *item,
	    *sorries = json_get_as(reply, "sorries", JSON_ARRAY);
	const struct json *written = json_get_as(reply, "written", JSON_ARRAY);

	*certificate = json_get_as(reply, "certificate", JSON_STRING);
	if (sorries == NULL || written == NULL || *certificate == NULL)
		return BAD_REPLY;
	if (sorries->count > REPORT_MAX || written->count > REPORT_MAX)
		return OVER_OUTPUT;
	json_open(&result->details, "sorries", '[');
	JSON_FOREACH(item, sorries)
		if (!message_copy_sorry(&result->details, item,
			speaker->withheld ? WITHHELD : NULL))
			return BAD_REPLY;
	buf_putc(&result->details, ']');
	return result->details.len + written->len > speaker->max / 2 ?
	    OVER_OUTPUT :
	    FINE;
}

static bool
standard(const struct json *axiom)
{
	return json_streq(axiom, "propext") ||
	    json_streq(axiom, "Classical.choice") ||
	    json_streq(axiom, "Quot.sound");
}

/* The only place where a result becomes an accept. */
enum fate
reply_judged(const struct json *reply, const struct speaker *speaker,
    struct outcome *result)
{
	const struct json *axiom;
	struct verdict v;
	enum fate fate;

	verdict_read(&v, reply);
	if (v.kind != VERDICT_ACCEPT && v.kind != VERDICT_REJECT)
		return BAD_REPLY;
	if (v.axioms == NULL || v.messages == NULL || v.fault != NULL)
		return BAD_REPLY;
	JSON_FOREACH(axiom, v.axioms)
		if (!json_is(axiom, JSON_STRING) ||
		    (v.kind == VERDICT_ACCEPT && !standard(axiom)))
			return BAD_REPLY;
	if ((fate = quote(&result->messages, v.messages, speaker)) != FINE)
		return fate;
	outcome_take(result, &v);
	return FINE;
}

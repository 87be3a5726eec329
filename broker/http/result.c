/*
 * A verdict, as one of Kimina's results.
 *
 * Its clients pay for a result unless they find something against it.  Both
 * kinds take an "error", or a message of that severity.  For a sorry the newer
 * looks only at "sorries", and the older only for Lean's warning as it was
 * spelt before 4.28.  So whatever was not accepted gets one of the first two,
 * or both of the last two.
 */

#include <sys/param.h>

#include "format/pin.h"
#include "kimina.h"

#define OLD_SORRY "declaration uses 'sorry'"

/* Did the gate find no theorem, and no other fault?  Then Lean has not run. */
bool
result_needs_filler(const struct verdict *v)
{
	const struct json *message;

	if (!v->self_stated || !verdict_has_reason(v, "target_missing") ||
	    v->reasons->count != 1)
		return false;
	JSON_FOREACH(message, v->messages)
		if (!json_streq(json_get(message, "source"), "gate"))
			return false;
	return true;
}

static void
put_position(struct buf *b, const struct result *r, const struct json *object,
    const char *key)
{
	const struct json *p = json_get(object, key);
	long long line = json_number(json_get(p, "line"), 1, INT_MAX, 0);

	if (line == 0) {
		json_add_value_or_null(b, key, NULL);
		return;
	}
	json_open(b, key, '{');
	json_add_number(b, "line", MAX(line - r->added_lines, 1));
	json_put_member(b, p, "column");
	buf_putc(b, '}');
}

/* Begin an element that has the place of a message or a sorry. */
static void
open_at(struct buf *b, const struct result *r, const struct json *place)
{
	json_open(b, NULL, '{');
	put_position(b, r, place, "pos");
	put_position(b, r, place, "endPos");
}

static void
put_reasons(struct buf *text, const struct verdict *v)
{
	const struct json *reason;

	buf_puts(text, "proofgate:");
	JSON_FOREACH(reason, v->reasons) {
		buf_putc(text, ' ');
		json_string(reason, text);
	}
}

/* An error that stands for the verdict as a whole. */
static void
put_refusal(struct buf *b, const struct verdict *v)
{
	struct buf text = { 0 };

	put_reasons(&text, v);
	json_put_comma(b);
	buf_puts(b, "{\"pos\":{\"line\":1,\"column\":0},\"endPos\":null");
	json_add_string(b, "severity", "error");
	json_add_string(b, "data", text.data);
	buf_putc(b, '}');
	buf_free(&text);
}

/* "sorry" is the first that the client is shown, or NULL. */
static void
put_messages(struct buf *b, const struct result *r, const struct json *sorry)
{
	const struct json *m, *severity;
	const struct verdict *v = r->run;
	bool erred = false, warned = false;

	JSON_FOREACH(m, r->brief ? NULL : v->messages) {
		severity = json_get(m, "severity");
		if (json_streq(json_get(m, "source"), "gate") &&
		    !json_streq(severity, "error"))
			continue;
		erred |= json_streq(severity, "error");
		warned |= json_streq(severity, "warning") &&
		    json_streq(json_get(m, "data"), OLD_SORRY);
		open_at(b, r, m);
		json_put_member(b, m, "severity");
		json_put_member(b, m, "data");
		buf_putc(b, '}');
	}
	if (v->kind == VERDICT_ACCEPT || erred)
		return;
	if (sorry == NULL || !verdict_has_reason(v, "sorry") ||
	    v->reasons->count != 1)
		put_refusal(b, v);
	else if (!warned) {
		open_at(b, r, sorry);
		json_add_string(b, "severity", "warning");
		json_add_string(b, "data", OLD_SORRY);
		buf_putc(b, '}');
	}
}

static void
put_time(struct buf *b, const struct verdict *v)
{
	double ms = json_real(json_get(v->ms, "prove"), 0) +
	    json_real(json_get(v->ms, "judge"), 0);

	json_put_key(b, "time");
	buf_printf(b, "%.3f", ms / 1000);
}

/* The REPL leaves out a list that is empty. */
static void
add_unless_empty(struct buf *b, const char *key, struct buf *elements)
{
	if (elements->len > 0)
		json_add_array(b, key, elements);
	buf_free(elements);
}

static void
put_response(struct buf *b, const struct result *r)
{
	const struct json *sorries = NULL, *sorry;
	struct buf list = { 0 };

	/* An accept may have sorries, which its problem allows for. */
	if (r->run->kind != VERDICT_ACCEPT && !r->brief)
		sorries = json_get_as(r->run->line, "sorries", JSON_ARRAY);
	json_open(b, "response", '{');
	json_add_number(b, "env", 0);
	put_messages(&list, r, json_first(sorries));
	add_unless_empty(b, "messages", &list);
	JSON_FOREACH(sorry, sorries) {
		open_at(&list, r, sorry);
		json_put_member(&list, sorry, "goal");
		buf_putc(&list, '}');
	}
	add_unless_empty(b, "sorries", &list);
	if (r->request->dialect == DIALECT_VERIFY)
		put_time(b, r->run);
	buf_putc(b, '}');
}

/*
 * Clients count a timeout against the proof, and any other "error" against the
 * server.  So a proof that crashes or runs out of memory gets a response.
 */
static bool
put_error(struct buf *b, const struct result *r)
{
	const struct verdict *v = r->run;
	struct buf text = { 0 };

	if (verdict_has_reason(v, "timeout"))
		buf_printf(&text, "Lean REPL command timed out in %g seconds",
		    json_real(json_get(v->limits, "cpu"), r->request->timeout));
	else if (v->kind != VERDICT_ERROR)
		return false;
	else if (snippet_code(r->request, r->snippet) == NULL)
		buf_puts(
		    &text, "proofgate: bad_job: \"code\" must be a string");
	else {
		put_reasons(&text, v);
		buf_puts(&text, ": ");
		message_first_error(r->brief ? NULL : v->messages, &text);
	}
	json_add_string(b, "error", text.data);
	buf_free(&text);
	return true;
}

static void
put_id(struct buf *b, const struct result *r)
{
	const struct json *id = snippet_id(r->request, r->snippet);

	json_put_key(
	    b, r->request->dialect == DIALECT_CHECK ? "id" : "custom_id");
	if (id->type == JSON_NUMBER)
		json_put_string(b, id->raw, id->len);
	else
		json_put(b, id);
}

static void
put_verdict(struct buf *b, const struct result *r)
{
	json_put_key(b, "proofgate");
	if (!r->brief) {
		json_put_raw(b, r->verdict->line);
		return;
	}
	buf_putc(b, '{');
	verdict_put_kind(b, r->verdict->kind);
	json_add_value(b, "reasons", r->verdict->reasons);
	buf_putc(b, '}');
}

void
result_put(struct buf *b, const struct result *r)
{
	buf_putc(b, '{');
	put_id(b, r);
	if (r->request->dialect == DIALECT_CHECK)
		put_time(b, r->run);
	if (!put_error(b, r))
		put_response(b, r);
	if (r->request->debug) {
		json_open(b, "diagnostics", '{');
		json_add_value(b, "repl_uuid", pin_hash(r->run->pin));
		buf_putc(b, '}');
	}
	put_verdict(b, r);
	buf_putc(b, '}');
}

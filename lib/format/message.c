#include <limits.h>
#include <string.h>

#include "base/utf8.h"
#include "format/message.h"

#define REPLACEMENT "\xef\xbf\xbd"

static const char *const sources[] = { "gate", "lean", "judge", "limit", NULL };
static const char *const severities[] = { "error", "warning", "info", NULL };

void
position_put(struct buf *b, const char *key, struct position p)
{
	json_put_key(b, key);
	if (p.line == 0)
		buf_puts(b, "null");
	else
		buf_printf(
		    b, "{\"line\":%lld,\"column\":%lld}", p.line, p.column);
}

/* Invalid bytes are replaced: even escaped, they would trip some readers. */
static void
put_text(struct buf *b, const char *text, size_t len)
{
	struct buf valid = { 0 };
	size_t n;

	while ((n = utf8_span(text, len)) < len) {
		buf_add(&valid, text, n);
		buf_puts(&valid, REPLACEMENT);
		text += n + 1;
		len -= n + 1;
	}
	buf_add(&valid, text, len);
	json_put_string(b, valid.data, valid.len);
	buf_free(&valid);
}

/* Add it to a list that is being written. */
void
message_put(struct buf *b, const struct message *m)
{
	json_open(b, NULL, '{');
	json_add_string(b, "source", m->source);
	json_add_string(
	    b, "severity", m->severity != NULL ? m->severity : "error");
	position_put(
	    b, "pos", m->pos.line > 0 ? m->pos : (struct position){ 1, 0 });
	position_put(b, "endPos", m->end);
	json_put_key(b, "data");
	put_text(b, m->text, m->len);
	buf_putc(b, '}');
}

/* The same for an error about the candidate as a whole. */
void
message_say(struct buf *b, const char *source, const char *text)
{
	message_put(b,
	    &(struct message){
		.source = source, .text = text, .len = strlen(text) });
}

static const char *
one_of(const struct json *v, const char *const *words)
{
	while (*words != NULL && !json_streq(v, *words))
		words++;
	return *words;
}

/* Is it well formed?  An absent one is, and is no position. */
bool
position_read(struct position *p, const struct json *v)
{
	p->line = json_number(json_get(v, "line"), 0, INT_MAX, -1);
	p->column = json_number(json_get(v, "column"), 0, INT_MAX, -1);
	if (p->line != -1 && p->column != -1)
		return true;
	p->line = 0;
	return v == NULL || v->type == JSON_NULL;
}

/*
 * Read what can be read, keeping the text in "storage".  Is all of it well
 * formed?  Lean's own messages have no source, and the gate's is assumed.
 */
bool
message_read(struct message *m, const struct json *v, struct buf *storage)
{
	const struct json *severity = json_get(v, "severity");
	bool sound;

	buf_reset(storage);
	sound = json_string(json_get(v, "data"), storage) == 0;
	sound &= position_read(&m->pos, json_get(v, "pos"));
	sound &= position_read(&m->end, json_get(v, "endPos"));
	if ((m->source = one_of(json_get(v, "source"), sources)) == NULL)
		m->source = "gate";
	m->severity = json_streq(severity, "trace") ?
	    "info" :
	    one_of(severity, severities);
	m->text = buf_str(storage);
	m->len = storage->len;
	return sound && m->severity != NULL;
}

/* Append the text of the first error in a list, if there is one. */
bool
message_first_error(const struct json *list, struct buf *text)
{
	const struct json *v;

	JSON_FOREACH(v, list)
		if (json_streq(json_get(v, "severity"), "error"))
			return json_string(json_get(v, "data"), text) == 0;
	return false;
}

/*
 * Add an element of "sorries" to a list, with "withheld" in place of its goal
 * unless that is NULL.  False if it is malformed.
 */
bool
message_copy_sorry(struct buf *b, const struct json *v, const char *withheld)
{
	struct position end, pos;
	struct buf goal = { 0 };

	if (!position_read(&pos, json_get(v, "pos")) ||
	    !position_read(&end, json_get(v, "endPos")) ||
	    json_string(json_get(v, "goal"), &goal) == -1)
		return false;
	json_open(b, NULL, '{');
	position_put(b, "pos", pos);
	position_put(b, "endPos", end);
	json_put_key(b, "goal");
	if (withheld != NULL)
		json_put_cstring(b, withheld);
	else
		put_text(b, goal.data, goal.len);
	buf_putc(b, '}');
	buf_free(&goal);
	return true;
}

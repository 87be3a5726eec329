#include <string.h>

#include "record.h"
#include "sample.h"

static bool
is_assistant(const struct json *message)
{
	return json_streq(json_get(message, "role"), "assistant");
}

static bool
is_chat(const struct json *v)
{
	return json_is(v, JSON_ARRAY) &&
	    json_get(json_first(v), "role") != NULL;
}

/*
 * Does the field of this name hold several samples?  Messages are one chat,
 * unless they are "completions" and the assistant's alone.
 */
bool
sample_is_list(const struct json *v, const char *name)
{
	const struct json *message;

	if (!is_chat(v))
		return json_is(v, JSON_ARRAY) && v->count > 0;
	JSON_FOREACH(message, v)
		if (!is_assistant(message))
			return false;
	return strcmp(name, "completions") == 0;
}

static enum sample
string(const struct json *v, struct buf *out)
{
	if (json_is(v, JSON_NULL))
		return SAMPLE_TEXT;
	if (!json_is(v, JSON_STRING))
		return SAMPLE_NOT_TEXT;
	if (record_dropped(v))
		return SAMPLE_TOO_LARGE;
	json_string(v, out);
	return SAMPLE_TEXT;
}

/* A string, or parts of which some are text and some, say, reasoning. */
static enum sample
content(const struct json *v, struct buf *out)
{
	const struct json *part, *type;
	enum sample result = SAMPLE_TEXT;

	if (!json_is(v, JSON_ARRAY))
		return string(v, out);
	JSON_FOREACH(part, v) {
		type = json_get(part, "type");
		if (part->type != JSON_OBJECT)
			result = string(part, out);
		else if (type == NULL || json_streq(type, "text") ||
		    json_streq(type, "output_text"))
			result = string(json_get(part, "text"), out);
		if (result != SAMPLE_TEXT)
			break;
	}
	return result;
}

/* A message, or an inference server's choice. */
static enum sample
object(const struct json *v, struct buf *out)
{
	if (json_get(v, "message") != NULL)
		v = json_get(v, "message");
	if (json_get(v, "content") != NULL)
		return content(json_get(v, "content"), out);
	if (is_assistant(v) && json_get(v, "text") == NULL)
		return SAMPLE_TEXT; /* a call of a tool, and no words */
	return string(json_get(v, "text"), out);
}

/* Append one sample's text.  A chat with no answer in it is empty. */
enum sample
sample_text(const struct json *v, struct buf *out)
{
	const struct json *last = NULL, *message;

	if (v->type == JSON_OBJECT)
		return object(v, out);
	if (v->type != JSON_ARRAY)
		return string(v, out);
	if (v->count > 0 && !is_chat(v))
		return SAMPLE_NOT_TEXT;
	JSON_FOREACH(message, v)
		if (is_assistant(message))
			last = message;
	return last != NULL ? object(last, out) : SAMPLE_TEXT;
}

/*
 * Reading a request of Kimina's, and writing a job for each of its snippets.
 * A request is refused only if its results could not be told apart.  Any other
 * fault of a snippet is left for lexgate to find, and costs that snippet alone.
 */

#include <sys/param.h>

#include "format/limits.h"
#include "kimina.h"

static const struct {
	const char *list, *id;
	const char *no_list, *no_id;
	double timeout;
} dialects[] = {
	[DIALECT_CHECK] = { "snippets", "id",
	    "\"snippets\" must be a list, and not empty",
	    "each snippet must have an \"id\" of its own, which is a string",
	    30 },
	[DIALECT_VERIFY] = { "codes", "custom_id", "\"codes\" must be a list",
	    "each of \"codes\" must have a \"custom_id\", which is a string or "
	    "a number",
	    300 },
};

/* A member, unless it is null. */
static const struct json *
given(const struct json *object, const char *name)
{
	const struct json *v = json_get(object, name);

	return json_is(v, JSON_NULL) ? NULL : v;
}

/* NULL if it has none that will do. */
const struct json *
snippet_id(const struct snippets *s, const struct json *snippet)
{
	const struct json *id = json_get(snippet, dialects[s->dialect].id);

	if (s->dialect == DIALECT_VERIFY && json_is(id, JSON_NUMBER))
		return id;
	return json_is(id, JSON_STRING) ? id : NULL;
}

/* Likewise. */
const struct json *
snippet_code(const struct snippets *s, const struct json *snippet)
{
	bool old = s->dialect == DIALECT_VERIFY && given(snippet, "proof");

	return json_get_as(snippet, old ? "proof" : "code", JSON_STRING);
}

/* They are unique if they are so as the keys of an object. */
static bool
has_unique_ids(const struct snippets *s)
{
	const struct json *snippet;
	struct json_doc doc = { 0 };
	struct buf keys = { 0 };
	bool unique;

	buf_putc(&keys, '{');
	JSON_FOREACH(snippet, s->list) {
		json_put_comma(&keys);
		json_put(&keys, snippet_id(s, snippet));
		buf_puts(&keys, ":0");
	}
	buf_putc(&keys, '}');
	unique = json_unique(json_parse(&doc, keys.data, keys.len, JSON_LAX));
	json_free(&doc);
	buf_free(&keys);
	return unique;
}

/* Returns NULL, or what is wrong.  Either way, free "doc" afterwards. */
const char *
snippets_read(struct snippets *s, enum dialect dialect, const struct buf *body)
{
	const struct json *snippet, *timeout;

	*s = (struct snippets){ .dialect = dialect };
	s->root = json_parse(&s->doc, buf_str(body), body->len, JSON_LAX);
	if (s->root == NULL)
		return s->doc.error;
	s->list = json_get_as(s->root, dialects[dialect].list, JSON_ARRAY);
	if (s->list == NULL ||
	    (dialect == DIALECT_CHECK && s->list->count == 0))
		return dialects[dialect].no_list;
	JSON_FOREACH(snippet, s->list)
		if (snippet_id(s, snippet) == NULL)
			return dialects[dialect].no_id;
	if (dialect == DIALECT_CHECK && !has_unique_ids(s))
		return dialects[dialect].no_id;
	timeout = given(s->root, "timeout");
	s->timeout = timeout != NULL ? json_real(timeout, -1) :
				       dialects[dialect].timeout;
	if (s->timeout < 0)
		return "\"timeout\" must be a number of seconds";
	s->debug = json_true(json_get(s->root, "debug"));
	return NULL;
}

/* A report and the request's timeout, unless the snippet says otherwise. */
static void
put_options(struct buf *b, const struct snippets *s, const struct json *snippet)
{
	const struct json *key, *own = given(snippet, "proofgate");

	json_put_key(b, "proofgate");
	if (own != NULL && own->type != JSON_OBJECT) {
		json_put(b, own);
		return;
	}
	buf_putc(b, '{');
	if (given(own, "report") == NULL)
		json_add_bool(b, "report", true);
	if (given(own, "time") == NULL && s->timeout > 0) {
		json_put_key(b, "time");
		buf_printf(b, "%g", MIN(MAX(s->timeout, 0.001), DAY));
	}
	JSON_FOREACH_MEMBER(key, own)
		if (key[1].type != JSON_NULL) {
			json_put_comma(b);
			json_put(b, key);
			buf_putc(b, ':');
			json_put(b, key + 1);
		}
	buf_putc(b, '}');
}

/* Returns what header_rewrite() does. */
static int
put_rewritten(struct buf *b, const struct json *code,
    const struct list *imports, bool filler)
{
	struct buf after = { 0 }, before = { 0 };
	int added_lines;

	json_string(code, &before);
	added_lines = header_rewrite(&after, &before, imports, filler);
	json_put_string(b, after.data, after.len);
	buf_free(&before);
	buf_free(&after);
	return added_lines;
}

/*
 * Append one line, for which lexgate writes exactly one.  A snippet that has a
 * statement is left as it is, since the problem chooses the imports.  For the
 * last two arguments and the result, see header_rewrite().
 */
int
snippet_put_job(struct buf *b, const struct snippets *s,
    const struct json *snippet, const struct list *imports, bool filler)
{
	const struct json *code = snippet_code(s, snippet);
	bool stated = given(snippet, "statement") != NULL;
	int added_lines = 0;

	buf_puts(b, "{\"id\":");
	json_put(b, snippet_id(s, snippet));
	json_put_member(b, snippet, "problem_id");
	json_put_member(b, snippet, "meta");
	if (stated) {
		json_put_member(b, snippet, "header");
		json_put_member(b, snippet, "statement");
		json_put_member(b, snippet, "answer");
	}
	put_options(b, s, snippet);
	if (code != NULL) {
		json_put_key(b, "proof");
		if (stated)
			json_put(b, code);
		else
			added_lines = put_rewritten(b, code, imports, filler);
	}
	buf_puts(b, "}\n");
	return added_lines;
}

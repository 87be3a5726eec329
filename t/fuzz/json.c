/* The JSON parser and writer, each held against the other. */

#include "base/json.h"
#include "base/utf8.h"
#include "fuzz.h"

/* Whatever was parsed is written as strict JSON, which is written the same. */
static void
check_rewrite(const struct json *v)
{
	struct json_doc doc = { 0 };
	struct buf once = { 0 }, twice = { 0 };
	const struct json *again;

	json_put(&once, v);
	assert(strchr(once.data, '\n') == NULL);
	if ((again = json_parse(&doc, once.data, once.len, 0)) != NULL) {
		assert(again->type == v->type && again->span == v->span);
		json_put(&twice, again);
		assert(same_bytes(&twice, once.data, once.len));
	} else /* mending can make two keys one */
		assert(strcmp(doc.error, "a key is repeated") == 0);
	json_free(&doc);
	buf_free(&once);
	buf_free(&twice);
}

/* The two decoders agree. */
static void
check_strings(const struct json *root)
{
	const struct json *v;
	struct buf text = { 0 };

	for (v = root; v < root + root->span; v++) {
		buf_reset(&text);
		if (json_string(v, &text) == 0)
			assert(json_streq(v, text.data) ==
			    (strlen(text.data) == text.len));
	}
	buf_free(&text);
}

/* Valid text comes back as it was, and invalid text comes back invalid. */
static void
check_quoting(const char *text, size_t len)
{
	struct json_doc doc = { 0 };
	struct buf back = { 0 }, quoted = { 0 };
	int decoded;

	json_put_string(&quoted, text, len);
	decoded =
	    json_string(json_parse(&doc, quoted.data, quoted.len, 0), &back);
	assert(decoded == 0);
	if (utf8_span(text, len) == len)
		assert(same_bytes(&back, text, len));
	else
		assert(utf8_span(back.data, back.len) == utf8_span(text, len));
	json_free(&doc);
	buf_free(&back);
	buf_free(&quoted);
}

/* The quick way agrees with the plain one. */
static void
check_span(const char *text, size_t len)
{
	size_t i = 0, n;
	uint32_t c;

	while ((n = utf8_decode(text + i, len - i, &c)) > 0)
		i += n;
	assert(utf8_span(text, len) == i);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	const char *text = (const char *)data;
	struct json_doc doc = { 0 };
	bool strict = json_parse(&doc, text, len, 0) != NULL;
	const struct json *root = json_parse(&doc, text, len, JSON_LAX);

	assert(!strict || (root != NULL && utf8_span(text, len) == len));
	if (root != NULL) {
		check_rewrite(root);
		check_strings(root);
	}
	check_quoting(text, len);
	check_span(text, len);
	json_free(&doc);
	return 0;
}

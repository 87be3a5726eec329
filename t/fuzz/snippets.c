/*
 * httpgate's reader of Kimina's requests.  Whatever the body, each snippet
 * becomes one line of strict JSON that keeps its id, and no rewriting of its
 * imports loses a line or the end of its code.
 */

#include "../../broker/http/kimina.h"
#include "fuzz.h"

static size_t
count_lines(const struct buf *b)
{
	size_t i, n = 0;

	for (i = 0; i < b->len; i++)
		n += b->data[i] == '\n';
	return n;
}

static void
check_rewrite(const struct buf *code, const struct list *imports, bool filler)
{
	struct buf b = { 0 }, whole = { 0 };
	int added;

	buf_add(&whole, code->data, code->len);
	buf_add(&whole, "\0end", 4);
	added = header_rewrite(&b, &whole, imports, filler);
	assert(count_lines(&b) == count_lines(code) + (size_t)added);
	assert(b.len >= 4 && memcmp(b.data + b.len - 4, "\0end", 4) == 0);
	assert(filler || added == 0);
	if (!filler && imports->count == 0 && buf_str(code)[0] != '\xef')
		assert(same_bytes(&b, whole.data, whole.len));
	buf_free(&b);
	buf_free(&whole);
}

static void
check_job(const struct snippets *s, const struct json *snippet,
    const struct list *imports, bool filler)
{
	struct buf id = { 0 }, line = { 0 };
	struct json_doc doc = { 0 };
	const struct json *job, *proof;

	snippet_put_job(&line, s, snippet, imports, filler);
	assert(count_lines(&line) == 1 && line.data[line.len - 1] == '\n');
	job = json_parse(&doc, line.data, line.len, 0);
	assert(json_unique(job));
	json_put(&id, snippet_id(s, snippet));
	assert(same_bytes(&id, job[2].raw, job[2].len));

	/* A list would be several jobs. */
	proof = json_get(job, "proof");
	assert(proof == NULL || proof->type == JSON_STRING);
	json_free(&doc);
	buf_free(&id);
	buf_free(&line);
}

static void
check_request(enum dialect dialect, const struct buf *body,
    const struct list *imports, bool filler)
{
	const struct json *snippet;
	struct snippets s;

	if (snippets_read(&s, dialect, body) == NULL)
		JSON_FOREACH(snippet, s.list)
			check_job(&s, snippet, imports, filler);
	json_free(&s.doc);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	static const char *modules[] = { "Mathlib", "Aesop", NULL };
	struct list imports = { modules, 0 };
	struct buf body = { 0 };
	int i;

	buf_add(&body, data, len);
	for (i = 0; i < 4; i++) {
		imports.count = i & 2;
		check_rewrite(&body, &imports, i & 1);
		check_request(DIALECT_CHECK, &body, &imports, i & 1);
		check_request(DIALECT_VERIFY, &body, &imports, i & 1);
	}
	buf_free(&body);
	return 0;
}

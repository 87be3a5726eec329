/* The fence extractor: reasoning never shows, and fenced code comes whole. */

#include "../../lexgate/input/fence.h"
#include "fuzz.h"

/* Of "before", the text, and "after". */
static bool
extract(const char *before, const char *text, size_t len, const char *after,
    struct buf *code)
{
	struct buf whole = { 0 };
	bool found;

	buf_puts(&whole, before);
	buf_add(&whole, text, len);
	buf_puts(&whole, after);
	buf_reset(code);
	found = fence_extract(whole.data, whole.len, code) == NULL;
	buf_free(&whole);
	return found;
}

static bool
has(const char *text, size_t len, const char *word)
{
	return len > 0 && memmem(text, len, word, strlen(word)) != NULL;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	const char *text = (const char *)data;
	struct buf code = { 0 }, other = { 0 };
	bool found = fence_extract(text, len, &code) == NULL;
	size_t first = fence_first(text, len);

	assert(code.len <= len && (found || code.len == 0));
	assert(!has(code.data, code.len, "</think>"));
	assert(first == len || has(text + first, len - first, "```"));

	assert(extract("```lean\nx\n```\n</think>", text, len, "", &other) ==
	    found);
	assert(same_bytes(&other, code.data, code.len));
	assert(!extract("", text, len, "</think>", &other));
	assert(!extract("", text, len, "<think>", &other));
	assert(extract("", text, len, "</think>```lean\nx\n```", &other));
	assert(same_bytes(&other, "x\n", 2));

	if (!has(text, len, "````") && !has(text, len, "think>")) {
		assert(!extract("````lean4\n", text, len, "", &other));
		assert(extract("````lean4\n", text, len, "\n````", &other));
		other.len--;
		assert(same_bytes(&other, text, len));
	}
	buf_free(&code);
	buf_free(&other);
	return 0;
}

/* From a line to the keys that its values are counted under. */

#include <string.h>

#include "tally.h"

#define BOM "\xef\xbb\xbf"

/* The value, or NULL; good until the next call. */
const struct json *
parse_line(const char *line, size_t len)
{
	static struct json_doc doc;
	size_t skip = len > 3 && memcmp(line, BOM, 3) == 0 ? 3 : 0;

	return json_parse(
	    &doc, line + skip, len - skip, JSON_LAX | JSON_WRAPPED);
}

/* Null is as good as absent. */
const struct json *
given(const struct json *v)
{
	return json_is(v, JSON_NULL) ? NULL : v;
}

/* JSON with a string spelt in one way; good until the next call. */
const char *
key_of(const struct json *v)
{
	static struct buf key, text;

	buf_reset(&key);
	buf_reset(&text);
	if (json_string(v, &text) == 0)
		json_put_string(&key, text.data, text.len);
	else
		json_put(&key, v);
	return key.data;
}

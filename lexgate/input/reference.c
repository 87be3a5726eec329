#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "bounds.h"
#include "record.h"
#include "reference.h"
#include "source.h"
#include "text.h"

#define TOO_LONG "is longer than 1 MiB"

/*
 * Normalise and check a trusted text.  Returns NULL, or what is wrong with it.
 */
static const char *
check(struct buf *text)
{
	buf_drop(text, text_bom_len(text->data, text->len));
	text_fix_line_ends(text);
	if (text->len > CODE_MAX)
		return TOO_LONG;
	if (text_valid_len(text) < text->len)
		return "holds a NUL or is not UTF-8; save it as UTF-8";
	if (text_leading_blanks(text->data, text->len) == text->len)
		buf_reset(text);
	return NULL;
}

/* Read a trusted text from a file.  Warns on failure. */
int
reference_load(const char *path, struct buf *text)
{
	struct source s = { .fd = open(path, O_RDONLY | O_CLOEXEC) };
	const char *error;

	if (s.fd == -1) {
		warn("%s", path);
		return -1;
	}
	source_start(&s);
	if (source_slurp(&s, STRING_MAX, text) == -1)
		error = s.error != NULL ? s.error : TOO_LONG;
	else
		error = check(text);
	if (error != NULL)
		warnx("%s: %s", path, error);
	source_free(&s);
	close(s.fd);
	return error == NULL ? 0 : -1;
}

/* Append the header, unless the text begins with it already, and the text. */
static void
join(const struct buf *header, const char *text, size_t len, struct buf *out)
{
	size_t skip = text_leading_blanks(header->data, header->len);
	size_t n = text_trimmed_len(buf_str(header) + skip, header->len - skip);
	size_t at = text_leading_blanks(text, len);

	if (n > 0 &&
	    (len - at <= n || memcmp(text + at, header->data + skip, n) != 0 ||
		text[at + n] != '\n')) {
		buf_add(out, header->data, header->len);
		if (header->data[header->len - 1] != '\n')
			buf_putc(out, '\n');
	}
	buf_add(out, text, len);
}

/* Append a text, after the header if it imports nothing by itself. */
void
reference_add_header(
    const struct buf *header, const struct buf *text, struct buf *out)
{
	if (text_has_imports(buf_str(text)))
		buf_add(out, text->data, text->len);
	else
		join(header, buf_str(text), text->len, out);
}

/* Decode and check a field's text.  Returns its length as given, or -1. */
static ssize_t
take(struct field f, struct buf *out, struct buf *why)
{
	const char *error;
	size_t len = 0;

	buf_reset(out);
	if (f.value == NULL)
		return 0;
	if (record_dropped(f.value))
		error = TOO_LONG;
	else if (f.value->type != JSON_STRING)
		error = "is not a string";
	else {
		json_string(f.value, out);
		len = out->len;
		error = check(out);
	}
	if (error != NULL)
		buf_printf(why, "\"%s\" %s", f.name, error);
	return error == NULL ? (ssize_t)len : -1;
}

/*
 * Read a record's answer, and ignore one that cannot be used: in most datasets
 * it is prose.  If the statement has a hole, the gate reports the lack.
 */
void
reference_answer(
    struct reference *ref, const struct layout *l, const struct json *record)
{
	const struct json *v = layout_find(l, record, PART_ANSWER).value;

	buf_reset(&ref->answer);
	if (json_is(v, JSON_NUMBER) || json_is(v, JSON_BOOL))
		json_put_raw(&ref->answer, v);
	else if (!record_dropped(v) && json_string(v, &ref->answer) == 0 &&
	    check(&ref->answer) != NULL)
		buf_reset(&ref->answer);
}

/* Read a record's own problem; "fallback" is the header for one with none. */
int
reference_read(struct reference *ref, const struct layout *l,
    const struct json *record, const struct buf *fallback, struct buf *why)
{
	struct field f = layout_find(l, record, PART_STATEMENT);
	struct field header = layout_find(l, record, PART_HEADER);
	struct buf *text = &ref->scratch;
	ssize_t given;
	bool imports;

	buf_reset(&ref->statement);
	ref->verbatim = NULL;
	if (take(header, &ref->header, why) == -1 ||
	    (given = take(f, text, why)) == -1)
		return -1;
	if (f.value != NULL && text->len == 0) {
		buf_printf(why, "\"%s\" is empty", f.name);
		return -1;
	}
	imports = text_has_imports(buf_str(text));
	if (imports && strcmp(f.name, "lean4_code") == 0)
		buf_reset(&ref->header);
	if (!imports && ref->header.len == 0)
		buf_add(&ref->header, fallback->data, fallback->len);
	if (text->len > 0)
		join(&ref->header, text->data, text->len, &ref->statement);
	if (text->len == (size_t)given && text->len == ref->statement.len)
		ref->verbatim = f.value;
	return 0;
}

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/list.h"

char *
format(const char *fmt, ...)
{
	va_list ap;
	char *text;

	va_start(ap, fmt);
	if (vasprintf(&text, fmt, ap) == -1)
		text = NULL;
	va_end(ap);
	return need(text);
}

/* The list keeps "item" itself, not a copy. */
void
list_add(struct list *list, const char *item)
{
	if ((list->count & (list->count - 1)) == 0)
		list->v = need(reallocarray(
		    list->v, 2 * list->count + 2, sizeof(*list->v)));
	list->v[list->count++] = item;
	list->v[list->count] = NULL;
}

void
list_add_once(struct list *list, const char *item)
{
	size_t i;

	for (i = list->count; i > 0; i--)
		if (strcmp(list->v[i - 1], item) == 0)
			return;
	list_add(list, item);
}

void
list_extend(struct list *list, const struct list *more)
{
	size_t i;

	for (i = 0; i < more->count; i++)
		list_add(list, more->v[i]);
}

/* The pieces of "text" that are not empty. */
struct list
list_split(const char *text, const char *separators)
{
	struct list list = { 0 };
	size_t len;

	while (*(text += strspn(text, separators)) != '\0') {
		len = strcspn(text, separators);
		list_add(&list, need(strndup(text, len)));
		text += len;
	}
	return list;
}

const char *
list_join(const struct list *list, const char *separator)
{
	struct buf text = { 0 };
	size_t i;

	for (i = 0; i < list->count; i++)
		buf_printf(&text, "%s%s", i > 0 ? separator : "", list->v[i]);
	return buf_str(&text);
}

/* As a member of a JSON object. */
void
list_put(struct buf *out, const char *key, const struct list *list)
{
	size_t i;

	json_open(out, key, '[');
	for (i = 0; i < list->count; i++) {
		json_put_comma(out);
		json_put_cstring(out, list->v[i]);
	}
	buf_putc(out, ']');
}

/* JSON that lasts as long as its text, or NULL if it is none. */
const struct json *
parse_for_good(const char *text, size_t len)
{
	return json_parse(
	    need(calloc(1, sizeof(struct json_doc))), text, len, 0);
}

/* The text of a JSON string; "" for any other value. */
const char *
string_of(const struct json *v)
{
	struct buf text = { 0 };

	json_string(v, &text);
	return buf_str(&text);
}

bool
has_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool
has_suffix(const char *text, const char *suffix)
{
	size_t len = strlen(text), n = strlen(suffix);

	return len >= n && strcmp(text + len - n, suffix) == 0;
}

/* Strings and lists of them.  Without memory there is nothing left to do. */

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "conf.h"
#include "proofgate.h"
#include "toolchain.h"

void *
need(void *memory)
{
	if (memory == NULL)
		errx(EXIT_MACHINE, "out of memory");
	return memory;
}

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

/* A file of this installation. */
const char *
own_file(const char *folder, const char *name)
{
	char path[PATH_MAX];

	if (own_path(path, folder, name) == -1)
		exit(EXIT_MACHINE);
	return format("%s", path);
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
	need(text.failed ? NULL : &text);
	return buf_str(&text);
}

/* As a member of a JSON object. */
void
list_put(struct buf *out, const char *key, const struct list *list)
{
	size_t i;

	json_put_key(out, key);
	buf_putc(out, '[');
	for (i = 0; i < list->count; i++) {
		buf_puts(out, i > 0 ? "," : "");
		json_put_cstring(out, list->v[i]);
	}
	buf_putc(out, ']');
}

/* JSON that lasts as long as its text, or NULL. */
const struct json *
parse(const char *text, size_t len)
{
	return json_parse(
	    need(calloc(1, sizeof(struct json_doc))), text, len, 0);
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

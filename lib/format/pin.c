#include <string.h>

#include "base/plain.h"
#include "format/pin.h"

#define LEAN_NAME_MAX 200

/* Set the hash, once the rest is known.  The options are in "libraries". */
void
pin_seal(struct pin *pin)
{
	struct hash h;

	hash_init(&h);
	hash_string(&h, pin->lean);
	hash_string(&h, pin->libraries);
	hash_string(&h, pin->verifier);
	hash_string(&h, pin->engine);
	hash_end(&h, pin->hash);
}

/* The user's options are spelt out, so that a verdict can be reached again. */
void
pin_put(struct buf *b, const struct pin *pin)
{
	buf_putc(b, '{');
	json_add_string(b, "lean", pin->lean);
	json_add_string(b, "libraries", pin->libraries);
	json_add_string(b, "verifier", pin->verifier);
	json_add_string(b, "engine", pin->engine);
	if (pin->options.count > 0)
		list_put(b, "options", &pin->options);
	if (pin->no_project_options)
		json_add_bool(b, "project_options", false);
	json_add_string(b, "hash", pin->hash);
	buf_putc(b, '}');
}

/* A JSON string, or NULL if this is no pin. */
const struct json *
pin_hash(const struct json *pin)
{
	return json_get_as(pin, "hash", JSON_STRING);
}

const struct json *
pin_lean(const struct json *pin)
{
	return json_get(pin, "lean");
}

bool
pin_is(const struct json *pin, const char *hash)
{
	return pin_begins(pin, hash) && pin_hash(pin)->len == strlen(hash) + 2;
}

bool
pin_begins(const struct json *pin, const char *start)
{
	const struct json *hash = pin_hash(pin);

	return hash != NULL && strlen(start) + 2 <= hash->len &&
	    strncasecmp(hash->raw + 1, start, strlen(start)) == 0;
}

bool
pin_is_portable(const struct json *pin)
{
	return json_streq(json_get(pin, "engine"), "portable");
}

/* The members that the pins of every release have. */
void
pin_put_identity(struct buf *b, const struct json *pin)
{
	json_put_member(b, pin, "lean");
	json_put_member(b, pin, "libraries");
	json_put_member(b, pin, "verifier");
	json_put_member(b, pin, "hash");
}

/* Name, for people and in an empty buffer, the parts that differ. */
void
pin_put_changes(struct buf *b, const struct json *was, const struct json *now)
{
	static const char *const parts[] = { "lean", "libraries", "verifier",
		"engine" };
	const struct json *x, *y;
	size_t i;

	for (i = 0; i < nitems(parts); i++) {
		x = json_get(was, parts[i]);
		y = json_get(now, parts[i]);
		if (x == NULL || y == NULL || json_same(x, y))
			continue;
		buf_printf(b, "%s%s", b->len > 0 ? ", " : "", parts[i]);
		if (x == pin_lean(was)) {
			buf_puts(b, " from ");
			plain_put_value(b, x, LEAN_NAME_MAX);
			buf_puts(b, " to ");
			plain_put_value(b, y, LEAN_NAME_MAX);
		}
	}
}

/* Add broker's options for what PIN_OPTIONS_SQL gave. */
void
pin_spell_options(struct list *argv, const char *text)
{
	const struct json *pair = parse_for_good(text, strlen(text));
	const struct json *defines = json_first(pair), *item;

	if (defines != NULL && json_is(json_next(pair, defines), JSON_BOOL))
		list_add(argv, "--no-project-options");
	JSON_FOREACH(item, defines)
		list_add(argv, format("--define=%s", string_of(item)));
}

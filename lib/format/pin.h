/* The pin: the Lean, the libraries and the verifier that a verdict holds for.
 */

#ifndef PIN_H
#define PIN_H

#include "base/hash.h"
#include "base/json.h"
#include "base/list.h"

/* No path goes into it, so that two machines can agree. */
struct pin {
	const char *lean;
	char libraries[HASH_SIZE];
	char verifier[HASH_SIZE];
	const char *engine;
	struct list options; /* Lean's, as the user gave them */
	bool no_project_options;
	char hash[HASH_SIZE];
};

/* In SQL: a pin's options and project_options, for pin_spell_options(). */
#define PIN_OPTIONS_SQL(pin) \
	"json_extract(" pin ", '$.options', '$.project_options')"

void pin_seal(struct pin *);
void pin_put(struct buf *, const struct pin *);

/* These take a pin in JSON, or NULL. */
const struct json *pin_hash(const struct json *);
const struct json *pin_lean(const struct json *);
bool pin_is(const struct json *, const char *);
bool pin_begins(const struct json *, const char *);
bool pin_is_portable(const struct json *);
void pin_put_identity(struct buf *, const struct json *);
void pin_put_changes(struct buf *, const struct json *, const struct json *);
void pin_spell_options(struct list *, const char *);

#endif

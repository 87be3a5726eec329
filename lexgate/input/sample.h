/* A model's text, from a string, a chat or a list of either. */

#ifndef SAMPLE_H
#define SAMPLE_H

#include <stdbool.h>

#include "base/buf.h"
#include "base/json.h"

enum sample {
	SAMPLE_TEXT, /* perhaps empty */
	SAMPLE_TOO_LARGE,
	SAMPLE_NOT_TEXT
};

bool sample_is_list(const struct json *, const char *);
enum sample sample_text(const struct json *, struct buf *);

#endif

/* Showing text that a candidate wrote, on a terminal or in a mail. */

#ifndef PLAIN_H
#define PLAIN_H

#include <stddef.h>

#include "base/buf.h"
#include "base/json.h"

void plain_put(struct buf *, const char *, size_t);
void plain_put_name(struct buf *, const char *, size_t, size_t);
void plain_put_value(struct buf *, const struct json *, size_t);

#endif

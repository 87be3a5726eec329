/* Telling what kind of file an input is. */

#ifndef FORMAT_H
#define FORMAT_H

#include <stdbool.h>

#include "source.h"

bool format_has_suffix(const char *, const char *);
bool format_is_json(struct source *);
bool format_is_lean(struct source *);
const char *format_foreign(const char *, struct source *, bool);

#endif

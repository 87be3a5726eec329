/* Telling what kind of file an input is. */

#ifndef FILETYPE_H
#define FILETYPE_H

#include <stdbool.h>

#include "source.h"

bool filetype_has_suffix(const char *, const char *);
bool filetype_is_json(struct source *);
bool filetype_is_lean(struct source *);
const char *filetype_advice(const char *, struct source *, bool);

#endif

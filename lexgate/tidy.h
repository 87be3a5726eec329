/* Lean text as it was saved, made into text as the gate takes it. */

#ifndef TIDY_H
#define TIDY_H

#include <stdbool.h>
#include <stddef.h>

#include "buf.h"

size_t tidy_bom(const char *, size_t);
void tidy_line_ends(struct buf *);
size_t tidy_span(const struct buf *);
size_t tidy_blanks(const char *, size_t);
size_t tidy_trimmed(const char *, size_t);
bool tidy_has_imports(const char *);

#endif

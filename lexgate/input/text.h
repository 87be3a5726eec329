/* Blanks, line ends, byte-order marks and imports in text not yet lexed. */

#ifndef TEXT_H
#define TEXT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buf.h"

size_t text_bom_len(const char *, size_t);
void text_fix_line_ends(struct buf *);
size_t text_valid_len(const struct buf *);
size_t text_leading_blanks(const char *, size_t);
size_t text_trimmed_len(const char *, size_t);
bool text_has_imports(const char *);

#endif

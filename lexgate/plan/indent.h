/* The columns of a continuation's tactics. */

#ifndef INDENT_H
#define INDENT_H

#include "../lean/lean.h"

bool indent_falls_short(const struct lean *, uint32_t);
bool indent_shows_tactics(const struct lean *);
void indent_tactics(
    const struct lean *, const struct token *, uint32_t, struct buf *);

#endif

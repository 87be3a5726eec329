/* Lean's comments and strings, in text that may hold any bytes. */

#ifndef QUOTED_H
#define QUOTED_H

const char *quoted_around(
    const char *, const char *, const char *, const char **);

#endif

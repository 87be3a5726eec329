/* How much lexgate takes in.  lexgate(1) states the same figures. */

#ifndef BOUNDS_H
#define BOUNDS_H

#include "proofgate.h"

#define CODE_MAX (1 * MIB)    /* a candidate's code; a problem; an answer */
#define STRING_MAX (8 * MIB)  /* any string as written, and "meta" */
#define RECORD_MAX (32 * MIB) /* past this, only short strings are kept */
#define LABEL_MAX (4 * KIB)   /* a short string, such as an id */
#define VALUES_MAX (1 << 18)  /* in a record */
#define NESTING_MAX 100	      /* of a record's arrays and objects */

#endif

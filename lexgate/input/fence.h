/* Finding the code in what a model wrote.  Any bytes may be given. */

#ifndef FENCE_H
#define FENCE_H

#include <stddef.h>

#include "base/buf.h"

const char *fence_extract(const char *, size_t, struct buf *);
size_t fence_first(const char *, size_t);

#endif

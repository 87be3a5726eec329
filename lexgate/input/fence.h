/* Finding the code in what a model wrote.  Any bytes may be given. */

#ifndef FENCE_H
#define FENCE_H

#include <stddef.h>

#include "base/buf.h"
#include "format/message.h"

const char *fence_extract(const char *, size_t, struct buf *);
struct position fence_origin(const char *, size_t);
size_t fence_first(const char *, size_t);

#endif

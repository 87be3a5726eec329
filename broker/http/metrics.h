/* What /metrics shows. */

#ifndef METRICS_H
#define METRICS_H

#include "format/verdict.h"

void metrics_count_reply(unsigned);
void metrics_count_hangup(void);
void metrics_count_verdict(enum verdict_kind);
void metrics_put(struct buf *, size_t, size_t);

#endif

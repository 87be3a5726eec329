/*
 * An event loop with no registrations to keep up.  Before each wait, every part
 * of a program says afresh what it is waiting for.
 */

#ifndef LOOP_H
#define LOOP_H

#include "base/countdown.h"

typedef void handler_fn(void *);

void loop_watch(const int *, short, handler_fn *, void *);
void loop_wake(int64_t);
bool loop_due(int64_t);
bool loop_expired(struct countdown *);
void loop_forget(void);
int loop_wait(void);

#endif

/* The fast engine's C side: start-up, and the conversation's bytes. */

#ifndef ENGINE_H
#define ENGINE_H

#include <stdbool.h>
#include <stddef.h>

#include "proc/forker.h"

#define WRONG_LEAN                                                  \
	"not the Lean that this engine was built for, " LEAN_COMMIT \
	" in " LEAN_ROOT

/* lean.c */
int runtime_start(const char *, const char *const *, size_t, const char *);
const char *runtime_load(const char *, bool);
void runtime_learn(const char *);
int runtime_exam(void);
int runtime_serve(enum duty, int, int);

#endif

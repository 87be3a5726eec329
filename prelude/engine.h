/* The engine's C side: start-up, forking and the conversation's bytes. */

#ifndef ENGINE_H
#define ENGINE_H

#include <stdbool.h>
#include <stddef.h>

#include "buf.h"

#define WRONG_LEAN                                                  \
	"not the Lean that this engine was built for, " LEAN_COMMIT \
	" in " LEAN_ROOT

/* Duty in Server/Main.lean. */
enum duty {
	DUTY_ANY,
	DUTY_PROVER,
	DUTY_JUDGE
};

/* lean.c */
int runtime_start(const char *, char *const *, size_t);
int runtime_load(const char *, size_t, bool, struct buf *);
int runtime_serve(enum duty, int, int);

/* fork.c */
int fork_server(int);

#endif

/* What the launcher leaves for confine.so in each process that it starts. */

#ifndef LAUNCHER_H
#define LAUNCHER_H

#include "proc/forker.h"

/* Set, to anything, in a judge.  Any other process is a prover. */
#define JUDGE_VARIABLE "PROOFGATE_JUDGE"

/* A copy of CONVERSATION_FD: Lean has one handle to read, and one to write. */
#define REPLY_FD (CONVERSATION_FD + 1)

/* As in Portable/Main.lean.  No file can have this name. */
#define CONVERSATION_PATH "/dev/null/proofgate"

#endif

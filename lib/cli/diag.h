/* Speaking on standard error, and ending a run that must first tidy up. */

#ifndef DIAG_H
#define DIAG_H

#include <stdbool.h>

#include "proofgate.h"

extern bool verbose;

/* As warnx(3), but safe for text that a candidate wrote. */
void say(const char *, ...) PRINTF(1);
void say_verbose(const char *, ...) PRINTF(1);

/* Keep this text below all that is said, until it is replaced or NULL. */
void say_status(const char *);

/* Say why the run must end.  The first cause gives the exit status. */
void stop(int, const char *, ...) PRINTF(2);

/* The same, unless the run is ending already. */
void stop_once(int, const char *, ...) PRINTF(2);

/* The same, where there is nothing to say. */
void stop_quietly(int);

bool stopping(void);
int stop_status(void);

#endif

/* Every new thread in the jail waits here for the supervisor's leave. */

#ifndef TURNSTILE_H
#define TURNSTILE_H

int turnstile_install(void);
void turnstile_answer(int);

#endif

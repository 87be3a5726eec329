/* Taking signals when it suits us, and never in a handler. */

#ifndef SIGNALS_H
#define SIGNALS_H

#define SIGNALS_STOP 0x1 /* SIGINT, SIGTERM, and SIGHUP unless under nohup */
#define SIGNALS_CHILD 0x2
#define SIGNALS_UNLESS_IGNORED 0x4 /* SIGINT and SIGTERM too stay ignored */

/*
 * Block these signals, before any thread is started.  Returns a descriptor that
 * is readable once one has come.  SIGNALS_STOP also ignores SIGPIPE.
 */
int signals_hold(int);

/* Take those that have come.  Returns the first ever to say stop, or 0. */
int signals_take(void);

/* The same, after waiting up to so many milliseconds for one; -1 is for ever.
 */
int signals_wait(int);

/* Let signals act by themselves again. */
void signals_release(void);

/* If one said stop, die of it, so that a shell or make(1) above stops too. */
void signals_obey(void);

#endif

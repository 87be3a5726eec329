/* Waiting for the loop's next event, and heeding the signals that say stop. */

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "cli/diag.h"
#include "proc/loop.h"
#include "proc/signals.h"
#include "clients.h"

static int signals = -1;
static bool may_drain, draining;

void
events_init(void)
{
	signals = signals_hold(SIGNALS_STOP);
}

/* From now on the first SIGTERM stops nothing, and only asks us to finish. */
void
events_drain_on_term(void)
{
	may_drain = true;
}

bool
events_draining(void)
{
	return draining;
}

static void
on_signal(void *unused)
{
	(void)unused;
	draining = signals_take() == SIGTERM && may_drain;
	may_drain = false;
	if (!draining)
		stop_quietly(0);
}

void
events_wait(void)
{
	loop_watch(&signals, POLLIN, on_signal, NULL);
	if (loop_wait() == -1)
		stop(EXIT_MACHINE, "poll: %s", strerror(errno));
}

/* Die of any signal that stopped us. */
void
events_end(void)
{
	if (!draining)
		signals_obey();
}

/*
 * The server's loop.  Things are made and freed only in its steps: the handlers
 * that loop_wait() calls just fill a buffer or note a time.
 */

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli/diag.h"
#include "proc/loop.h"
#include "proc/signals.h"
#include "request.h"
#include "server.h"

static bool draining;

/* SIGTERM lets the requests in hand finish; the other signals do not. */
static void
on_signal(void *daemon)
{
	if (signals_take() != SIGTERM)
		stop_quietly(0);
	else if (!draining) {
		draining = true;
		close(MHD_quiesce_daemon(daemon));
		requests_refuse();
	}
}

/* In this order each makes room for the next. */
static void
step(struct MHD_Daemon *daemon)
{
	verifier_read();
	MHD_run(daemon);
	requests_step();
	verifier_feed(requests_short_of_memory());
}

static void
watch_library(struct MHD_Daemon *daemon)
{
	static int fd;
	MHD_UNSIGNED_LONG_LONG ms;

	fd = MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
	loop_watch(&fd, POLLIN, NULL, NULL);
	if (MHD_get_timeout(daemon, &ms) == MHD_YES)
		loop_wake(now_ms() + (int64_t)ms);
}

/* Returns the exit status. */
int
server_run(const struct options *o, int listener, int signals)
{
	struct MHD_Daemon *daemon;

	verifier_init(o);
	requests_init(o);
	if ((daemon = connections_start(o, listener)) == NULL)
		stop(EXIT_MACHINE, "libmicrohttpd will not start");
	while (!stopping()) {
		step(daemon);
		if (stopping() || (draining && requests_in_hand() == 0))
			break;
		connections_step();
		linger_step();
		verifier_watch();
		watch_library(daemon);
		loop_watch(&signals, POLLIN, on_signal, daemon);
		if (loop_wait() == -1)
			stop(EXIT_MACHINE, "poll: %s", strerror(errno));
	}
	return stop_status();
}

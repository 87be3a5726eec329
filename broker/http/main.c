/*
 * httpgate: judge proofs over HTTP.
 *
 * It is two processes.  The server parses the network, and can open no file
 * and start no program.  Its parent starts a lexgate for each request, and one
 * broker for all, and hands it the pipes:
 *
 *	client -> server -> lexgate -> server -> broker -> server -> client
 *
 * Each layer of the server calls only those below it:
 *
 *	server.h	connections, through libmicrohttpd
 *	request.h	routes, the key and the caps
 *	kimina.h	Kimina's snippets and results
 *	verifier.h	batches of jobs, and the broker that judges them
 *	child.h		lexgate and broker as processes
 */

#include <sys/resource.h>

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/io.h"
#include "confine/confine.h"
#include "proc/msg.h"
#include "proc/signals.h"
#include "child.h"
#include "server.h"

#define SPARE_FDS 32

/* Inherit nothing that would change how we or our children behave. */
static void
clean_slate(void)
{
	if (fill_standard_fds(O_RDWR) == -1)
		err(EXIT_MACHINE, "/dev/null");
	closefrom(STDERR_FILENO + 1);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
}

static void
claim_descriptors(const struct options *o)
{
	long long needed =
	    o->max_connections + LINGERING_MAX(o) + 3LL * GATES_MAX + SPARE_FDS;
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == -1)
		err(EXIT_MACHINE, "getrlimit");
	limit.rlim_cur = limit.rlim_max;
	if (limit.rlim_max < (rlim_t)needed ||
	    setrlimit(RLIMIT_NOFILE, &limit) == -1)
		errx(EXIT_MACHINE,
		    "%lld connections need %lld open files; raise ulimit -n, "
		    "or lower --max-connections",
		    o->max_connections, needed);
}

int
main(int argc, char *argv[])
{
	static struct options o;
	int listener, pair[2], signals, status;
	pid_t server;

	options_read(&o, argc, argv);
	clean_slate();
	claim_descriptors(&o);
	signals = signals_hold(SIGNALS_STOP);
	listener = listen_on(o.listen, o.key_hash[0] != '\0');
	if (msg_pair(pair) == -1 || (server = fork()) == -1)
		err(EXIT_MACHINE, "cannot start the server");
	if (server == 0) {
		close(pair[0]);
		if (confine(ROLE_HTTPGATE, NULL) == -1)
			return EXIT_MACHINE;
		child_init(pair[1]);
		return server_run(&o, listener, signals);
	}
	close(pair[1]);
	close(listener);
	status = parent_serve(&o, pair[0], server);
	if (signals_take() != SIGTERM)
		signals_obey();
	return status;
}

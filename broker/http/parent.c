/* The parent: it starts and ends programs for the server, and does no more. */

#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "proc/msg.h"
#include "proc/signals.h"
#include "proc/spawn.h"
#include "parent.h"

static pid_t broker = -1;
static size_t gates;

static pid_t
start(const struct options *o, enum program program, struct fds *fds)
{
	struct spawn s = { o->argv[program].v,
		.wire = { { WIRE_TO }, { WIRE_FROM } } };
	bool is_gate = program != PROGRAM_BROKER;
	pid_t pid;

	if (is_gate ? gates == GATES_MAX : broker != -1)
		return -1;
	if (is_gate) {
		s.wire[2] = (struct wire){ WIRE_GIVE, memory_file("") };
		fds->fd[2] = s.wire[2].fd;
	}
	if ((pid = spawn(&s)) == -1) {
		warn("cannot start %s", s.argv[0]);
		if (is_gate)
			close(s.wire[2].fd);
		return -1;
	}
	fds->fd[0] = s.wire[0].fd;
	fds->fd[1] = s.wire[1].fd;
	fds->count = is_gate ? 3 : 2;
	if (is_gate)
		gates++;
	else
		broker = pid;
	return pid;
}

/* A child keeps its pid until we wait for it, so no stranger is signalled. */
static bool
is_child(pid_t pid)
{
	siginfo_t info;

	return pid > 0 &&
	    waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* broker has things to clear up; lexgate has none. */
static int
end(pid_t pid)
{
	kill(pid, pid == broker ? SIGTERM : SIGKILL);
	if (pid == broker)
		broker = -1;
	else
		gates--;
	return spawn_wait(pid);
}

/* False once the server has gone, or has sent what is no order. */
static bool
obey(const struct options *o, int sock, pid_t server)
{
	struct receipt receipt = { 0 };
	struct fds fds = { 0 };
	struct order order;
	bool sent;

	if (msg_recv(sock, &order, sizeof(order), NULL) != sizeof(order))
		return false;
	if (order.verb == ORDER_START && order.program < PROGRAM_COUNT)
		receipt.pid = start(o, order.program, &fds);
	else if (order.verb == ORDER_END && order.pid != server &&
	    is_child(order.pid))
		receipt.status = end(order.pid);
	else
		return false;
	sent = msg_send(sock, &receipt, sizeof(receipt), &fds) == 0;
	fds_close(&fds);
	return sent;
}

/* Serve until the server ends, and return our exit status. */
int
parent_serve(const struct options *o, int sock, pid_t server)
{
	struct pollfd p[] = { { sock, POLLIN, 0 },
		{ signals_hold(SIGNALS_STOP), POLLIN, 0 } };
	int status;

	do {
		if (poll(p, nitems(p), -1) == -1 && errno != EINTR)
			break;
		if (p[1].revents != 0)
			kill(server, signals_take());
	} while (p[0].revents == 0 || obey(o, sock, server));
	close(sock);
	if (broker != -1)
		end(broker);
	if ((status = spawn_wait(server)) <= EXIT_SIGNAL(0))
		return status;
	warnx("the server died of signal %d", status - EXIT_SIGNAL(0));
	return EXIT_MACHINE;
}

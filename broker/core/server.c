/* broker --listen: the socket, who is let in, and when the server ends. */

#include <sys/socket.h>

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/diag.h"
#include "proc/loop.h"
#include "proc/socket.h"
#include "server.h"

#define ACCEPT_PAUSE_MS 100 /* when there are no descriptors to be had */

static const struct config *config;
static int listener = -1;
static LIST_HEAD(, guest) guests = LIST_HEAD_INITIALIZER(guests);
static long long clients, callers; /* guests that are admitted, and the rest */
static uint64_t past_verdicts[VERDICT_INVALID]; /* of clients that have gone */
static int64_t started_at, alone_since, accept_at;
static bool rung; /* somebody may be waiting to be accepted */

/* Connections wait from now until server_run().  The listener, or -1. */
int
server_listen(const struct config *c)
{
	if ((listener = socket_listen(c->listen, (mode_t)c->socket_mode)) != -1)
		return listener;
	if (errno == EADDRINUSE)
		stop(EXIT_MACHINE,
		    "%s: it is in use: another server listens there",
		    c->listen);
	else if (errno == ENOTSOCK)
		stop(EXIT_USAGE, "%s: it exists, and is no socket", c->listen);
	else if (errno == ENOENT || errno == ENOTDIR || errno == EACCES)
		stop(EXIT_USAGE, "%s: %s", c->listen, strerror(errno));
	else
		stop(EXIT_MACHINE, "%s: %s", c->listen, strerror(errno));
	return -1;
}

/* Whoever has yet to be accepted is turned away, and the name is free. */
void
server_close(void)
{
	if (listener != -1)
		close(listener);
	listener = -1;
}

/* The same, before there is a spawner to remove the name. */
void
server_withdraw(const struct config *c)
{
	server_close();
	if (c->listen != NULL)
		socket_remove(c->listen);
}

static void
on_ring(void *unused)
{
	(void)unused;
	rung = true;
}

static void
accept_callers(void)
{
	struct guest *g;
	int fd, flags = SOCK_NONBLOCK | SOCK_CLOEXEC;

	while (rung && listener != -1 && callers < CALLERS_MAX) {
		if ((fd = accept4(listener, NULL, NULL, flags)) == -1) {
			if (errno != EAGAIN)
				accept_at = now_ms() + ACCEPT_PAUSE_MS;
			break;
		}
		g = guest_new(config, fd);
		LIST_INSERT_HEAD(&guests, g, link);
		callers++;
	}
	rung = false;
	if (callers < CALLERS_MAX && loop_due(accept_at))
		loop_watch(&listener, POLLIN, on_ring, NULL);
}

static void
put_status(struct buf *b)
{
	uint64_t verdicts[VERDICT_INVALID];
	const struct guest *g;
	size_t queued = 0;
	int v;

	memcpy(verdicts, past_verdicts, sizeof(verdicts));
	LIST_FOREACH(g, &guests, link) {
		queued += g->client.unfinished - g->client.account.running;
		for (v = 0; v < VERDICT_INVALID; v++)
			verdicts[v] += g->client.verdicts[v];
	}
	buf_putc(b, '{');
	json_add_bool(b, "ready", imports_can_judge());
	json_add_number(b, "uptime", (now_ms() - started_at) / 1000);
	json_add_number(b, "clients", clients);
	json_add_number(b, "queued", (long long)queued);
	json_add_number(b, "busy", pool_busy());
	imports_put_status(b);
	verdict_put_counts(b, verdicts);
	json_add_number(b, "retries", (long long)queue_retries());
	judging_put_setting(b, config);
	buf_putc(b, '}');
}

static void
receive(struct guest *g, const struct json *hello)
{
	struct buf status = { 0 };

	if (json_true(json_get(hello, "status"))) {
		put_status(&status);
		guest_answer(g, "answer", status.data);
		buf_free(&status);
	} else if (clients >= config->clients)
		guest_refuse(
		    g, "the server has all the clients that --clients allows");
	else {
		guest_admit(g, hello);
		callers--;
		clients++;
	}
}

static void
remove_guest(struct guest *g)
{
	int v;

	for (v = 0; v < VERDICT_INVALID; v++)
		past_verdicts[v] += g->client.verdicts[v];
	if (g->admitted) {
		clients--;
		alone_since = now_ms();
	} else
		callers--;
	LIST_REMOVE(g, link);
	guest_free(g);
}

/* This frees guests, so it comes before the loop is told to watch any. */
static void
hear_guests(void)
{
	const struct json *hello;
	struct guest *g, *next;

	LIST_FOREACH_SAFE(g, &guests, link, next)
		if (guest_is_over(g))
			remove_guest(g);
	LIST_FOREACH(g, &guests, link) {
		if (listener == -1)
			guest_dismiss(g);
		if ((hello = guest_hello(g)) != NULL)
			receive(g, hello);
		if (g->state == GUEST_SERVED)
			client_read(&g->client);
	}
}

/* A caller that has been accepted is heard out first. */
static bool
has_idled(void)
{
	return config->idle_exit > 0 && LIST_EMPTY(&guests) &&
	    loop_due(alone_since + config->idle_exit * 1000);
}

static void
serve(void)
{
	struct guest *g;

	while (!stopping()) {
		if (events_draining())
			server_close();
		hear_guests();
		accept_callers();
		if (has_idled())
			server_close();
		if (listener == -1 && LIST_EMPTY(&guests) && !record_busy())
			break;
		judging_step();
		LIST_FOREACH(g, &guests, link)
			guest_step(g);
		if (!stopping())
			events_wait();
	}
	loop_forget();
}

/* A job whose verdict a failed ledger never stored is owed to nobody. */
static bool
is_owed(void)
{
	const struct guest *g;

	LIST_FOREACH(g, &guests, link)
		if (output_pending(&g->client) > 0)
			return true;
	return record_busy();
}

/*
 * Give up the work, and see out the verdicts that were reached.  Each client
 * makes errors of the rest, when it finds that we have hung up.
 */
static void
wind_down(void)
{
	struct countdown parting;
	struct guest *g;

	stop_quietly(0);
	server_close();
	judging_stop();
	LIST_FOREACH(g, &guests, link)
		client_abandon(&g->client, true);
	countdown_start(&parting, PARTING_MS);
	for (;;) {
		record_step();
		LIST_FOREACH(g, &guests, link)
			output_step(&g->client);
		if (!is_owed() || loop_expired(&parting))
			break;
		events_wait();
	}
	while (!LIST_EMPTY(&guests))
		remove_guest(LIST_FIRST(&guests));
}

void
server_run(const struct config *c)
{
	config = c;
	started_at = alone_since = now_ms();
	events_drain_on_term();
	say_verbose("listening on %s", c->listen);
	serve();
	wind_down();
}

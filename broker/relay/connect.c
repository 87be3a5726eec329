/* Making the connection, and knowing whether it stands. */

#include <sys/eventfd.h>

#include <err.h>
#include <stdio.h>
#include <string.h>

#include "base/io.h"
#include "confine/confine.h"
#include "bus.h"
#include "credentials.h"

#define SERVERS_MAX 32
#define HEAD_ROOM 1024 /* for the head of a letter that has a body */

/* The library's account of a failure, less the place in its source. */
static const char *
reason(natsStatus s)
{
	const char *text = nats_GetLastError(NULL), *rest;

	if (text == NULL || *text == '\0')
		return natsStatus_GetText(s);
	return *text == '(' && (rest = strstr(text, "): ")) != NULL ? rest + 3 :
								      text;
}

/* Such as a permission that the server denies.  On a thread of the library. */
static void
complain(natsConnection *c, natsSubscription *sub, natsStatus s, void *arg)
{
	static natsStatus last;
	const struct options *o = arg;

	(void)c;
	(void)sub;
	if (s != last)
		warnx("%s: %s", o->server, natsStatus_GetText(s));
	last = s;
}

static natsStatus
set_servers(natsOptions *settings, const char *list)
{
	const char *urls[SERVERS_MAX];
	char *rest = format("%s", list);
	natsStatus s = NATS_OK;
	int n = 0;

	while (s == NATS_OK && rest != NULL && n < SERVERS_MAX) {
		urls[n] = strsep(&rest, ",");
		if (strncmp(urls[n], "tls://", 6) == 0)
			s = natsOptions_SetSecure(settings, true);
		else if (*urls[n] == '\0' ||
		    (strstr(urls[n], "://") != NULL &&
			strncmp(urls[n], "nats://", 7) != 0))
			s = NATS_INVALID_ARG;
		n++;
	}
	return s == NATS_OK ? natsOptions_SetServers(settings, urls, n) : s;
}

/* These fail only for want of memory, and the defaults would do. */
static void
set_habits(natsOptions *settings, const struct options *o)
{
	natsOptions_SetName(
	    settings, o->broker.count > 0 ? "relay serve" : "relay submit");
	natsOptions_SetMaxReconnect(settings, -1);
	natsOptions_SetReconnectWait(settings, TICK);
	natsOptions_SetReconnectJitter(settings, TICK, TICK);
	natsOptions_SetPingInterval(settings, QUIET);
	natsOptions_SetWriteDeadline(settings, LEASE);
	natsOptions_SetSendAsap(settings, true);
	natsOptions_SetErrorHandler(settings, complain, (void *)o);
}

/*
 * Read the credentials and confine this process, which the library is about
 * to fill with threads.  Returns 0, or warns and gives the status to exit with.
 */
int
bus_open(struct bus *b, const struct options *o, enum kind broadcast)
{
	static struct credentials c;
	natsStatus s;

	*b = (struct bus){
		.options = o, .address = random_number(), .broadcast = broadcast
	};
	if (credentials_read(&c, o->credentials) == -1)
		return EXIT_USAGE;
	if (confine(ROLE_RELAY, c.files) == -1)
		return EXIT_MACHINE;
	if ((b->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) == -1 ||
	    natsOptions_Create(&b->settings) != NATS_OK) {
		warn("cannot start the NATS client");
		return EXIT_MACHINE;
	}
	set_habits(b->settings, o);
	if (set_servers(b->settings, o->server) != NATS_OK) {
		warnx(
		    "--server %s: expected nats://HOST:PORT or tls://HOST:PORT",
		    o->server);
		return EXIT_USAGE;
	}
	if ((s = credentials_apply(&c, b->settings)) != NATS_OK) {
		warnx("%s: %s", o->credentials, reason(s));
		return EXIT_USAGE;
	}
	return 0;
}

/* Is it a failure that trying again will not cure?  Then say what will. */
static const char *
remedy(natsStatus s)
{
	switch (s) {
	case NATS_CONNECTION_AUTH_FAILED:
	case NATS_NOT_PERMITTED:
		return "give --credentials that the server accepts";
	case NATS_SSL_ERROR:
	case NATS_SECURE_CONNECTION_WANTED:
	case NATS_SECURE_CONNECTION_REQUIRED:
		return "check the tls keys of --credentials against the server";
	case NATS_INVALID_ARG:
	case NATS_ADDRESS_MISSING:
		return "expected nats://HOST:PORT or tls://HOST:PORT";
	default:
		return NULL;
	}
}

/* Only the first connection is made here; the library renews it. */
static void
dial(struct bus *b)
{
	natsStatus s;

	if ((s = natsConnection_Connect(&b->connection, b->settings)) ==
		NATS_OK &&
	    (s = bus_listen(b, b->address, K_UNKNOWN)) == NATS_OK &&
	    (s = bus_listen(b, EVERYONE, b->broadcast)) == NATS_OK)
		return;
	if (remedy(s) != NULL)
		stop_once(EXIT_USAGE, "%s: %s; %s", b->options->server,
		    reason(s), remedy(s));
	snprintf(b->trouble, sizeof(b->trouble),
	    "cannot reach the server (%s); is nats-server running there?",
	    reason(s));
	natsConnection_Destroy(b->connection);
	b->connection = NULL;
	b->next_try = now_ms() + TICK / 2;
}

static uint64_t
count_reconnects(natsConnection *c)
{
	natsStatistics *stats;
	uint64_t n = 0;

	if (natsStatistics_Create(&stats) != NATS_OK)
		return 0;
	if (natsConnection_GetStats(c, stats) == NATS_OK)
		natsStatistics_GetCounts(stats, NULL, NULL, NULL, NULL, &n);
	natsStatistics_Destroy(stats);
	return n;
}

/* To be called each tick.  True if the connection is new since the last. */
bool
bus_tend(struct bus *b, int64_t now)
{
	uint64_t reconnects;
	size_t payload;

	if (b->connection == NULL && now >= b->next_try)
		dial(b);
	if (b->connection == NULL)
		return false;
	if (natsConnection_IsClosed(b->connection))
		stop_once(EXIT_MACHINE,
		    "%s: the server has shut us out; see its log, and check "
		    "--credentials",
		    b->options->server);
	if (natsConnection_Status(b->connection) !=
	    NATS_CONN_STATUS_CONNECTED) {
		snprintf(b->trouble, sizeof(b->trouble),
		    "lost the server; is nats-server still running there?");
		b->up_since = 0;
		return false;
	}
	reconnects = count_reconnects(b->connection);
	if (b->up_since != 0 && reconnects == b->reconnects)
		return false;
	b->reconnects = reconnects;
	b->up_since = now;
	payload = (size_t)natsConnection_GetMaxPayload(b->connection);
	if (payload < 16 * KIB)
		stop_once(EXIT_USAGE,
		    "%s: raise the server's max_payload to 16KB",
		    b->options->server);
	b->piece =
	    payload - HEAD_ROOM < PIECE_MAX ? payload - HEAD_ROOM : PIECE_MAX;
	return true;
}

/* See that the server has read our last words. */
void
bus_close(struct bus *b)
{
	if (b->up_since != 0)
		natsConnection_FlushTimeout(b->connection, BEAT);
}

/*
 * Connections, as libmicrohttpd shows them.  One whose reply is not ready is
 * suspended: the library then neither times it out nor notices its end, so we
 * watch every socket for a hang-up ourselves.
 */

#include <sys/param.h>
#include <sys/socket.h>

#include <stdlib.h>
#include <string.h>

#include "proc/loop.h"
#include "request.h"
#include "server.h"

#define HEAD_MAX (32 * KIB) /* the library's memory for one connection */
#define BLOCK (32 * KIB)    /* of a reply, at a time */
#define SLOWEST 16	    /* bytes a millisecond, for a body */
#define PARTING_MS 1000	    /* to read what a client sent before it left */

struct connection {
	LIST_ENTRY(connection) link;
	struct MHD_Connection *mhd;
	int fd;
	struct request *request; /* NULL between two */
	int64_t waiting_since;	 /* for a request; NEVER once it is whole */
	size_t received;	 /* of its body */
	int64_t left_at;	 /* NEVER while the client is there */
	bool suspended;
	bool cut;
};

static LIST_HEAD(, connection) connections;
static const struct options *options;

static struct connection *
connection_of(struct MHD_Connection *mhd)
{
	return MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
	    ->socket_context;
}

static void
on_connection(void *unused, struct MHD_Connection *mhd, void **context,
    enum MHD_ConnectionNotificationCode event)
{
	struct connection *c = *context;

	(void)unused;
	if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
		LIST_REMOVE(c, link);
		free(c);

		/* If it was full, the library listens again only when run. */
		loop_wake(0);
		return;
	}
	*context = c = need(calloc(1, sizeof(*c)));
	c->mhd = mhd;
	c->fd = MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_CONNECTION_FD)
		    ->connect_fd;
	c->waiting_since = now_ms();
	c->left_at = NEVER;
	LIST_INSERT_HEAD(&connections, c, link);
}

static void
suspend(struct connection *c)
{
	c->suspended = true;
	MHD_suspend_connection(c->mhd);
}

static ssize_t
on_writable(void *connection, uint64_t offset, char *to, size_t max)
{
	struct connection *c = connection;
	size_t n;

	(void)offset;
	if (c->cut)
		return MHD_CONTENT_READER_END_WITH_ERROR;
	if ((n = request_read(c->request, to, max)) > 0)
		return (ssize_t)n;
	if (c->request->ending == ENDING_WHOLE)
		return MHD_CONTENT_READER_END_OF_STREAM;
	if (c->request->ending == ENDING_CUT)
		return MHD_CONTENT_READER_END_WITH_ERROR;
	suspend(c);
	return 0;
}

static enum MHD_Result
reply(struct connection *c)
{
	const struct request *r = c->request;
	struct MHD_Response *response;
	enum MHD_Result result;

	response = need(MHD_create_response_from_callback(
	    r->ending == ENDING_WHOLE ? r->reply.len : MHD_SIZE_UNKNOWN, BLOCK,
	    on_writable, c, NULL));
	MHD_add_response_header(response, "Content-Type", r->type);
	if (r->allow != NULL)
		MHD_add_response_header(response, "Allow", r->allow);
	if (r->status == MHD_HTTP_UNAUTHORIZED)
		MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
	if (r->status == MHD_HTTP_TOO_MANY_REQUESTS ||
	    r->status == MHD_HTTP_SERVICE_UNAVAILABLE)
		MHD_add_response_header(response, "Retry-After", "1");
	result = MHD_queue_response(c->mhd, r->status, response);
	MHD_destroy_response(response);
	return result;
}

static const char *
header(const struct connection *c, const char *name)
{
	return MHD_lookup_connection_value(c->mhd, MHD_HEADER_KIND, name);
}

static bool
query_asks(const struct connection *c, const char *name)
{
	const char *value =
	    MHD_lookup_connection_value(c->mhd, MHD_GET_ARGUMENT_KIND, name);

	return value != NULL && strcmp(value, "1") == 0;
}

/* A refusal need not wait for the body. */
static enum MHD_Result
take_head(struct connection *c, const char *method, const char *path)
{
	const char *length = header(c, "Content-Length");

	c->request = request_open(&(struct head){ method, path,
	    header(c, "Authorization"), header(c, "Origin"),
	    length != NULL ? strtoull(length, NULL, 10) : 0,
	    (query_asks(c, "code") ? SHOW_CODE : 0) |
		(query_asks(c, "file") ? SHOW_FILE : 0) });
	if (c->request->status == 0)
		return MHD_YES;
	linger_start(c->fd, LINGERING_MAX(options));
	return reply(c);
}

/*
 * The library sends no reply in the middle of a body.  One that is refused
 * there is read to its end and dropped, unless it seems to have none.
 */
static enum MHD_Result
take_body(struct connection *c, const char *data, size_t *len)
{
	request_add(c->request, data, *len);
	c->received += *len;
	*len = 0;
	return c->received / MIB < 4 * (size_t)options->max_body ? MHD_YES :
								   MHD_NO;
}

/* Called for the head, for each piece of the body, and then until we reply. */
static enum MHD_Result
on_request(void *unused, struct MHD_Connection *mhd, const char *path,
    const char *method, const char *version, const char *data, size_t *len,
    void **context)
{
	struct connection *c = connection_of(mhd);

	(void)unused;
	(void)version;
	*context = c;
	if (c->cut)
		return MHD_NO;
	if (c->request == NULL)
		return take_head(c, method, path);
	if (*len > 0)
		return take_body(c, data, len);
	if (c->waiting_since != NEVER) {
		c->waiting_since = NEVER;
		request_run(c->request);
	}
	if (c->request->status != 0)
		return reply(c);
	suspend(c);
	return MHD_YES;
}

static void
on_request_end(void *unused, struct MHD_Connection *mhd, void **context,
    enum MHD_RequestTerminationCode how)
{
	struct connection *c = connection_of(mhd);

	(void)unused;
	(void)context;
	(void)how;
	if (c->request != NULL)
		request_close(c->request);
	c->request = NULL;
	c->waiting_since = now_ms();
	c->received = 0;
}

/* NULL on failure.  It has no thread: the caller runs it. */
struct MHD_Daemon *
connections_start(const struct options *o, int listener)
{
	options = o;
	/* clang-format off */
	return MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0,
	    NULL, NULL, on_request, NULL,
	    MHD_OPTION_LISTEN_SOCKET, listener,
	    MHD_OPTION_CONNECTION_LIMIT, (unsigned)o->max_connections,
	    MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)o->max_idle,
	    MHD_OPTION_CONNECTION_MEMORY_LIMIT, HEAD_MAX,
	    MHD_OPTION_NOTIFY_CONNECTION, on_connection, NULL,
	    MHD_OPTION_NOTIFY_COMPLETED, on_request_end, NULL,
	    MHD_OPTION_END);
	/* clang-format on */
}

static void
on_hangup(void *connection)
{
	struct connection *c = connection;

	c->left_at = now_ms();
}

/*
 * When to give up on it.  The library times out only silence, and a client that
 * sent a byte now and then could keep its place for ever.
 */
static int64_t
deadline(const struct connection *c)
{
	if (c->left_at != NEVER && c->suspended)
		return c->left_at;
	if (c->waiting_since == NEVER)
		return NEVER;
	if (c->left_at != NEVER)
		return c->left_at + PARTING_MS;
	return c->waiting_since + options->max_idle * 1000 +
	    (int64_t)(c->received / SLOWEST);
}

/* Wake those that have something to send, and end those that are overdue. */
void
connections_step(void)
{
	struct connection *c;

	LIST_FOREACH(c, &connections, link) {
		if (!c->cut && loop_due(deadline(c))) {
			c->cut = true;
			shutdown(c->fd, SHUT_RDWR);
		}
		if (c->suspended && (c->cut || request_has_news(c->request))) {
			c->suspended = false;
			MHD_resume_connection(c->mhd);
			loop_wake(0);
		}
		if (!c->cut && c->left_at == NEVER)
			loop_watch(&c->fd, POLLRDHUP, on_hangup, c);
	}
}

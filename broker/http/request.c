/* The routes, and who and how much is let in to them. */

#include <sys/param.h>

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

#include "proc/loop.h"
#include "metrics.h"
#include "request.h"

#define HELD_BASE (256 * MIB) /* all requests may hold this and four bodies */
#define SHARE_MIN (4 * MIB)   /* for results, however small --max-body is */
#define CHUNK (64 * KIB)      /* of a streamed reply, in hand */

#define JSON "application/json"
#define FAILED "the verifier failed; try again"

struct route {
	const char *path; /* less any slash at its end */
	const char *method;
	void (*run)(struct request *);
	bool needs_key;
};

static TAILQ_HEAD(, request) requests = TAILQ_HEAD_INITIALIZER(requests);
static const struct options *options;
static size_t in_hand, held;
static size_t charged; /* the part of "held" that counts towards the cap */
static bool refusing;

void
requests_init(const struct options *o)
{
	options = o;
}

/* Take no more: httpgate is stopping. */
void
requests_refuse(void)
{
	refusing = true;
}

size_t
requests_in_hand(void)
{
	return in_hand;
}

static size_t
body_max(void)
{
	return (size_t)options->max_body * MIB;
}

static size_t
memory_max(void)
{
	return HELD_BASE + 4 * body_max();
}

bool
requests_short_of_memory(void)
{
	return charged > memory_max();
}

static void
begin_reply(struct request *r, unsigned status, const char *type)
{
	r->status = status;
	r->type = type;
	metrics_count_reply(status);
}

/* Nothing will be added to the reply, so the work for it can go. */
static void
end_reply(struct request *r, enum ending ending)
{
	r->ending = ending;
	batch_free(r->batch);
	check_free(r->check);
	r->batch = NULL;
	r->check = NULL;
	json_free(&r->snippets.doc);
	r->snippets = (struct snippets){ 0 };
	buf_free(&r->body);
}

static void
refuse(struct request *r, unsigned status, const char *detail)
{
	begin_reply(r, status, JSON);
	buf_putc(&r->reply, '{');
	json_add_string(&r->reply, "detail", detail);
	buf_puts(&r->reply, "}\n");
	end_reply(r, ENDING_WHOLE);
}

static void
run_health(struct request *r)
{
	if (verifier_health() != HEALTH_UP || refusing) {
		refuse(
		    r, MHD_HTTP_SERVICE_UNAVAILABLE, "Lean cannot judge now");
		return;
	}
	begin_reply(r, MHD_HTTP_OK, JSON);
	buf_puts(&r->reply, "{\"status\":\"ok\"}\n");
	end_reply(r, ENDING_WHOLE);
}

static void
run_metrics(struct request *r)
{
	begin_reply(r, MHD_HTTP_OK, "text/plain; version=0.0.4");
	metrics_put(&r->reply, in_hand, held);
	end_reply(r, ENDING_WHOLE);
}

static void
run_jobs(struct request *r)
{
	r->batch = batch_start(&r->body, PROGRAM_JOB_GATE, r->show);
}

static void
run_kimina(struct request *r, enum dialect dialect)
{
	const char *error = snippets_read(&r->snippets, dialect, &r->body);

	if (error == NULL)
		r->check = check_start(&r->snippets, &options->imports);
	else
		refuse(r,
		    r->snippets.doc.too_large ? MHD_HTTP_CONTENT_TOO_LARGE :
						MHD_HTTP_UNPROCESSABLE_CONTENT,
		    error);
}

static void
run_check(struct request *r)
{
	run_kimina(r, DIALECT_CHECK);
}

static void
run_verify(struct request *r)
{
	run_kimina(r, DIALECT_VERIFY);
}

static const struct route routes[] = {
	{ "", "GET", run_health, false },
	{ "/health", "GET", run_health, false },
	{ "/metrics", "GET", run_metrics, true },
	{ "/jobs", "POST", run_jobs, true },
	{ "/api/check", "POST", run_check, true },
	{ "/verify", "POST", run_verify, true },
	{ "/one_pass_verify_batch", "POST", run_verify, true },
};

static const struct route *
find_route(const char *path)
{
	const struct route *route;
	size_t len = strlen(path) - has_suffix(path, "/");

	for (route = routes; route < routes + nitems(routes); route++)
		if (strlen(route->path) == len && has_prefix(path, route->path))
			return route;
	return NULL;
}

static bool
brings_jobs(const struct route *route)
{
	return strcmp(route->method, "POST") == 0;
}

/* Refuse it, if a body of this size cannot be taken now. */
static void
check_room(struct request *r, uint64_t size)
{
	if (size > body_max())
		refuse(r, MHD_HTTP_CONTENT_TOO_LARGE,
		    "the body is larger than --max-body; send fewer jobs at once");
	else if (requests_short_of_memory() ||
	    (!r->in_hand && in_hand >= (size_t)options->max_requests))
		refuse(r, MHD_HTTP_TOO_MANY_REQUESTS,
		    "the queue is full; try again later");
}

static void
check_verifier(struct request *r)
{
	if (r->status == 0 && (refusing || verifier_health() == HEALTH_DOWN))
		refuse(r, MHD_HTTP_SERVICE_UNAVAILABLE,
		    refusing ? "the server is stopping" : FAILED);
}

/* Any web page can have a browser post to loopback, but must give an Origin. */
static void
check_head(struct request *r, const struct head *h)
{
	const char *method = strcmp(h->method, "HEAD") == 0 ? "GET" : h->method;
	bool has_key = options->key_hash[0] != '\0';

	if (r->route == NULL)
		refuse(r, MHD_HTTP_NOT_FOUND, "Not Found");
	else if (strcmp(method, r->route->method) != 0) {
		r->allow = r->route->method;
		refuse(r, MHD_HTTP_METHOD_NOT_ALLOWED, "Method Not Allowed");
	} else if (r->route->needs_key && has_key &&
	    !key_fits(options->key_hash, h->authorization))
		refuse(r, MHD_HTTP_UNAUTHORIZED,
		    h->authorization == NULL ? "Missing API key" :
					       "Invalid API key");
	else if (r->route->needs_key && !has_key && h->origin != NULL)
		refuse(r, MHD_HTTP_FORBIDDEN,
		    "web pages are served only if there is a key");
	else if (brings_jobs(r->route)) {
		check_room(r, h->length);
		check_verifier(r);
	}
}

/* It has a status already if it is refused. */
struct request *
request_open(const struct head *h)
{
	struct request *r = need(calloc(1, sizeof(*r)));

	r->route = find_route(h->path);
	r->show = h->show;
	check_head(r, h);
	if ((r->in_hand = r->status == 0 && brings_jobs(r->route))) {
		TAILQ_INSERT_TAIL(&requests, r, link);
		in_hand++;
	}
	return r;
}

/* Take more of the body. */
void
request_add(struct request *r, const char *data, size_t len)
{
	if (!r->in_hand || r->status != 0)
		return;
	check_room(r, r->body.len + len);
	if (r->status == 0) {
		buf_add(&r->body, data, len);
		held += len;
		charged += len;
	}
}

/* The body is whole. */
void
request_run(struct request *r)
{
	if (r->in_hand)
		check_verifier(r);
	if (r->status == 0)
		r->route->run(r);
}

/* The status waits for the first verdict, so that a failure can be a 503. */
static void
step_jobs(struct request *r)
{
	struct batch *b = r->batch;
	const struct job *job;

	while (r->reply.len < CHUNK && (job = batch_peek(b)) != NULL) {
		buf_add(&r->reply, job->verdict.data, job->verdict.len);
		buf_putc(&r->reply, '\n');
		metrics_count_verdict(job->kind);
		batch_drop(b);
	}
	if (r->status == 0 && (r->reply.len > 0 || batch_is_done(b)))
		begin_reply(r, MHD_HTTP_OK, "application/x-ndjson");
	if (batch_is_done(b))
		end_reply(r, ENDING_WHOLE);
	else if (batch_has_failed(b) && r->status != 0)
		end_reply(r, ENDING_CUT);
	else if (batch_has_failed(b))
		refuse(r,
		    b->state == BATCH_BROKEN ? MHD_HTTP_SERVICE_UNAVAILABLE :
					       MHD_HTTP_UNPROCESSABLE_CONTENT,
		    buf_str(&b->why));
}

static void
step_check(struct request *r)
{
	switch (check_step(r->check, &r->reply, MAX(body_max(), SHARE_MIN))) {
	case CHECK_RUNNING:
		break;
	case CHECK_DONE:
		begin_reply(r, MHD_HTTP_OK, JSON);
		end_reply(r, ENDING_WHOLE);
		break;
	case CHECK_BROKEN:
		refuse(r, MHD_HTTP_SERVICE_UNAVAILABLE, FAILED);
		break;
	}
}

static size_t
size_of(const struct request *r)
{
	return r->body.len + r->reply.len +
	    r->snippets.doc.cap * sizeof(struct json) +
	    (r->batch != NULL ? batch_size(r->batch) : 0) +
	    (r->check != NULL ? check_size(r->check) : 0);
}

/* Would so many requests of this size be too much? */
static bool
is_large(const struct request *r)
{
	return size_of(r) > memory_max() / (size_t)options->max_requests;
}

/*
 * Turn the verdicts that have come into replies.  No request is charged more
 * than half of the cap, so one alone never has others refused.  When several
 * fill it, the large requests of snippets grow one at a time, the oldest first.
 */
void
requests_step(void)
{
	struct request *r;
	bool was_short = requests_short_of_memory(), turn_taken = false;

	held = charged = 0;
	TAILQ_FOREACH(r, &requests, link) {
		if (r->batch != NULL)
			step_jobs(r);
		else if (r->check != NULL && !(turn_taken && is_large(r))) {
			step_check(r);
			turn_taken |= was_short && r->check != NULL;
		}
		held += size_of(r);
		charged += MIN(size_of(r), memory_max() / 2);
	}
	if (was_short && !requests_short_of_memory())
		loop_wake(0); /* for those that were passed over */
}

/* Is there some of the reply to read, or its end? */
bool
request_has_news(const struct request *r)
{
	return r->reply.len > 0 || r->ending != ENDING_NONE;
}

/* Take up to so many bytes of the reply. */
size_t
request_read(struct request *r, char *to, size_t max)
{
	size_t n = MIN(max, r->reply.len - r->sent);

	memcpy(to, buf_str(&r->reply) + r->sent, n);
	if ((r->sent += n) == r->reply.len) {
		buf_free(&r->reply);
		r->sent = 0;
	}
	return n;
}

/* Its jobs are cancelled, if any are left. */
void
request_close(struct request *r)
{
	if (r->batch != NULL || r->check != NULL)
		metrics_count_hangup();
	end_reply(r, ENDING_CUT);
	if (r->in_hand) {
		TAILQ_REMOVE(&requests, r, link);
		in_hand--;
	}
	buf_free(&r->reply);
	free(r);
}

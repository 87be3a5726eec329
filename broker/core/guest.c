/* One connection to a server.  Nothing that it does can stop the server. */

#include <stdlib.h>
#include <unistd.h>

#include "cli/diag.h"
#include "proc/loop.h"
#include "server.h"

#define HELLO_MS 10000

/* "fd" does not block. */
struct guest *
guest_new(const struct config *server, int fd)
{
	struct guest *g = need(malloc(sizeof(*g)));

	*g = (struct guest){ .fd = fd, .config = *server };
	g->config.framed = true;
	g->client.config = &g->config;
	client_open(&g->client, fd, fd);
	g->client.lines.max = TERMS_MAX;
	countdown_start(&g->patience, HELLO_MS);
	return g;
}

/* Read no more from it, and hang up once it has the verdicts of its jobs. */
void
guest_dismiss(struct guest *g)
{
	if (g->state >= GUEST_PARTING)
		return;
	g->state = GUEST_PARTING;
	g->client.ended = g->client.starved = true;
	countdown_start(&g->patience, PARTING_MS);
}

/* Tell it one thing, which is in JSON, and nothing more. */
void
guest_answer(struct guest *g, const char *key, const char *value)
{
	buf_printf(&g->client.outbox.buf, "{\"%s\":%s}\n", key, value);
	guest_dismiss(g);
}

void
guest_refuse(struct guest *g, const char *why)
{
	struct buf text = { 0 };

	json_put_cstring(&text, why);
	guest_answer(g, "error", text.data);
	buf_free(&text);
}

/* Its first line, if that has just come and is sound; good for this step. */
const struct json *
guest_hello(struct guest *g)
{
	const struct json *hello = NULL;
	const char *line;
	enum line got;
	size_t len;

	if (g->state != GUEST_CALLING)
		return NULL;
	if ((got = lines_next(&g->client.lines, &line, &len)) == LINE_AGAIN) {
		g->client.starved = true;
		return NULL;
	}
	if (got == LINE_READY)
		hello = json_parse(&g->doc, line, len, 0);
	if (json_number(json_get(hello, "schema"), SCHEMA, SCHEMA, -1) != -1 &&
	    json_get(hello, "limits") != NULL)
		return hello;
	guest_refuse(g, "use the broker --connect that came with this server");
	return NULL;
}

/* Make it a client, on the terms of its first line. */
void
guest_admit(struct guest *g, const struct json *hello)
{
	struct client *c = &g->client;
	struct buf *b = &g->welcome, *terms = &c->account.terms;
	long long threads = g->config.limits.threads;

	limits_lower(&g->config.limits, hello);
	g->config.fewer_threads &= g->config.limits.threads == threads;
	account_open(&c->account);
	c->open_ended = json_true(json_get(hello, "open_ended"));
	record_begin(c);
	buf_putc(terms, '{');
	limits_put_terms(terms, &g->config.limits);
	buf_putc(terms, '}');

	buf_puts(b, "{\"answer\":{");
	judging_put_setting(b, &g->config);
	buf_putc(b, '}');
	limits_put_terms(b, &g->config.limits);
	buf_puts(b, "}\n");
	buf_add(&c->outbox.buf, b->data, b->len);
	c->setting =
	    json_get(json_parse(&g->doc, b->data, b->len, 0), "answer");
	c->lines.max = ADMITTED_MAX;
	g->state = GUEST_SERVED;
	g->admitted = true;
}

static void
hang_up(struct guest *g)
{
	struct client *c = &g->client;

	g->state = GUEST_GONE;
	c->ended = c->starved = true;
	c->whole = false;
	c->in = c->out = -1;
	outbox_free(&c->outbox);
	client_cancel_all(c);
	loop_wake(0);
}

/* Is it time to hang up?  We wait for its jobs, but not for ever for it. */
static bool
has_outstayed(struct guest *g, bool has_read)
{
	const struct client *c = &g->client;

	if (g->state == GUEST_SERVED)
		return c->run == RUN_FINISHED && output_pending(c) == 0;
	if (g->state == GUEST_CALLING)
		return loop_expired(&g->patience);
	if (has_read || output_pending(c) == 0)
		countdown_start(&g->patience, PARTING_MS);
	if (output_pending(c) == 0)
		return TAILQ_EMPTY(&c->jobs) &&
		    (!c->whole || c->run == RUN_FINISHED);
	return loop_expired(&g->patience);
}

/* While it leaves its verdicts unread, the workers are for the others. */
void
guest_step(struct guest *g)
{
	struct client *c = &g->client;
	size_t pending = output_pending(c);

	if (g->state == GUEST_GONE)
		return;
	client_conclude(c);
	output_step(c);
	if (c->left || has_outstayed(g, output_pending(c) < pending))
		hang_up(g);
	else {
		account_pause(&c->account, output_stalled(c));
		client_watch(c);
	}
}

bool
guest_is_over(const struct guest *g)
{
	return g->state == GUEST_GONE && TAILQ_EMPTY(&g->client.jobs) &&
	    g->client.run != RUN_FINISHING;
}

void
guest_free(struct guest *g)
{
	if (g->admitted)
		record_leave(&g->client);
	close(g->fd);
	lines_free(&g->client.lines);
	outbox_free(&g->client.outbox);
	buf_free(&g->client.account.terms);
	buf_free(&g->welcome);
	json_free(&g->doc);
	free(g);
}

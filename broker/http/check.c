/*
 * Taking a request of Kimina's from snippets to results.
 *
 * The gate refuses a snippet that states no theorem, and Lean never sees it;
 * yet a client wants to hear what Lean makes of "#check Nat".  So such snippets
 * go round again with a trivial theorem added, the filler.  The judge then
 * audits their definitions as it would in any file.  The second round gives the
 * response, but the verdict stays that of the first.
 */

#include <stdlib.h>

#include "kimina.h"
#include "metrics.h"
#include "verifier.h"

struct item {
	const struct json *snippet;
	struct buf text; /* its result; between the rounds, its verdict */
	int added_lines;
	bool wants_round; /* it is yet to be answered in this round or the next
			   */
};

struct check {
	const struct snippets *request;
	const struct list *imports;
	struct item *items;
	size_t count;
	size_t next;	     /* no item before this is in the present round */
	struct batch *batch; /* that round */
	bool second;
	bool import_died;  /* some snippet's imports killed an engine */
	bool reached_lean; /* some snippet was run */
	size_t bytes;	   /* of all the items' texts */
};

/* There is no batch if no snippet wants a round. */
static void
start_round(struct check *c)
{
	struct buf jobs = { 0 };
	struct item *item;

	for (item = c->items; item < c->items + c->count; item++)
		if (item->wants_round)
			item->added_lines = snippet_put_job(&jobs, c->request,
			    item->snippet, c->imports, c->second);
	batch_free(c->batch);
	c->batch =
	    jobs.len > 0 ? batch_start(&jobs, PROGRAM_SNIPPET_GATE, 0) : NULL;
	c->next = 0;
}

/* Both arguments must outlast it. */
struct check *
check_start(const struct snippets *request, const struct list *imports)
{
	struct check *c = need(calloc(1, sizeof(*c)));
	const struct json *snippet;

	c->request = request;
	c->imports = imports;
	c->items = need(calloc(request->list->count + 1, sizeof(*c->items)));
	JSON_FOREACH(snippet, request->list)
		c->items[c->count++] =
		    (struct item){ snippet, .wants_round = true };
	start_round(c);
	return c;
}

/* The item that the round's next verdict is for, or NULL. */
static struct item *
next_item(struct check *c)
{
	while (c->next < c->count)
		if (c->items[c->next++].wants_round)
			return &c->items[c->next - 1];
	return NULL;
}

/*
 * A snippet's own imports can kill an engine as it loads them.  That fails the
 * request only if nothing else in it shows that Lean works; see check_step().
 */
static bool
blames_verifier(const struct verdict *v)
{
	return verdict_has_reason(v, "infrastructure") &&
	    !json_streq(v->fault, FAULT_LOADING);
}

/* Did an engine load its imports and run it? */
static bool
has_reached_lean(const struct verdict *v)
{
	const struct json *message;

	if (json_streq(v->fault, FAULT_LOADING) ||
	    json_streq(v->fault, FAULT_IMPORTS))
		return false;
	JSON_FOREACH(message, v->messages)
		if (!json_streq(json_get(message, "source"), "gate"))
			return true;
	return v->kind == VERDICT_ACCEPT;
}

static void
read_verdict(struct verdict *v, struct json_doc *doc, const struct buf *text)
{
	verdict_read(v, json_parse(doc, text->data, text->len, JSON_WRAPPED));
}

/* -1 if the verifier has failed. */
static int
take(struct check *c, const struct job *job, size_t share)
{
	static struct json_doc first_doc, run_doc;
	struct item *item = next_item(c);
	struct verdict first, run;
	struct buf text = { 0 };

	read_verdict(&run, &run_doc, &job->verdict);
	if (item == NULL || blames_verifier(&run))
		return -1;
	c->import_died |= json_streq(run.fault, FAULT_LOADING);
	c->reached_lean |= has_reached_lean(&run);
	if (c->second)
		read_verdict(&first, &first_doc, &item->text);
	else
		metrics_count_verdict(run.kind);
	if ((item->wants_round = !c->second && result_needs_filler(&run)))
		buf_add(&text, job->verdict.data, job->verdict.len);
	else
		result_put(&text,
		    &(struct result){ c->request, item->snippet,
			c->second ? &first : &run, &run, item->added_lines,
			c->bytes > share });
	c->bytes += text.cap - item->text.cap;
	buf_free(&item->text);
	item->text = text;
	return 0;
}

static void
put_reply(struct check *c, struct buf *reply)
{
	struct item *item;

	buf_puts(reply, "{\"results\":[");
	for (item = c->items; item < c->items + c->count; item++) {
		json_splice(reply, &item->text);
		buf_free(&item->text);
	}
	buf_puts(reply, "]}\n");
}

/*
 * Take the verdicts that have come.  After the last, append the reply.  Once
 * its own results hold more than "share" bytes, the rest are brief.
 */
enum check_state
check_step(struct check *c, struct buf *reply, size_t share)
{
	const struct job *job;

	while (c->batch != NULL) {
		for (; (job = batch_peek(c->batch)) != NULL;
		     batch_drop(c->batch))
			if (take(c, job, share) == -1)
				return CHECK_BROKEN;
		if (batch_has_failed(c->batch))
			return CHECK_BROKEN;
		if (!batch_is_done(c->batch))
			return CHECK_RUNNING;
		if (next_item(c) != NULL)
			return CHECK_BROKEN;
		c->second = true;
		start_round(c);
	}
	if (c->import_died && !c->reached_lean)
		return CHECK_BROKEN;
	put_reply(c, reply);
	return CHECK_DONE;
}

size_t
check_size(const struct check *c)
{
	return c->count * sizeof(*c->items) + c->bytes +
	    (c->batch != NULL ? batch_size(c->batch) : 0);
}

void
check_free(struct check *c)
{
	if (c == NULL)
		return;
	while (c->count > 0)
		buf_free(&c->items[--c->count].text);
	batch_free(c->batch);
	free(c->items);
	free(c);
}

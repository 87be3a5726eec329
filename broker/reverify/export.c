/*
 * Making one export.  An engine writes all but its first line, from receipts
 * that share their imports, and then a reply that says how many it took.
 */

#include <sys/mman.h>

#include <bsd/string.h>
#include <err.h>
#include <unistd.h>

#include "proc/spawn.h"
#include "reverify.h"

#define FORMAT_VERSION "3.1.0"

/* The namespace of a job's declarations. */
void
export_put_prefix(struct buf *b, const struct item *item)
{
	json_put_key(b, "prefix");
	buf_printf(b, "\"proofgate_%lld\"", (long long)item->check->job);
}

/* The first line.  A release is spelt "VERSION (COMMIT)". */
void
export_put_meta(struct buf *b, const struct lean *lean)
{
	struct list words = list_split(lean->release, " ()");

	buf_puts(b,
	    "{\"meta\":{\"exporter\":{\"name\":\"proofgate\",\"version\":\"" VERSION
	    "\"},\"format\":{\"version\":\"" FORMAT_VERSION "\"},\"lean\":{");
	json_add_string(b, "githash", words.count > 1 ? words.v[1] : "");
	json_add_string(b, "version", words.count > 0 ? words.v[0] : "");
	buf_puts(b, "}}}\n");
}

/* Offer receipts until they alone would fill an export.  How many? */
static size_t
put_request(struct buf *b, const struct item *items, size_t count, size_t size)
{
	static struct json_doc doc;
	const struct buf *receipt;
	size_t n;

	buf_printf(b, "{\"cmd\":%s,\"size\":%zu,\"export\":[",
	    buf_str(&items->imports), size);
	for (n = 0; n < count && (n == 0 || b->len < size); n++) {
		receipt = &items[n].receipt;
		json_open(b, NULL, '{');
		export_put_prefix(b, &items[n]);
		json_put_member(b,
		    json_parse(&doc, receipt->data, receipt->len, 0),
		    "certificate");
		buf_putc(b, '}');
	}
	buf_puts(b, "]}\n\n");
	return n;
}

/* Cut off the reply, which is the last line before a blank one. */
static const struct json *
take_reply(struct exported *e)
{
	const char *reply;

	if (e->len < 2 || memcmp(e->text + e->len - 2, "\n\n", 2) != 0 ||
	    (reply = memrchr(e->text, '\n', e->len - 2)) == NULL)
		return NULL;
	e->len = (size_t)(++reply - e->text);
	return json_parse(&e->doc, reply, e->mapped - e->len - 2, 0);
}

static void
read_back(struct exported *e, int fd, struct finding *f)
{
	const struct json *reply;
	long long taken;

	e->len = e->mapped = (size_t)lseek(fd, 0, SEEK_END);
	e->text = mmap(NULL, e->mapped, PROT_READ, MAP_SHARED, fd, 0);
	if (e->text == MAP_FAILED)
		err(EXIT_MACHINE, "map an export");
	reply = take_reply(e);
	taken = json_number(
	    json_get(reply, "exported"), e->count > 0, (long long)e->count, -1);
	e->assumed = json_get_as(reply, "assumed", JSON_ARRAY);
	if (taken == -1 || e->assumed == NULL) {
		f->what = "failed";
		strlcpy(f->words, string_of(json_get(reply, "message")),
		    sizeof(f->words));
		return;
	}
	e->count = (size_t)taken;
	f->kind = FOUND_GOOD;
}

/*
 * Export the first so many items, or as many of them as fit.  Whatever is
 * found holds for the export's count.  With none, the first's imports are
 * tried.
 */
void
export_make(struct review *r, const struct group *group,
    const struct item *items, size_t count, struct exported *e,
    struct finding *f)
{
	const struct limits *limits = &r->opt.limits;
	struct jailed engine = { .who = "the exporter",
		.env = group->lean.env,
		.seconds = limits->import_time + limits->time,
		.memory = limits->engine_memory + limits->memory };
	struct buf meta = { 0 }, request = { 0 };

	/* One proof may be larger than the bound, but not than the memory. */
	engine.output = engine.memory;
	export_put_meta(&meta, &group->lean);
	*e = (struct exported){ .count = put_request(&request, items, count,
				    (size_t)r->opt.export_size * MIB -
					meta.len) };
	list_add(&engine.argv, group->lean.engine);
	engine.in = memory_file(request.data);
	engine.out = memory_file(meta.data);
	buf_free(&meta);
	buf_free(&request);
	if (jail_run(r, &group->lean, &engine, f) == 0 && f->kind != FOUND_STOP)
		read_back(e, engine.out, f);
	close(engine.in);
	close(engine.out);
}

void
export_free(struct exported *e)
{
	if (e->text != NULL)
		munmap((void *)e->text, e->mapped);
	json_free(&e->doc);
}

/* The files of --export: FILE, FILE.2 and so on, and FILE.index. */

#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "reverify.h"

/* Why the export may not take this name, or NULL. */
static const char *
objection(const struct review *r, const char *path)
{
	struct stat ledger, st;

	if (stat(path, &st) == -1)
		return NULL;
	if (!S_ISREG(st.st_mode))
		return "an export must be a regular file";
	if (stat(r->opt.ledger, &ledger) == 0 && st.st_dev == ledger.st_dev &&
	    st.st_ino == ledger.st_ino)
		return "this is the ledger; name another file";
	return NULL;
}

static int
save(
    struct review *r, const char *path, int flags, const char *text, size_t len)
{
	const char *why = objection(r, path);

	if (why == NULL && write_file(path, flags, text, len) == 0)
		return 0;
	stop(why == NULL && len > 0 ? EXIT_MACHINE : EXIT_USAGE, "%s: %s", path,
	    why != NULL ? why : strerror(errno));
	return -1;
}

static const char *
index_path(const struct review *r)
{
	return format("%s.index", r->opt.export);
}

/* Empty the files, so that an earlier run's cannot pass for this one's. */
int
save_begin(struct review *r)
{
	if (save(r, r->opt.export, O_TRUNC, "", 0) == -1)
		return -1;
	return save(r, index_path(r), O_TRUNC, "", 0);
}

static void
put_entry(struct buf *b, const char *path, const struct item *item)
{
	static struct json_doc doc;
	const struct json *v;
	const char *slash = strrchr(path, '/');

	v = json_parse(&doc, item->was.data, item->was.len, JSON_WRAPPED);
	buf_putc(b, '{');
	json_put_member(b, v, "id");
	json_put_member(b, v, "problem_id");
	json_add_string(b, "file", slash != NULL ? slash + 1 : path);
	export_put_prefix(b, item);
	v = json_parse(&doc, item->receipt.data, item->receipt.len, 0);
	json_put_member(b, v, "claims");
	v = json_parse(
	    &doc, item->verdict.data, item->verdict.len, JSON_WRAPPED);
	json_put_member(b, v, "assumed");
	json_put_member(b, v, "proved");
	json_add_value(b, "pin", pin_hash(json_get(v, "pin")));
	buf_puts(b, "}\n");
}

/* The index names a file only once that is whole. */
int
save_export(
    struct review *r, const struct exported *e, const struct item *items)
{
	const char *path = r->opt.export;
	struct buf entries = { 0 };
	size_t i;
	int result;

	if (++r->files > 1)
		path = format("%s.%zu", path, r->files);
	for (i = 0; i < e->count; i++)
		put_entry(&entries, path, &items[i]);
	if ((result = save(r, path, O_TRUNC, e->text, e->len)) == 0)
		result =
		    save(r, index_path(r), O_APPEND, entries.data, entries.len);
	buf_free(&entries);
	return result;
}

/* Say so, unless FILE has just all that was asked for. */
void
save_end(const struct review *r)
{
	size_t due = COUNT(r->checks, struct check);

	if (due == 0 && !stopping())
		say("%s: no accept to export", r->opt.ledger);
	else if (r->files > 1 || r->delivered < due || verbose)
		say("exported %zu of %zu in %zu file%s; see %s", r->delivered,
		    due, r->files, r->files == 1 ? "" : "s", index_path(r));
}

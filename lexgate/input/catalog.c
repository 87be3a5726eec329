/* Problems are trusted, read before confinement, and kept until exit. */

#include <sys/stat.h>

#include <err.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/list.h"
#include "bounds.h"
#include "catalog.h"
#include "filetype.h"
#include "record.h"
#include "reference.h"

struct loader {
	struct catalog *catalog;
	const struct layout *layout;
	const struct buf *header;
	struct reference ref;
	struct buf name;
	struct buf place;
	struct buf why;
	const struct json *task;
	const struct json *row; /* or NULL for a file */
	const char *folder; /* that holds the file, if beneath the given one */
	struct listing current; /* all but its name, once it has one */
};

static int
by_name(const struct listing *a, const struct listing *b)
{
	return strcmp(a->name, b->name);
}

RB_GENERATE_PRIVATE(listings, listing, node, by_name)

/* Set "out" to the name that a value gives; 7 and "7" are the same. */
int
catalog_name(const struct json *v, struct buf *out)
{
	buf_reset(out);
	if (v == NULL || v->len > LABEL_MAX || record_dropped(v))
		return -1;
	if (v->type == JSON_NUMBER)
		json_put_raw(out, v);
	else if (json_string(v, out) == -1)
		return -1;
	return strlen(buf_str(out)) == out->len ? 0 : -1;
}

/* A file names the problem that it states or proves. */
void
catalog_name_file(const char *path, struct buf *out)
{
	const char *slash = strrchr(path, '/');
	const char *base = slash != NULL ? slash + 1 : path;

	buf_reset(out);
	buf_add(out, base,
	    strlen(base) - (filetype_has_suffix(base, ".lean") ? 5 : 0));
}

static const char *
copy(const struct buf *b)
{
	return need(strdup(buf_str(b)));
}

/*
 * A copy that outlives its record.  It is parsed inside an array, where even an
 * object that repeats a key can be read, and so reported later.
 */
static const struct json *
keep(const struct json *v)
{
	struct buf text = { 0 };

	buf_putc(&text, '[');
	json_put(&text, v);
	buf_putc(&text, ']');
	return json_first(parse_for_good(text.data, text.len));
}

static void
put_fields(struct buf *b, const struct loader *ld)
{
	const struct json *key;

	buf_putc(b, '{');
	json_add_string(b, "folder", ld->folder);
	JSON_FOREACH_MEMBER(key, ld->row)
		if (key[1].len <= LABEL_MAX && !record_dropped(key + 1)) {
			json_put_comma(b);
			json_put(b, key);
			buf_putc(b, ':');
			json_put(b, key + 1);
		}
	buf_putc(b, '}');
}

static void
describe(struct loader *ld, const struct listing *l)
{
	struct buf *all = &ld->catalog->descriptions;
	struct description *d = NULL, new = { .listing = l };
	size_t n = COUNT(*all, struct description);

	if (n > 0)
		d = &ITEMS(*all, struct description)[n - 1];
	if (d == NULL || d->listing->place != l->place) {
		put_fields(&new.fields, ld);
		buf_add(all, &new, sizeof(new));
		d = &ITEMS(*all, struct description)[n];
	}
	json_put_comma(&d->names);
	json_put_cstring(&d->names, l->name);
}

/* List the current problem under the current name. */
static void
list(struct loader *ld)
{
	struct listing *l = need(malloc(sizeof(*l))), *first;

	if (ld->current.place == NULL)
		ld->current = (struct listing){ .place = copy(&ld->place),
			.statement = copy(&ld->ref.statement),
			.task = ld->task == NULL ? NULL : keep(ld->task),
			.answer = copy(&ld->ref.answer) };
	*l = ld->current;
	l->name = copy(&ld->name);
	ld->catalog->count++;
	if (ld->catalog->describe)
		describe(ld, l);
	first = RB_INSERT(listings, &ld->catalog->listings, l);
	if (first != NULL && first->place != l->place && first->rival == NULL)
		first->rival = l->place;
}

static void
list_value(struct loader *ld, const struct json *v)
{
	if (catalog_name(v, &ld->name) == 0)
		list(ld);
}

/* A row goes by every name that it has; by its id if it has none. */
static bool
list_row(struct loader *ld, const struct json *row)
{
	struct field f;
	size_t i;

	ld->current.place = NULL;
	ld->row = row;
	ld->task = json_get(row, "proofgate");
	list_value(ld, layout_find(ld->layout, row, PART_PROBLEM_ID).value);
	for (i = 0; (f = layout_name(row, i)).name != NULL; i++)
		list_value(ld, f.value);
	if (ld->current.place == NULL)
		list_value(ld, layout_find(ld->layout, row, PART_ID).value);
	return ld->current.place != NULL;
}

/* Load a row.  A bad one is skipped with a warning. */
static void
load_row(struct loader *ld, const char *path, const struct record *rec)
{
	buf_reset(&ld->why);
	buf_reset(&ld->place);
	buf_printf(&ld->place, "%s:%zu", path, rec->line);
	if (rec->root == NULL)
		buf_puts(&ld->why, rec->error);
	else if (reference_read(&ld->ref, ld->layout, rec->root, ld->header,
		     &ld->why) == 0) {
		reference_answer(&ld->ref, ld->layout, rec->root);
		if (ld->ref.statement.len == 0)
			buf_puts(&ld->why,
			    "no statement; name its field with "
			    "--field statement=NAME");
		else if (!list_row(ld, rec->root))
			buf_puts(&ld->why,
			    "no name; name its field with "
			    "--field problem_id=NAME");
	}
	if (ld->why.len > 0)
		warnx("%s: problem skipped: %s", buf_str(&ld->place),
		    ld->why.data);
}

static void
load_rows(struct loader *ld, const char *path)
{
	struct source s = { .fd = open(path, O_RDONLY | O_CLOEXEC) };
	struct records records = { .source = &s };
	struct record rec;
	const char *error;

	if (s.fd == -1)
		err(EXIT_USAGE, "%s", path);
	source_start(&s);
	error = filetype_advice(path, &s, false);
	while (error == NULL && records_next(&records, &rec) == 1)
		load_row(ld, path, &rec);
	if (error != NULL || (error = s.error) != NULL)
		errx(EXIT_USAGE, "%s: %s", path, error);
	records_free(&records);
	source_free(&s);
	close(s.fd);
}

static void
load_lean(struct loader *ld, const char *path)
{
	struct buf *text = &ld->ref.scratch;

	if (reference_load(path, text) == -1 || text->len == 0)
		return;
	buf_reset(&ld->ref.answer);
	buf_reset(&ld->ref.statement);
	reference_add_header(ld->header, text, &ld->ref.statement);
	buf_reset(&ld->place);
	buf_puts(&ld->place, path);
	catalog_name_file(path, &ld->name);
	ld->current.place = NULL;
	list(ld);
}

static int
by_file_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Hidden folders are passed over: .lake holds all of a project's libraries. */
static void
load_folder(struct loader *ld, const char *path)
{
	char *roots[] = { (char *)path, NULL };
	FTSENT *e;
	FTS *fts;

	if ((fts = fts_open(roots, FTS_LOGICAL, by_file_name)) == NULL)
		err(EXIT_USAGE, "%s", path);
	while ((e = fts_read(fts)) != NULL)
		if (e->fts_level > 0 && e->fts_name[0] == '.')
			fts_set(fts, e, FTS_SKIP);
		else if (e->fts_info == FTS_DNR || e->fts_info == FTS_ERR)
			errx(EXIT_USAGE, "%s: %s", e->fts_path,
			    strerror(e->fts_errno));
		else if (e->fts_info == FTS_F &&
		    filetype_has_suffix(e->fts_name, ".lean")) {
			ld->folder =
			    e->fts_level > 1 ? e->fts_parent->fts_name : NULL;
			load_lean(ld, e->fts_path);
		}
	fts_close(fts);
}

/* Take the problems of a file or a folder.  Exits on failure. */
void
catalog_load(struct catalog *c, const char *path, const struct layout *layout,
    const struct buf *header)
{
	struct loader ld = { .catalog = c, .layout = layout, .header = header };
	struct stat st;

	if (stat(path, &st) == 0 && S_ISDIR(st.st_mode))
		load_folder(&ld, path);
	else if (filetype_has_suffix(path, ".lean"))
		load_lean(&ld, path);
	else
		load_rows(&ld, path);
	if (c->count == 0)
		errx(EXIT_USAGE,
		    "%s: no problems found; --problems takes JSON Lines, or a "
		    "folder of .lean files",
		    path);
}

/* The one problem of that name; else NULL, and "why" gets the reason. */
const struct listing *
catalog_find(const struct catalog *c, const char *name, struct buf *why)
{
	struct listings tree = c->listings;
	const struct listing *l =
	    RB_FIND(listings, &tree, &(struct listing){ .name = name });

	if (l == NULL)
		buf_printf(why, "\"%s\" names no problem in --problems", name);
	else if (l->rival != NULL)
		buf_printf(why,
		    "\"%s\" names two problems in --problems, %s and %s; give "
		    "each a name of its own",
		    name, l->place, l->rival);
	else
		return l;
	return NULL;
}

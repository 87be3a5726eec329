/* Problems are trusted, read before confinement, and kept until exit. */

#include <sys/stat.h>

#include <err.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
	size_t first; /* the current problem's first listing */
};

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
	return b->failed ? NULL : strdup(buf_str(b));
}

/* List the current problem under the current name, unless it is already. */
static int
list(struct loader *ld)
{
	struct catalog *c = ld->catalog;
	struct listing *l;
	size_t i;

	for (i = ld->first; i < c->count; i++)
		if (strcmp(c->listings[i].name, buf_str(&ld->name)) == 0)
			return 0;
	if (c->count == c->cap) {
		l = reallocarray(c->listings, c->cap * 2 + 64, sizeof(*l));
		if (l == NULL)
			return -1;
		c->listings = l;
		c->cap = c->cap * 2 + 64;
	}
	l = &c->listings[c->count];
	if (c->count > ld->first)
		*l = l[-1];
	else
		*l = (struct listing){ .place = copy(&ld->place),
			.statement = copy(&ld->ref.statement),
			.answer = copy(&ld->ref.answer) };
	l->name = copy(&ld->name);
	l->order = c->count++;
	return l->name && l->place && l->statement && l->answer ? 0 : -1;
}

static int
list_value(struct loader *ld, const struct json *v)
{
	return catalog_name(v, &ld->name) == 0 ? list(ld) : 0;
}

/* A row goes by every name that it has; by its id if it has none. */
static int
list_row(struct loader *ld, const struct json *row)
{
	struct field f;
	size_t i;

	ld->first = ld->catalog->count;
	if (list_value(ld, layout_find(ld->layout, row, PART_PROBLEM_ID).value))
		return -1;
	for (i = 0; (f = layout_name(row, i)).name != NULL; i++)
		if (list_value(ld, f.value) == -1)
			return -1;
	if (ld->catalog->count > ld->first)
		return 0;
	return list_value(ld, layout_find(ld->layout, row, PART_ID).value);
}

/* Load a row.  A bad one is skipped with a warning. */
static int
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
		else if (reference_failed(&ld->ref) ||
		    list_row(ld, rec->root) == -1)
			return -1;
		else if (ld->catalog->count == ld->first)
			buf_puts(&ld->why,
			    "no name; name its field with "
			    "--field problem_id=NAME");
	}
	if (ld->why.len > 0)
		warnx("%s: problem skipped: %s", buf_str(&ld->place),
		    ld->why.data);
	return 0;
}

static int
load_rows(struct loader *ld, const char *path)
{
	struct source s = { .fd = open(path, O_RDONLY | O_CLOEXEC) };
	struct records records = { .source = &s };
	struct record rec;
	const char *error;

	if (s.fd == -1) {
		warn("%s", path);
		return -1;
	}
	source_start(&s);
	error = filetype_advice(path, &s, false);
	while (error == NULL && records_next(&records, &rec) == 1)
		if (load_row(ld, path, &rec) == -1)
			error = "out of memory";
	if (error != NULL || (error = s.error) != NULL)
		warnx("%s: %s", path, error);
	records_free(&records);
	source_free(&s);
	close(s.fd);
	return error == NULL ? 0 : -1;
}

static int
load_lean(struct loader *ld, const char *path)
{
	struct buf *text = &ld->ref.scratch;

	if (reference_load(path, text) == -1 || text->len == 0)
		return 0;
	buf_reset(&ld->ref.answer);
	buf_reset(&ld->ref.statement);
	reference_add_header(ld->header, text, &ld->ref.statement);
	buf_reset(&ld->place);
	buf_puts(&ld->place, path);
	catalog_name_file(path, &ld->name);
	ld->first = ld->catalog->count;
	if (list(ld) == -1) {
		warn("%s", path);
		return -1;
	}
	return 0;
}

static int
by_file_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Hidden folders are passed over: .lake holds all of a project's libraries. */
static int
load_folder(struct loader *ld, const char *path)
{
	char *roots[] = { (char *)path, NULL };
	FTSENT *e;
	FTS *fts;
	int result = 0;

	if ((fts = fts_open(roots, FTS_LOGICAL, by_file_name)) == NULL) {
		warn("%s", path);
		return -1;
	}
	while (result == 0 && (e = fts_read(fts)) != NULL)
		if (e->fts_level > 0 && e->fts_name[0] == '.')
			fts_set(fts, e, FTS_SKIP);
		else if (e->fts_info == FTS_DNR || e->fts_info == FTS_ERR) {
			warnx("%s: %s", e->fts_path, strerror(e->fts_errno));
			result = -1;
		} else if (e->fts_info == FTS_F &&
		    filetype_has_suffix(e->fts_name, ".lean"))
			result = load_lean(ld, e->fts_path);
	fts_close(fts);
	return result;
}

static int
by_name(const void *a, const void *b)
{
	const struct listing *x = a, *y = b;
	int order = strcmp(x->name, y->name);

	return order != 0 ? order : x->order < y->order ? -1 : 1;
}

/* Add the problems of a file or a folder.  Warns on failure. */
int
catalog_load(struct catalog *c, const char *path, const struct layout *layout,
    const struct buf *header)
{
	struct loader ld = { .catalog = c, .layout = layout, .header = header };
	struct stat st;
	size_t had = c->count;
	int result;

	if (stat(path, &st) == 0 && S_ISDIR(st.st_mode))
		result = load_folder(&ld, path);
	else if (filetype_has_suffix(path, ".lean"))
		result = load_lean(&ld, path);
	else
		result = load_rows(&ld, path);
	if (result == 0 && c->count == had) {
		warnx(
		    "%s: no problems found; --problems takes JSON Lines, or a "
		    "folder of .lean files",
		    path);
		result = -1;
	}
	if (result == 0)
		qsort(c->listings, c->count, sizeof(*c->listings), by_name);
	reference_free(&ld.ref);
	buf_free(&ld.name);
	buf_free(&ld.place);
	buf_free(&ld.why);
	return result;
}

/* The one problem of that name; else NULL, and "why" gets the reason. */
const struct listing *
catalog_find(const struct catalog *c, const char *name, struct buf *why)
{
	const struct listing *l = c->listings;
	size_t high = c->count, low = 0, middle;

	while (low < high) {
		middle = low + (high - low) / 2;
		if (strcmp(l[middle].name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == c->count || strcmp(l[low].name, name) != 0)
		buf_printf(why, "\"%s\" names no problem in --problems", name);
	else if (low + 1 < c->count && strcmp(l[low + 1].name, name) == 0)
		buf_printf(why,
		    "\"%s\" names two problems in --problems, %s and %s; give "
		    "each a name of its own",
		    name, l[low].place, l[low + 1].place);
	else
		return &l[low];
	return NULL;
}

/*
 * Lake's commands first bring a workspace up to date: they write in .lake/,
 * fetch what is missing, and delete a dependency whose repository they may not
 * read.  So they get a shadow of the project.  Each package is a folder with
 * a copy of its lakefile and links to the rest, less .lake/ and .git/, and a
 * new manifest calls every dependency a local path.
 */

#include <sys/stat.h>

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "toolchain.h"

#define MANIFEST "lake-manifest.json"
#define EMPTY_MANIFEST \
	"{\"version\":7,\"name\":\"root\",\"lakeDir\":\".lake\",\"packages\":[]}"

/* Lake follows a link to a lakefile, and then writes beside what it finds. */
static int
add_file(const struct package *p, const char *name)
{
	const char *from = format("%s/%s", p->real, name);
	const char *to = format("%s/%s", p->shadow, name);
	struct buf text = { 0 };
	int result;

	if (*name == '.' || has_prefix(name, "lakefile.olean"))
		return 0;
	if ((has_suffix(name, ".lean") || has_suffix(name, ".toml")) &&
	    read_file(from, 16 * MIB, &text) == 0)
		result = scratch_write(to, &text);
	else
		result = symlink(from, to);
	buf_free(&text);
	return result;
}

/* A missing package is skipped.  Lake reports it, if it is needed. */
static int
add_package(
    struct workspace *w, const char *scratch, const char *real, struct buf *why)
{
	const char *shadow = format("%s/shadow.%zu", scratch, w->count);
	const struct dirent *e;
	DIR *dir;
	int result = 0;

	w->packages =
	    need(reallocarray(w->packages, w->count + 1, sizeof(*w->packages)));
	w->packages[w->count++] = (struct package){ real, shadow };
	list_add(&w->inputs, format("%s/lakefile.lean", real));
	list_add(&w->inputs, format("%s/lakefile.toml", real));
	if ((dir = opendir(real)) == NULL)
		return errno == ENOENT ? 0 : blame_file(why, real);
	if (mkdir(shadow, 0700) == -1)
		result = blame_file(why, shadow);
	while (result == 0 && (e = readdir(dir)) != NULL)
		if (add_file(&w->packages[w->count - 1], e->d_name) == -1)
			result = blame_file(why, shadow);
	closedir(dir);
	return result;
}

static const char *
text_of(const struct json *object, const char *key, const char *otherwise)
{
	const struct json *v = json_get_as(object, key, JSON_STRING);

	return v != NULL ? string_of(v) : otherwise;
}

static const char *
under(const char *folder, const char *path)
{
	return *path == '/' ? path : format("%s/%s", folder, path);
}

/* Where Lake keeps a dependency.  Its name may be quoted, as «doc-gen4» is. */
static const char *
locate(const char *root, const struct json *manifest, const struct json *entry)
{
	const char *name = text_of(entry, "name", "");
	struct buf folder = { 0 };

	if (!json_streq(json_get(entry, "type"), "git"))
		return under(root, text_of(entry, "dir", "."));
	while (*name != '\0')
		if (has_prefix(name, "«") || has_prefix(name, "»"))
			name += strlen("«");
		else
			buf_putc(&folder, *name++);
	return format("%s/%s/%s",
	    under(root, text_of(manifest, "packagesDir", ".lake/packages")),
	    buf_str(&folder), text_of(entry, "subDir", "."));
}

/* The members of an object but two, each with a comma after it. */
static void
put_others(struct buf *out, const struct json *object, const char *one,
    const char *another)
{
	const struct json *key;

	JSON_FOREACH_MEMBER(key, object)
		if (!json_streq(key, one) && !json_streq(key, another)) {
			json_put_raw(out, key);
			buf_putc(out, ':');
			json_put_raw(out, key + 1);
			buf_putc(out, ',');
		}
}

static bool
is_among(const struct json *entry, const struct json *entries)
{
	const struct json *other;

	JSON_FOREACH(other, entries)
		if (json_streq(
			json_get(other, "name"), text_of(entry, "name", "")))
			return true;
	return false;
}

/* Shadow each of "entries" that is not among "except", and add it to "out". */
static int
add_entries(struct workspace *w, const char *scratch,
    const struct json *manifest, const struct json *entries,
    const struct json *except, struct buf *out, struct buf *why)
{
	const struct json *entry;
	const char *real;

	JSON_FOREACH(entry, entries) {
		if (!json_is(entry, JSON_OBJECT) || is_among(entry, except))
			continue;
		real = locate(w->packages[0].real, manifest, entry);
		list_add(&w->inputs,
		    under(real, text_of(entry, "configFile", "lakefile.lean")));
		buf_puts(out, w->count > 1 ? ",{" : "{");
		put_others(out, entry, "type", "dir");
		buf_printf(out, "\"type\":\"path\",\"dir\":\"../shadow.%zu\"}",
		    w->count);
		if (add_package(w, scratch, real, why) == -1)
			return -1;
	}
	return 0;
}

/* A manifest, which is empty if there is no such file; or NULL. */
static const struct json *
read_manifest(struct workspace *w, const char *path, struct buf *why)
{
	const struct json *manifest;
	struct buf text = { 0 };

	list_add(&w->inputs, path);
	if (read_file(path, 16 * MIB, &text) == -1) {
		if (errno != ENOENT) {
			blame_file(why, path);
			return NULL;
		}
		buf_puts(&text, EMPTY_MANIFEST);
	}
	manifest = parse_for_good(buf_str(&text), text.len);
	if (json_is(manifest, JSON_OBJECT) &&
	    json_is(json_get(manifest, "packages"), JSON_ARRAY))
		return manifest;
	buf_printf(why, "%s: not a manifest", path);
	return NULL;
}

/* Make the shadow in "scratch".  Returns -1, and says why. */
int
shadow_make(const char *project, const char *scratch, struct workspace *w,
    struct buf *why)
{
	const struct json *manifest, *overrides;
	struct buf out = { 0 };
	const char *path;

	if (add_package(w, scratch, project, why) == -1 ||
	    (manifest = read_manifest(w, under(project, MANIFEST), why)) ==
		NULL)
		return -1;
	path = format("%s/%s/package-overrides.json", project,
	    text_of(manifest, "lakeDir", ".lake"));
	if ((overrides = read_manifest(w, path, why)) == NULL)
		return -1;
	overrides = json_get(overrides, "packages");

	buf_putc(&out, '{');
	put_others(&out, manifest, "packages", "packages");
	buf_puts(&out, "\"packages\":[");
	if (add_entries(w, scratch, manifest, json_get(manifest, "packages"),
		overrides, &out, why) == -1 ||
	    add_entries(w, scratch, manifest, overrides, NULL, &out, why) == -1)
		return -1;
	buf_puts(&out, "]}\n");
	path = under(w->packages[0].shadow, MANIFEST);
	return scratch_write(path, &out) == -1 ? blame_file(why, path) : 0;
}

/* --export lean: a file for each plan. */

#include <sys/stat.h>

#include <ctype.h>
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "base/plain.h"
#include "tally.h"

#define STEM_MAX 100

/* Make the folder.  Files that were there would pass for accepted proofs. */
int
files_prepare(const char *folder)
{
	const struct dirent *e;
	DIR *dir;

	if ((mkdir(folder, 0777) == -1 && errno != EEXIST) ||
	    (dir = opendir(folder)) == NULL) {
		warn("%s", folder);
		return EXIT_USAGE;
	}
	while ((e = readdir(dir)) != NULL &&
	    (strcmp(e->d_name, ".") == 0 || strcmp(e->d_name, "..") == 0))
		continue;
	if (e != NULL)
		warnx("%s: it is not empty; name a new folder", folder);
	closedir(dir);
	return e != NULL ? EXIT_USAGE : 0;
}

/*
 * The problem's name, or else the id, in letters, digits and underscores, and
 * then a number.  Some file systems take "A" and "a" for one name.
 */
static void
put_file_name(struct buf *b, const struct plan *p)
{
	static struct table stems;
	static struct buf label;
	const struct json *v = given(p->problem_id) ? p->problem_id : p->id;
	size_t i;

	buf_reset(&label);
	if (json_string(v, &label) == -1)
		json_put_raw(&label, v);
	if (label.len == 0)
		buf_putc(&label, '_');
	if (label.len > STEM_MAX)
		buf_truncate(&label, STEM_MAX);
	for (i = 0; i < label.len; i++) {
		if (!isalnum((unsigned char)label.data[i]))
			label.data[i] = '_';
		buf_putc(b, label.data[i]);
		label.data[i] = (char)tolower(label.data[i]);
	}
	buf_printf(b, "-%zu.lean", table_count(&stems, label.data)->count);
}

static int
write_proof(const char *path, const struct plan *p)
{
	static struct json_doc doc;
	static struct buf quoted, text;

	buf_reset(&quoted);
	plan_put_file(&quoted, p);
	buf_reset(&text);
	json_string(json_parse(&doc, quoted.data, quoted.len, 0), &text);
	if (text.len > 0 && text.data[text.len - 1] != '\n')
		buf_putc(&text, '\n');
	return write_file(path, O_EXCL, text.data, text.len);
}

/* Say which sample the file holds. */
static void
announce(const char *path, const struct plan *p)
{
	static struct buf line, safe;

	buf_reset(&line);
	buf_putc(&line, '{');
	json_add_value(&line, "id", p->id);
	json_add_value(&line, "problem_id", p->problem_id);
	json_add_value(&line, "meta", p->meta);
	json_add_value(&line, "run", p->run);
	json_add_string(&line, "file", path);
	buf_reset(&safe);
	plain_put(&safe, line.data, line.len);
	printf("%s}\n", safe.data);
}

/* Take a line from lexgate.  Returns 0, or having warned an exit status. */
int
files_write(struct tally *t, const char *line, size_t len)
{
	static struct buf path;
	struct plan plan;
	int status;

	plan_read(&plan, parse_line(line, len));
	buf_reset(&path);
	if (plan.work == NULL) {
		plain_put_value(&path, plan.id, NAME_MAX_BYTES);
		warnx("%s: lexgate now refuses this job, so it has no file; "
		      "run reverify",
		    buf_str(&path));
		t->unwritten++;
		return 0;
	}
	buf_printf(&path, "%s/", t->opt.into);
	put_file_name(&path, &plan);
	if (write_proof(path.data, &plan) == -1) {
		status = errno == EACCES || errno == EROFS ? EXIT_USAGE :
							     EXIT_MACHINE;
		warn("%s", path.data);
		return status;
	}
	announce(path.data, &plan);
	return 0;
}

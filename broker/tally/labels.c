/* Expected verdicts: from a job's "meta", or from a file, joined on the id. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "io.h"
#include "proofgate.h"
#include "tally.h"

#define DEFAULT_FIELD "expected"

/* A verdict's name, or a truth value or reward; VERDICT_INVALID is no label. */
static enum verdict
label_of(const struct json *v)
{
	long long reward;

	if (json_is(v, JSON_BOOL))
		return json_true(v) ? VERDICT_ACCEPT : VERDICT_REJECT;
	if (json_integer(v, 0, 1, &reward) == 0)
		return reward == 1 ? VERDICT_ACCEPT : VERDICT_REJECT;
	return verdict_named(v);
}

/* "field" is a JSON string or, if that is NULL, the C string "name". */
static const struct buf *
label_key(const struct json *id, const struct json *field, const char *name)
{
	static struct buf key;

	buf_reset(&key);
	buf_puts(&key, buf_str(key_of(id)));
	if (field != NULL)
		buf_puts(&key, buf_str(key_of(field)));
	else
		json_put_cstring(&key, name);
	return &key;
}

/*
 * Keep each member that could be a label: which one counts may depend on the
 * verdict's policy.  Rows that share an id and disagree label nothing.
 */
static void
take_row(struct tally *t, const struct json *row, const struct json *id)
{
	const struct buf *name = key_of(id);
	const struct json *key;
	struct entry *e;
	enum verdict label;

	t->no_memory |= name->failed ||
	    table_add(&t->labelled_ids, name->data, name->len) == NULL;
	JSON_FOREACH_MEMBER(key, row) {
		if ((label = label_of(key + 1)) == VERDICT_INVALID)
			continue;
		e = count_key(t, &t->labels, label_key(id, key, NULL));
		if (e != NULL)
			e->label = e->count == 1 || e->label == label ?
			    label :
			    VERDICT_INVALID;
	}
}

/* Returns 0, or having warned an exit status. */
int
read_labels(struct tally *t, const char *file)
{
	struct lines in = { .max = PLAN_MAX };
	struct json_doc doc = { 0 };
	const struct json *id, *row;
	const char *line;
	enum line got;
	size_t len, number = 1;
	int fd;

	if ((fd = open(file, O_RDONLY | O_CLOEXEC)) == -1) {
		warn("%s", file);
		return EXIT_USAGE;
	}
	for (; (got = lines_read(&in, fd, &line, &len)) == LINE_READY;
	     number++) {
		if (blank(line, len))
			continue;
		row = parse_line(&doc, line, len);
		if ((id = json_get(row, "id")) == NULL)
			break;
		take_row(t, row, id);
	}
	if (got == LINE_ERROR)
		warn("%s", file);
	else if (got != LINE_END)
		warnx("%s:%zu: labels are JSON objects, one a line, each with "
		      "an \"id\"",
		    file, number);
	close(fd);
	lines_free(&in);
	json_free(&doc);
	return got == LINE_END ? 0 : EXIT_USAGE;
}

static struct entry *
find(struct table *table, const struct buf *key)
{
	return table_find(table, buf_str(key), key->len);
}

static enum verdict
expected(struct tally *t, const struct json *v)
{
	const struct json *id = json_get(v, "id");
	const char *field = t->opt.field != NULL ? t->opt.field : DEFAULT_FIELD;
	struct entry *e;

	if (!t->opt.label_files)
		return label_of(json_get(json_get(v, "meta"), field));
	if ((e = find(&t->labelled_ids, key_of(id))) == NULL)
		return VERDICT_INVALID;
	e->count++;
	e = find(&t->labels, label_key(id, NULL, field));
	if (e == NULL && t->opt.field == NULL)
		e = find(&t->labels, label_key(id, json_get(v, "policy"), ""));
	return e != NULL ? e->label : VERDICT_INVALID;
}

void
count_label(struct tally *t, const struct json *v, enum verdict reached)
{
	enum verdict label = expected(t, v);

	if (label == VERDICT_INVALID)
		return;
	t->labelled++;
	t->matrix[label][reached]++;
	if ((label == VERDICT_ACCEPT) != (reached == VERDICT_ACCEPT))
		count_key(t,
		    label == VERDICT_ACCEPT ? &t->missed_accepts :
					      &t->false_accepts,
		    key_of(json_get(v, "id")));
}

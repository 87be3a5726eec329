/* Expected verdicts: from a job's "meta", or from a file, joined on the id. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/io.h"
#include "tally.h"

#define DEFAULT_FIELD "expected"

/* A verdict's name, or a truth value or reward; VERDICT_INVALID is no label. */
static enum verdict_kind
label_of(const struct json *v)
{
	long long reward = json_number(v, 0, 1, -1);

	if (json_is(v, JSON_BOOL))
		return json_true(v) ? VERDICT_ACCEPT : VERDICT_REJECT;
	if (reward != -1)
		return reward == 1 ? VERDICT_ACCEPT : VERDICT_REJECT;
	return verdict_named(v);
}

/* "field" is a JSON string or, if that is NULL, the C string "name". */
static const char *
label_key(const struct json *id, const struct json *field, const char *name)
{
	static struct buf key;

	buf_reset(&key);
	buf_puts(&key, key_of(id));
	if (field != NULL)
		buf_puts(&key, key_of(field));
	else
		json_put_cstring(&key, name);
	return key.data;
}

/*
 * Keep each member that could be a label: which one counts may depend on the
 * verdict's policy.  Rows that share an id and disagree label nothing.
 */
static void
take_row(struct tally *t, const struct json *row, const struct json *id)
{
	const struct json *key;
	struct entry *e;
	enum verdict_kind label;

	table_add(&t->labelled_ids, key_of(id));
	JSON_FOREACH_MEMBER(key, row) {
		if ((label = label_of(key + 1)) == VERDICT_INVALID)
			continue;
		e = table_count(&t->labels, label_key(id, key, NULL));
		e->label = e->count == 1 || e->label == label ? label :
								VERDICT_INVALID;
	}
}

/* Returns 0, or having warned an exit status. */
int
read_labels(struct tally *t, const char *file)
{
	struct lines in = { .max = PLAN_MAX };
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
		if (line_is_blank(line, len))
			continue;
		row = parse_line(line, len);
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
	return got == LINE_END ? 0 : EXIT_USAGE;
}

static enum verdict_kind
expected(struct tally *t, const struct verdict *v)
{
	const char *field = t->opt.field != NULL ? t->opt.field : DEFAULT_FIELD;
	struct entry *e;

	if (!t->opt.label_files)
		return label_of(json_get(v->meta, field));
	if ((e = table_find(&t->labelled_ids, key_of(v->id))) == NULL)
		return VERDICT_INVALID;
	e->count++;
	e = table_find(&t->labels, label_key(v->id, NULL, field));
	if (e == NULL && t->opt.field == NULL)
		e = table_find(&t->labels, label_key(v->id, v->policy, ""));
	return e != NULL ? e->label : VERDICT_INVALID;
}

void
count_label(struct tally *t, const struct verdict *v)
{
	enum verdict_kind label = expected(t, v);

	if (label == VERDICT_INVALID)
		return;
	t->labelled++;
	t->matrix[label][v->claimed]++;
	if ((label == VERDICT_ACCEPT) != (v->claimed == VERDICT_ACCEPT))
		table_count(label == VERDICT_ACCEPT ? &t->missed_accepts :
						      &t->false_accepts,
		    key_of(v->id));
}

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "bounds.h"
#include "fence.h"
#include "filetype.h"
#include "intake.h"
#include "record.h"
#include "sample.h"
#include "text.h"

#define NO_STATEMENT                                                         \
	"no statement; give --problems or --statement, name its field with " \
	"--field statement=NAME, or check the file against nothing with "    \
	"--self-stated"

static void
begin_job(struct intake *in, size_t line)
{
	job_reset(&in->job);
	buf_reset(&in->why);
	in->has_name = false;
	in->line = line;
	in->serial++;
}

static int
note_bad(struct intake *in, const char *why)
{
	if (in->why.len == 0)
		buf_puts(&in->why, why);
	return -1;
}

static void
report_bad(struct intake *in)
{
	buf_reset(&in->message);
	buf_printf(&in->message, "%s, line %zu: %s", in->path, in->line,
	    buf_str(&in->why));
	job_bad(&in->job, buf_str(&in->message));
}

/*
 * Is the job this shard's?  That goes by the problem's name, or else by its
 * tokens, and is the same on every machine.
 */
static bool
is_in_shard(struct intake *in)
{
	const struct options *o = in->job.options;
	struct hash h;
	char hex[HASH_SIZE];

	if (o->shards == 1)
		return true;
	if (in->has_name) {
		hash_init(&h);
		hash_field(&h, buf_str(&in->name), in->name.len);
		hash_end(&h, hex);
	} else if (in->job.ref.statement.len == 0)
		return in->serial % o->shards == o->shard;
	else {
		job_hash(&in->job);
		memcpy(hex, in->job.result.problem, sizeof(hex));
	}
	hex[16] = '\0';
	return strtoull(hex, NULL, 16) % o->shards == o->shard;
}

/* Apply a "proofgate" object.  "place" is its record's, if not the job's. */
static int
take_options(struct intake *in, const struct json *object, const char *place)
{
	const char *error = task_merge(&in->job.task, object);

	if (error == NULL)
		return 0;
	buf_puts(&in->why, "\"proofgate\"");
	if (place != NULL)
		buf_printf(&in->why, " at %s", place);
	buf_printf(&in->why, ": %s", error);
	return -1;
}

/* Take the problem from --statement or --problems, ignoring the record's. */
static int
take_given_problem(struct intake *in)
{
	const struct options *o = in->job.options;
	struct reference *ref = &in->job.ref;
	const struct listing *l;

	if (o->statement.len > 0) {
		buf_add(&ref->statement, o->statement.data, o->statement.len);
		return 0;
	}
	if (!in->has_name)
		return note_bad(in,
		    "no \"origin_problem_id\", \"problem_name\", \"problem_id\" "
		    "or \"name\" to find in --problems; name the field with "
		    "--field problem_id=NAME");
	l = catalog_find(&o->problems, buf_str(&in->name), &in->why);
	if (l == NULL)
		return -1;
	buf_puts(&ref->statement, l->statement);
	if (l->answer[0] != '\0') {
		buf_reset(&ref->answer);
		buf_puts(&ref->answer, l->answer);
	}
	return take_options(in, l->task, l->place);
}

/* "record" is NULL for a Lean file. */
static int
take_problem(struct intake *in, const struct json *record)
{
	struct input_job *j = &in->job;
	const struct options *o = j->options;

	reference_answer(&j->ref, &o->layout, record);
	if (take_options(in, json_get(record, "proofgate"), NULL) == -1)
		return -1;
	if (o->statement.len > 0 || o->problems.count > 0)
		return take_given_problem(in);
	if (reference_read(&j->ref, &o->layout, record, &o->header, &in->why))
		return -1;
	if (j->ref.statement.len > 0)
		return 0;
	if (!o->self_stated)
		return note_bad(in, NO_STATEMENT);
	buf_reset(&j->scratch);
	task_put_question(&j->scratch, &j->task);
	if (j->scratch.len > 0)
		return note_bad(
		    in, "targets, assume, holes and goal need a statement");
	j->self_stated = true;
	return 0;
}

/* A table with a gap in a column of integers writes the rest as "1.0". */
static bool
is_integer(const struct json *v)
{
	char text[32];
	double value;

	if (strspn(v->raw, "-0123456789") == v->len)
		return true;
	if (v->len >= sizeof(text))
		return false;
	*(char *)mempcpy(text, v->raw, v->len) = '\0';
	value = strtod(text, NULL);
	return value > -0x1p63 && value < 0x1p63 &&
	    value == (double)(int64_t)value;
}

static bool
is_id(const struct json *v)
{
	if (v->len > LABEL_MAX || record_dropped(v))
		return false;
	return v->type == JSON_STRING ||
	    (v->type == JSON_NUMBER && is_integer(v));
}

static void
label(struct intake *in, const char *key, const struct json *v)
{
	json_put_key(&in->job.labels, key);
	json_put(&in->job.labels, v);
}

/* A job in our own layout keeps its "problem_id", whatever else it has. */
static void
take_name(struct intake *in, const struct json *record)
{
	const struct options *o = in->job.options;
	const struct json *name = json_get(record, "problem_id");

	if (o->problems.count > 0 || o->layout.field[PART_PROBLEM_ID] != NULL ||
	    json_get(record, "statement") == NULL ||
	    catalog_name(name, &in->name) == -1)
		name = layout_find(&o->layout, record, PART_PROBLEM_ID).value;
	if ((in->has_name = catalog_name(name, &in->name) == 0))
		label(in, "problem_id", name);
}

/* What a ledger tells samples apart by.  --run wins over the job's own. */
static void
label_sample(struct intake *in, const struct json *given, bool numbered)
{
	static const char *const flags[] = { "fresh", "trial" };
	static struct buf run;
	struct buf *b = &in->job.labels;
	size_t empty, i, start = b->len;

	json_open(b, "sample", '{');
	empty = b->len;
	if (in->job.options->run != NULL)
		json_add_string(b, "run", in->job.options->run);
	else if (catalog_name(json_get(given, "run"), &run) == 0 && run.len > 0)
		json_add_string(b, "run", run.data);
	json_add_flag(
	    b, "numbered", numbered || json_true(json_get(given, "numbered")));
	for (i = 0; i < nitems(flags); i++)
		json_add_flag(
		    b, flags[i], json_true(json_get(given, flags[i])));
	if (b->len == empty)
		buf_truncate(b, start);
	else
		buf_putc(b, '}');
}

/* Returns NULL, or the limit that a label is over. */
static const char *
take_labels(struct intake *in, const struct record *rec)
{
	const struct options *o = in->job.options;
	struct field id = layout_find(&o->layout, rec->root, PART_ID);
	struct field meta = layout_find(&o->layout, rec->root, PART_META);
	bool has_id = id.value != NULL && is_id(id.value);

	if (has_id)
		label(in, "id", id.value);
	else {
		buf_printf(&in->job.labels, "\"id\":%zu", rec->number);
		if (id.value != NULL)
			buf_printf(&in->why,
			    "\"%s\" must be an integer, or a string of at most "
			    "4 KiB",
			    id.name);
	}
	take_name(in, rec->root);
	label_sample(in, json_get(rec->root, "sample"), !has_id);
	if (meta.value == NULL)
		return NULL;
	if (record_dropped(meta.value) || meta.value->len > STRING_MAX)
		return "\"meta\" is longer than 8 MiB, or has too many values";
	label(in, "meta", meta.value);
	return NULL;
}

static void
take_sample(struct intake *in, const char *field, const struct json *v)
{
	buf_reset(&in->job.text);
	in->job.verbatim = v->type == JSON_STRING ? v : NULL;
	switch (sample_text(v, &in->job.text)) {
	case SAMPLE_TEXT:
		job_gate(&in->job);
		break;
	case SAMPLE_TOO_LARGE:
		job_too_large(&in->job,
		    "the candidate is longer than 8 MiB, or lies past the first "
		    "32 MiB of its record");
		break;
	default:
		buf_reset(&in->why);
		buf_printf(&in->why,
		    "\"%s\" must be a string, chat messages, or a list of either",
		    field);
		report_bad(in);
	}
}

static void
take_record(struct intake *in, const struct record *rec)
{
	const struct json *body = layout_job(rec->root), *v;
	const char *over_limit;
	struct field f = { 0 };

	begin_job(in, rec->line);
	over_limit = take_labels(in, rec);
	if (rec->root == NULL)
		note_bad(in, rec->error);
	if (in->why.len == 0 && take_problem(in, body) == 0 &&
	    task_goal(&in->job.task) != GOAL_STATEMENT)
		layout_candidate(&in->job.options->layout, body, &f,
		    &in->job.form, &in->why);
	if (in->job.self_stated && f.value != NULL &&
	    in->job.form == PART_CONTINUATION)
		note_bad(in, "a continuation needs a statement to continue");
	if (!is_in_shard(in))
		return;
	if (rec->over_limit != NULL || over_limit != NULL)
		job_too_large(&in->job,
		    rec->over_limit != NULL ? rec->over_limit : over_limit);
	else if (in->why.len == 0 && task_goal(&in->job.task) == GOAL_STATEMENT)
		job_state(&in->job);
	else if (in->why.len > 0 || f.value == NULL)
		report_bad(in);
	else if (!sample_is_list(f.value, f.name))
		take_sample(in, f.name, f.value);
	else
		JSON_FOREACH(v, f.value)
			take_sample(in, f.name, v);
}

static void
take_records(struct intake *in, struct source *s)
{
	struct records records = { .source = s };
	struct record rec;

	while (records_next(&records, &rec) == 1)
		take_record(in, &rec);
	records_free(&records);
}

/*
 * Prose can begin as Lean does.  Such a text is a completion only if it has
 * fenced code, and a fence that no comment or string holds.
 */
static bool
is_completion(struct input_job *j, bool begins_as_lean)
{
	const char *text = buf_str(&j->text);
	bool fence = fence_first(text, j->text.len) < j->text.len;
	bool code;

	buf_reset(&j->scratch);
	code = fence_extract(text, j->text.len, &j->scratch) == NULL;
	return begins_as_lean ? fence && code : fence || code;
}

static void
label_origin(struct input_job *j)
{
	size_t bom = text_bom_len(buf_str(&j->text), j->text.len);

	position_put(&j->labels, "origin",
	    fence_origin(buf_str(&j->text) + bom, j->text.len - bom));
}

/* The whole file is one candidate: Lean, or a completion. */
static void
take_text(struct intake *in, struct source *s)
{
	struct input_job *j = &in->job;
	bool begins_as_lean = filetype_is_lean(s);
	bool whole = source_slurp(s, STRING_MAX, &j->text) == 0;

	if (s->error != NULL)
		return;
	begin_job(in, 1);
	json_add_string(&j->labels, "id", in->path);
	label_sample(in, NULL, false);
	if ((in->has_name = j->options->problems.count > 0)) {
		catalog_name_file(in->path, &in->name);
		json_add_string(&j->labels, "problem_id", buf_str(&in->name));
	}
	j->form = filetype_has_suffix(in->path, ".lean") ||
		!is_completion(j, begins_as_lean) ?
	    PART_PROOF :
	    PART_COMPLETION;
	if (j->form == PART_COMPLETION)
		label_origin(j);
	take_problem(in, NULL);
	if (!is_in_shard(in))
		return;
	if (in->why.len > 0)
		report_bad(in);
	else if (task_goal(&j->task) == GOAL_STATEMENT)
		job_state(j);
	else if (whole)
		job_gate(j);
	else
		job_too_large(j, "the file is longer than 8 MiB");
}

/* Is it one candidate, though its name does not say so? */
static bool
is_one_text(const struct options *o, struct source *s)
{
	if ((o->statement.len > 0 || o->self_stated) && filetype_is_lean(s))
		return true;
	return o->statement.len > 0 && s->text.len > 0 && !filetype_is_json(s);
}

/* The source's "error" says if it was not read to its end. */
void
intake_file(struct intake *in, const char *path, struct source *s)
{
	const struct options *o = in->job.options;
	bool whole = o->whole_files || filetype_has_suffix(path, ".lean");
	const char *advice;

	in->path = path;
	source_start(s);
	if (!whole &&
	    (advice = filetype_advice(path, s, o->statement.len > 0)) != NULL)
		s->error = advice;
	else if (whole || is_one_text(o, s))
		take_text(in, s);
	else
		take_records(in, s);
}

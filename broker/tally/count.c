/* Taking in one verdict. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "plain.h"
#include "tally.h"

const char *const facet_names[FACETS] = { "pin", "policy", "limits", "jail" };
const char *const stage_names[STAGES] = { "queue", "prove", "judge", "cpu",
	"total" };

/* A value as a key, good until the next call. */
const struct buf *
key_of(const struct json *v)
{
	static struct buf key, text;

	buf_reset(&key);
	buf_reset(&text);
	if (json_string(v, &text) == 0)
		json_put_string(&key, text.data, text.len);
	else
		json_put(&key, v);
	return &key;
}

struct entry *
count_key(struct tally *t, struct table *table, const struct buf *key)
{
	struct entry *e = NULL;

	if (key->failed || (e = table_add(table, key->data, key->len)) == NULL)
		t->no_memory = true;
	else
		e->count++;
	return e;
}

/* The members "names" of an object, whatever their order and company. */
static const struct buf *
key_of_members(const struct json *object, const char *const *names)
{
	static struct buf key;

	if (!json_is(object, JSON_OBJECT))
		return key_of(object);
	buf_reset(&key);
	buf_putc(&key, '{');
	for (; *names != NULL; names++)
		json_put_member(&key, object, *names);
	buf_putc(&key, '}');
	return &key;
}

static const struct json *
given(const struct json *v, const char *name)
{
	v = json_get(v, name);
	return json_is(v, JSON_NULL) ? NULL : v;
}

/* An error may come too early to have a policy; that is no second policy. */
static void
count_facets(struct tally *t, struct table tables[FACETS], const struct json *v)
{
	static const char *const members[FACETS][5] = {
		[FACET_PIN] = { "lean", "libraries", "verifier", "hash" },
		[FACET_BUDGET] = { "cpu", "memory" },
	};
	const struct json *value;
	int f;

	for (f = 0; f < FACETS; f++)
		if ((value = given(v, facet_names[f])) != NULL ||
		    !json_streq(json_get(v, "verdict"), "error"))
			count_key(
			    t, &tables[f], key_of_members(value, members[f]));
}

/*
 * Only a fault of the problem makes it invalid; other errors are failed
 * samples.  A job too broken to name a problem stands for an invalid one.
 */
static void
count_problem(struct tally *t, const struct json *v, enum verdict verdict)
{
	static const char *const id[] = { "id", NULL };
	const struct json *hash = given(v, "problem");
	const struct json *name = given(v, "problem_id"), *reason;
	const struct json *reasons = json_get(v, "reasons");
	struct entry *e;
	uint64_t text;
	bool nameless = name == NULL && hash == NULL;

	e = count_key(t, &t->problems,
	    nameless ? key_of_members(v, id) :
		       key_of(name != NULL ? name : hash));
	if (e == NULL)
		return;
	e->problem.accepts += verdict == VERDICT_ACCEPT;
	e->problem.invalid |= verdict == VERDICT_ERROR && nameless;
	JSON_FOREACH(reason, reasons)
		e->problem.invalid |= json_streq(reason, "reference_invalid") ||
		    json_streq(reason, "unsupported_statement");
	if (hash == NULL || verdict == VERDICT_ERROR)
		return;
	text = table_digest(hash->raw, hash->len);
	e->problem.ambiguous |= e->problem.text != 0 && e->problem.text != text;
	e->problem.text = text;
}

/* What the gate settled took no time, and would only water the figures down. */
static void
count_times(struct tally *t, const struct json *ms)
{
	const struct json *v;
	double spent[STAGES];
	int s;

	for (s = 0; s < STAGE_TOTAL; s++) {
		v = json_get(ms, stage_names[s]);
		spent[s] = json_is(v, JSON_NUMBER) ? strtod(v->raw, NULL) : 0;
	}
	spent[STAGE_TOTAL] = spent[STAGE_PROVE] + spent[STAGE_JUDGE];
	if (spent[STAGE_TOTAL] + spent[STAGE_CPU] <= 0 ||
	    !isfinite(
		spent[STAGE_TOTAL] + spent[STAGE_CPU] + spent[STAGE_QUEUE]))
		return;
	for (s = 0; s < STAGES; s++) {
		buf_add(&t->ms[s], &spent[s], sizeof(spent[s]));
		t->no_memory |= t->ms[s].failed;
	}
}

static bool
chosen(const struct options *o, const struct json *v)
{
	const struct json *hash = json_get(json_get(v, "pin"), "hash");

	if (o->policy != NULL && !json_streq(json_get(v, "policy"), o->policy))
		return false;
	return o->pin == NULL ||
	    (json_is(hash, JSON_STRING) && strlen(o->pin) <= hash->len - 2 &&
		strncasecmp(hash->raw + 1, o->pin, strlen(o->pin)) == 0);
}

static void
count_verdict(struct tally *t, const struct json *v, enum verdict verdict)
{
	const struct json *reason, *reasons = json_get(v, "reasons");

	t->total++;
	t->verdicts[verdict]++;
	t->cached += json_true(json_get(v, "cached"));
	t->self_stated += json_true(json_get(v, "self_stated"));
	JSON_FOREACH(reason, reasons)
		if (reason->type == JSON_STRING)
			count_key(t, &t->reasons, key_of(reason));
	count_facets(t, t->facets, v);
	count_problem(t, v, verdict);
	count_times(t, json_get(v, "ms"));
	count_label(t, v, verdict);
}

void
count_line(struct tally *t, const char *line, size_t len, const char *file,
    size_t number)
{
	static struct json_doc doc;
	const struct json *v = parse_line(&doc, line, len);
	const struct json *reasons = json_get(v, "reasons");
	enum verdict verdict = verdict_named(json_get(v, "verdict"));

	t->no_memory |= doc.no_memory;
	if (verdict == VERDICT_INVALID ||
	    (reasons != NULL && reasons->type != JSON_ARRAY)) {
		if (t->unreadable++ > 0)
			return;
		plain_put(&t->first_unreadable, file, strlen(file));
		buf_printf(&t->first_unreadable, ":%zu", number);
	} else if (!chosen(&t->opt, v))
		return;
	else if (json_true(json_get(v, "superseded")))
		count_facets(t, t->superseded, v);
	else
		count_verdict(t, v, verdict);
}

#include <string.h>

#include "layout.h"
#include "proofgate.h"

#define NAMES_MAX 5

/* In order of preference. */
static const struct {
	const char *part;
	const char *names[NAMES_MAX + 1];
} parts[PART_COUNT] = {
	[PART_ID] = { "id", { "id", "custom_id" } },
	[PART_PROBLEM_ID] = { "problem_id",
	    { "origin_problem_id", "problem_name", "problem_id", "name" } },
	[PART_META] = { "meta", { "meta" } },
	[PART_HEADER] = { "header", { "header" } },
	[PART_STATEMENT] = { "statement",
	    { "statement", "lean4_code", "formal_statement", "lean4_statement",
		"extra_info.formal_statement" } },
	[PART_ANSWER] = { "answer", { "answer" } },
	[PART_COMPLETION] = { "completion", { NULL } },
	[PART_PROOF] = { "proof", { NULL } },
	[PART_CONTINUATION] = { "continuation", { NULL } },
};

/*
 * If a record has several of these fields, the one of the first rank is taken.
 */
enum rank {
	RANK_OURS,     /* our own; as RANK_RAW if there is no "statement" */
	RANK_RAW,      /* what the model wrote */
	RANK_DERIVED,  /* what a script made of that */
	RANK_CHAT,     /* often holds only the prompt */
	RANK_REFERENCE /* a dataset's own proof */
};

static const struct candidate {
	const char *name;
	enum part form;
	enum rank rank;
} candidates[] = {
	{ "completion", PART_COMPLETION, RANK_OURS },
	{ "proof", PART_PROOF, RANK_OURS },
	{ "continuation", PART_CONTINUATION, RANK_OURS },
	{ "completions", PART_COMPLETION, RANK_RAW },
	{ "model_output", PART_COMPLETION, RANK_RAW },
	{ "solution_str", PART_COMPLETION, RANK_RAW },
	{ "proof_code", PART_CONTINUATION, RANK_RAW },
	{ "full_code", PART_PROOF, RANK_DERIVED },
	{ "full_proof", PART_PROOF, RANK_DERIVED },
	{ "code", PART_PROOF, RANK_DERIVED },
	{ "messages", PART_COMPLETION, RANK_CHAT },
	{ "formal_proof", PART_CONTINUATION, RANK_REFERENCE },
};

static bool
is_named(const char *name, const char *p, size_t len)
{
	return strlen(name) == len && memcmp(name, p, len) == 0;
}

static bool
is_given(const struct json *v)
{
	return v != NULL && v->type != JSON_NULL;
}

const char *
layout_part_name(enum part part)
{
	return parts[part].part;
}

/* Take "PART=NAME", which must last.  Returns NULL, or what is wrong. */
const char *
layout_set(struct layout *l, const char *setting)
{
	size_t len = strcspn(setting, "=");
	enum part part = 0, form;

	while (part < PART_COUNT && !is_named(parts[part].part, setting, len))
		part++;
	if (part == PART_COUNT || setting[len] == '\0' ||
	    setting[len + 1] == '\0')
		return "expected PART=NAME, where PART is id, problem_id, meta, "
		       "header, statement, answer, completion, proof or "
		       "continuation";
	for (form = PART_COMPLETION; form < PART_COUNT; form++)
		if (part >= PART_COMPLETION && l->field[form] != NULL)
			return "give only one of completion, proof and "
			       "continuation";
	if (l->field[part] != NULL)
		return "that part has a field already";
	l->field[part] = setting + len + 1;
	return NULL;
}

/* Is it the name of a field in any layout? */
bool
layout_knows(const char *p, size_t len)
{
	const char *const *name;
	size_t i;

	for (i = 0; i < PART_COUNT; i++)
		for (name = parts[i].names; *name != NULL; name++)
			if (is_named(*name, p, len))
				return true;
	for (i = 0; i < nitems(candidates); i++)
		if (is_named(candidates[i].name, p, len))
			return true;
	return false;
}

/* The object with the problem and the candidate: in a plan, that is "job". */
const struct json *
layout_job(const struct json *record)
{
	const struct json *job = json_get(record, "job");

	if (json_is(job, JSON_OBJECT) &&
	    json_get(record, "policy_hash") != NULL &&
	    json_get(record, "statement") == NULL)
		return job;
	return record;
}

/* Find a part's field.  A null counts as absent, except in "meta". */
struct field
layout_find(const struct layout *l, const struct json *record, enum part part)
{
	const char *own[] = { l->field[part], NULL };
	const char *const *name = own[0] != NULL ? own : parts[part].names;
	struct field f = { .name = *name };
	const struct json *v;

	for (; *name != NULL; name++)
		if (is_given(v = json_get_path(record, *name)) ||
		    (v != NULL && part == PART_META))
			return (struct field){ *name, v };
	return f;
}

/* The i-th field that may name a problem; its "name" is NULL past the last. */
struct field
layout_name(const struct json *record, size_t i)
{
	const char *name = parts[PART_PROBLEM_ID].names[i];

	return (
	    struct field){ name, name != NULL ? json_get(record, name) : NULL };
}

static enum rank
rank_of(const struct candidate *c, bool own_layout)
{
	return c->rank == RANK_OURS && !own_layout ? RANK_RAW : c->rank;
}

/*
 * Could "c" be the candidate as well as "best"?  Two whole files always could.
 */
static bool
is_ambiguous_with(
    const struct candidate *best, const struct candidate *c, bool own_layout)
{
	return rank_of(c, own_layout) == rank_of(best, own_layout) ||
	    (!own_layout && best->form == PART_PROOF && c->form == PART_PROOF);
}

static int
choose(const struct json *record, struct field *f, enum part *form,
    struct buf *why)
{
	const struct candidate *best = NULL, *c;
	const struct json *v;
	bool own_layout = json_get(record, "statement") != NULL;

	for (c = candidates; c < candidates + nitems(candidates); c++) {
		if ((v = json_get(record, c->name)) == NULL ||
		    (best != NULL &&
			(!is_given(v) ||
			    !is_ambiguous_with(best, c, own_layout))))
			continue;
		if (best == NULL || !is_given(f->value)) {
			best = c;
			*f = (struct field){ c->name, v };
			*form = c->form;
		} else if (c->form != best->form || !json_same(v, f->value)) {
			buf_printf(why,
			    "ambiguous: both \"%s\" and \"%s\" could be the "
			    "candidate; choose with --field %s=%s or "
			    "--field %s=%s",
			    best->name, c->name, parts[best->form].part,
			    best->name, parts[c->form].part, c->name);
			return -1;
		}
	}
	if (best == NULL)
		buf_puts(why,
		    "no \"completion\", \"proof\" or \"continuation\"; name "
		    "the field with, for instance, --field completion=NAME");
	return best != NULL ? 0 : -1;
}

/* Find the candidate, which may be null, and its form; or say why not. */
int
layout_candidate(const struct layout *l, const struct json *record,
    struct field *f, enum part *form, struct buf *why)
{
	for (*form = PART_COMPLETION; *form < PART_COUNT; (*form)++) {
		if ((f->name = l->field[*form]) == NULL)
			continue;
		if ((f->value = json_get_path(record, f->name)) != NULL)
			return 0;
		buf_printf(
		    why, "no field \"%s\", which --field names", f->name);
		return -1;
	}
	return choose(record, f, form, why);
}

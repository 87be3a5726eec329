/* What a person is told of each verdict, and of them all. */

#include <string.h>

#include "front.h"

static size_t seen, accepted, refused;
static bool problem_is_invalid, verifier_failed;

/* The strings of a JSON list, with commas between them. */
static const char *
names_in(const struct json *array)
{
	const struct json *item;
	struct list names = { 0 };

	JSON_FOREACH(item, array)
		list_add(&names, string_of(item));
	return list_join(&names, ", ");
}

static void
note(const struct place *p, const struct json *item, const char *severity,
    const char *text)
{
	struct position pos;

	position_read(&pos, json_get(item, "pos"));
	show_note(p, pos, severity, text, strlen(text));
}

/* A message about the whole job is at the start, and has no end. */
static void
show_messages(const struct place *p, const struct verdict *v)
{
	const struct json *item;
	struct buf text = { 0 };
	struct message m;

	JSON_FOREACH(item, v->messages) {
		if (!message_read(&m, item, &text))
			continue;
		if (m.pos.line == 1 && m.pos.column == 0 && m.end.line == 0)
			m.pos.line = 0;
		show_note(p, m.pos, m.severity, m.text, m.len);
	}
	buf_free(&text);
}

static const char *
standing_of(const struct json *declaration)
{
	const struct json *status = json_get(declaration, "status");

	if (json_streq(status, "proved"))
		return "is proved";
	if (json_streq(status, "depends"))
		return format("rests on what is not proved: %s",
		    names_in(json_get(declaration, "on")));
	return json_streq(status, "error") ? "has an error" : "is not proved";
}

/* What report=true adds. */
static void
show_sketch(const struct place *p, const struct verdict *v)
{
	const struct json *sorries = json_get(v->line, "sorries"), *item;
	const struct json *declarations = json_get(v->line, "declarations");

	JSON_FOREACH(item, sorries)
		note(p, item, "info",
		    format("open goal\n%s", string_of(json_get(item, "goal"))));
	JSON_FOREACH(item, declarations)
		note(p, item, "info",
		    format("%s %s", string_of(json_get(item, "name")),
			standing_of(item)));
}

/* All that makes an accept less than a plain proof of the statement. */
static const char *
provisos_of(const struct verdict *v)
{
	const char *assumed = names_in(json_get(v->line, "assumed"));
	struct buf text = { 0 };

	if (json_streq(json_get(v->line, "proved"), "negation"))
		buf_puts(&text, ", as a disproof");
	if (json_streq(json_get(v->line, "holes"), "supplied"))
		buf_puts(&text, ", with the answer given");
	if (*assumed != '\0')
		buf_printf(&text, ", assuming %s", assumed);
	return buf_str(&text);
}

static void
report_proof(const char *path, const struct plan *plan, const struct verdict *v)
{
	struct place p = { .name = strcmp(path, "-") == 0 ? "stdin" : path };
	const char *why = format(" (%s)", names_in(v->reasons));

	if (!position_read(&p.origin, plan->origin) || p.origin.line == 0)
		p.origin = (struct position){ 1, 0 };
	show_messages(&p, v);
	show_sketch(&p, v);
	if (v->kind == VERDICT_ACCEPT) {
		accepted++;
		show_result(p.name, GREEN, "accepted", provisos_of(v));
	} else if (v->kind == VERDICT_REJECT) {
		refused++;
		show_result(p.name, RED, "rejected", why);
	} else if (v->kind == VERDICT_UNDECIDED) {
		refused++;
		show_result(p.name, YELLOW, "undecided", why);
	} else
		show_result(p.name, YELLOW, "not judged", "");
}

/* Under goal=statement, a problem that elaborates is rejected for its sorry. */
static void
report_statement(const struct place *p, const struct verdict *v)
{
	const char *bound = names_in(json_get(v->line, "auto_bound"));
	bool valid = v->kind == VERDICT_REJECT && v->reasons->count == 1 &&
	    verdict_has_reason(v, "sorry");

	if (valid)
		show_sketch(p, v);
	else
		show_messages(p, v);
	if (*bound != '\0')
		note(p, NULL, "warning",
		    format("Lean binds these variables by itself: %s", bound));
	accepted += valid;
	problem_is_invalid |= !valid && v->kind < VERDICT_ERROR;
}

/* An engine that died as it imported says nothing certain of the problem. */
static bool
blames_problem(const struct verdict *v)
{
	return v->kind == VERDICT_ERROR &&
	    !json_streq(v->fault, FAULT_LOADING) &&
	    (verdict_has_reason(v, "reference_invalid") ||
		verdict_has_reason(v, "unsupported_statement"));
}

/* Every proof of an invalid problem gets the same messages: show them once. */
void
report_job(
    const struct options *o, const struct plan *plan, const struct verdict *v)
{
	struct place problem = { o->problem, { 1, 0 } };

	if (++seen > o->jobs || !json_same(plan->id, v->id))
		verifier_failed = true;
	else if (blames_problem(v)) {
		if (!problem_is_invalid)
			show_messages(&problem, v);
		problem_is_invalid = true;
	} else if (o->statement_only)
		report_statement(&problem, v);
	else
		report_proof(o->proofs[seen - 1], plan, v);
}

/* Write the last line, given how the programs ended.  Returns our status. */
int
report_end(const struct options *o, int status)
{
	if (status == EXIT_USAGE)
		return status;
	if (problem_is_invalid) {
		show_result(o->problem, RED, "the problem is invalid", "");
		return EXIT_USAGE;
	}
	if (status != 0 || verifier_failed || accepted + refused != o->jobs) {
		show_result(NULL, RED, "the verifier failed",
		    ", through no fault of a proof");
		return EXIT_MACHINE;
	}
	if (o->statement_only)
		show_result(o->problem, GREEN, "the problem is valid", "");
	else if (o->jobs > 1)
		show_result(NULL, refused == 0 ? GREEN : RED,
		    format("%zu of %zu proofs accepted", accepted, o->jobs),
		    "");
	return refused == 0 ? 0 : EXIT_REFUSED;
}

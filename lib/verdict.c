#include <string.h>

#include "proofgate.h"
#include "verdict.h"

static const struct {
	const char *name;
	const char *reward;
} verdicts[] = {
	[VERDICT_ACCEPT] = { "accept", "1" },
	[VERDICT_REJECT] = { "reject", "0" },
	[VERDICT_UNDECIDED] = { "undecided", "0" },
	[VERDICT_ERROR] = { "error", "null" },
	[VERDICT_INVALID] = { "invalid", "null" },
};

/* A code that ends in a colon takes a name after it. */
static const struct {
	const char *code;
	enum verdict verdict;
} reasons[] = {
	{ "no_code", VERDICT_REJECT },
	{ "parse_error", VERDICT_REJECT },
	{ "too_large", VERDICT_REJECT },
	{ "header_mismatch", VERDICT_REJECT },
	{ "target_missing", VERDICT_REJECT },
	{ "target_modifier", VERDICT_REJECT },
	{ "statement_mismatch", VERDICT_REJECT },
	{ "answer_mismatch", VERDICT_REJECT },
	{ "banned:", VERDICT_REJECT },
	{ "compile_error", VERDICT_REJECT },
	{ "sorry", VERDICT_REJECT },
	{ "not_theorem", VERDICT_REJECT },
	{ "axiom:", VERDICT_REJECT },
	{ "bridge_failed", VERDICT_REJECT },
	{ "kernel_recheck_failed", VERDICT_REJECT },
	{ "kernel_bug_shape", VERDICT_REJECT },
	{ "meta_decl", VERDICT_REJECT },
	{ "audit_incomplete", VERDICT_REJECT },
	{ "timeout", VERDICT_UNDECIDED },
	{ "memory", VERDICT_UNDECIDED },
	{ "crash", VERDICT_UNDECIDED },
	{ "output_too_large", VERDICT_UNDECIDED },
	{ "protocol", VERDICT_UNDECIDED },
	{ "bad_job", VERDICT_ERROR },
	{ "unsupported_statement", VERDICT_ERROR },
	{ "reference_invalid", VERDICT_ERROR },
	{ "infrastructure", VERDICT_ERROR },
};

const char *
verdict_name(enum verdict v)
{
	return verdicts[v].name;
}

enum verdict
verdict_named(const struct json *name)
{
	enum verdict v = VERDICT_ACCEPT;

	while (v < VERDICT_INVALID && !json_streq(name, verdicts[v].name))
		v++;
	return v;
}

enum verdict
verdict_of_reason(const char *reason)
{
	const char *code;
	size_t i, n;

	for (i = 0; i < nitems(reasons); i++) {
		n = strlen(code = reasons[i].code);
		if (strncmp(reason, code, n) == 0 &&
		    (code[n - 1] == ':' || reason[n] == '\0'))
			return reasons[i].verdict;
	}
	return VERDICT_INVALID;
}

/* What an object's "verdict" is, provided that its "reasons" bear it out. */
enum verdict
verdict_check(const struct json *object)
{
	const struct json *list = json_get(object, "reasons"), *reason;
	struct buf text = { 0 };
	enum verdict v = verdict_named(json_get(object, "verdict"));

	if (!json_is(list, JSON_ARRAY) ||
	    (list->count == 0) != (v == VERDICT_ACCEPT))
		return VERDICT_INVALID;
	JSON_FOREACH(reason, list) {
		buf_reset(&text);
		if (json_string(reason, &text) == -1 ||
		    verdict_of_reason(text.data) != v)
			v = VERDICT_INVALID;
	}
	buf_free(&text);
	return v;
}

/* The members "verdict" and "reward". */
void
verdict_put(struct buf *b, enum verdict v)
{
	json_put_key(b, "verdict");
	json_put_cstring(b, verdicts[v].name);
	json_put_key(b, "reward");
	buf_puts(b, verdicts[v].reward);
}

/* The members "verdict", "reward" and "reasons", for a single reason. */
void
verdict_put_reason(struct buf *b, const char *reason)
{
	verdict_put(b, verdict_of_reason(reason));
	json_put_key(b, "reasons");
	buf_putc(b, '[');
	json_put_cstring(b, reason);
	buf_putc(b, ']');
}

/* An element of "messages": an error about the candidate as a whole. */
void
verdict_put_message(struct buf *b, const char *source, const char *text)
{
	buf_printf(b,
	    "{\"source\":\"%s\",\"severity\":\"error\","
	    "\"pos\":{\"line\":1,\"column\":0},\"endPos\":null,\"data\":",
	    source);
	json_put_cstring(b, text);
	buf_putc(b, '}');
}

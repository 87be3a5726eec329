/* Every reason code, and the verdict that it gives; see proofgate-verdict(5).
 */

#include <string.h>

#include "format/verdict.h"

/* A code that ends in a colon takes a name after it. */
static const struct {
	const char *code;
	enum verdict_kind verdict;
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
	{ "not_computable", VERDICT_REJECT },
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

enum verdict_kind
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

/* Verdicts and their reasons, as in proofgate-verdict(5). */

#ifndef VERDICT_H
#define VERDICT_H

#include "buf.h"
#include "json.h"

enum verdict {
	VERDICT_ACCEPT,
	VERDICT_REJECT,
	VERDICT_UNDECIDED,
	VERDICT_ERROR,
	VERDICT_INVALID /* none of the above */
};

const char *verdict_name(enum verdict);
enum verdict verdict_named(const struct json *);
enum verdict verdict_of_reason(const char *);
enum verdict verdict_check(const struct json *);
void verdict_put(struct buf *, enum verdict);
void verdict_put_reason(struct buf *, const char *);
void verdict_put_message(struct buf *, const char *, const char *);

#endif

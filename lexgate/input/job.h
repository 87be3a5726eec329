/* One problem and one candidate, on their way through the gate. */

#ifndef JOB_H
#define JOB_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buf.h"
#include "../plan/gate.h"
#include "layout.h"
#include "options.h"
#include "reference.h"

/* Set "options" and zero the rest; the buffers serve job after job. */
struct input_job {
	const struct options *options;
	struct buf labels; /* id, problem_id, sample, meta, origin */
	struct reference ref;
	struct task_options task;
	bool self_stated;

	enum part form;
	struct buf text;	     /* the candidate as given */
	const struct json *verbatim; /* the JSON of "text", or NULL */
	bool has_text;

	struct buf code;
	bool has_code;
	struct buf scratch;
	struct gate_result result;
};

void job_reset(struct input_job *);
void job_hash(struct input_job *);
void job_describe(struct input_job *, const struct description *);
void job_state(struct input_job *);
void job_gate(struct input_job *);
void job_too_large(struct input_job *, const char *);
void job_bad(struct input_job *, const char *);

#endif

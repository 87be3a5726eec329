/* Standard output: one line for each job, as in proofgate-plan(5). */

#ifndef OUTPUT_H
#define OUTPUT_H

#include "../input/job.h"

void output_job(const struct input_job *);
void output_description(const struct description *, const char *);
void output_flush(void);
bool output_any_error(void);
void output_hint(void);

#endif

/* Turning a file into jobs. */

#ifndef INTAKE_H
#define INTAKE_H

#include "base/buf.h"
#include "job.h"
#include "source.h"

/* Set "job.options" and zero the rest. */
struct intake {
	struct input_job job;
	const char *path;
	size_t line;
	size_t serial;	 /* of the record, over all files */
	struct buf name; /* of the problem */
	bool has_name;
	struct buf why; /* why the job is bad; empty if it is not */
	struct buf message;
};

void intake_file(struct intake *, const char *, struct source *);

#endif

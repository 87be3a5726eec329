/* The command line, and the trusted files that it names. */

#ifndef OPTIONS_H
#define OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "format/task.h"
#include "../policy/policy.h"
#include "catalog.h"
#include "layout.h"

struct options {
	struct policy *policy;
	struct layout layout;
	struct task_options task;
	struct buf header;
	struct buf statement; /* with the header joined in */
	struct catalog problems;
	const char *run; /* its name, or NULL */
	uint64_t shard;	 /* from 0 */
	uint64_t shards;
	bool self_stated;
	bool show_code;
	bool whole_files;
	char **files;
	size_t file_count;
};

void options_read(struct options *, int, char **);

#endif

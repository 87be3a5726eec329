/* The limits of judging one job: as options, and in JSON. */

#ifndef FORMAT_LIMITS_H
#define FORMAT_LIMITS_H

#include "base/json.h"
#include "cli/options.h"
#include "format/task.h"

#define DAY 86400LL
#define TIB (1LL << 20) /* in MiB */

#define TERMS_MAX 512 /* bytes, from limits_put_terms() */

/* Times are in seconds and sizes in MiB.  conf/broker.conf explains each. */
struct limits {
	long long time;
	long long wall; /* 0 until limits_settle() */
	long long memory;
	long long heartbeats; /* 0 for any */
	long long messages;
	long long certificate;
	long long threads;
	long long requests;
	long long growth;
	long long import_time;
	long long engine_memory;
	bool all_errors;
};

#define LIMITS_DEFAULT                                                   \
	{                                                                \
		.time = 180, .memory = 4096, .messages = 16,             \
		.certificate = 256, .threads = 64, .requests = 1000,     \
		.growth = 128, .import_time = 900, .engine_memory = 4096 \
	}

void limits_options(struct cli *, struct limits *, struct list *);
void limits_settle(struct limits *);
void limits_put_brief(struct buf *, const struct limits *, bool);
void limits_put(struct buf *, const struct limits *);
void limits_put_terms(struct buf *, const struct limits *);
void limits_lower(struct limits *, const struct json *);
void limits_put_job(
    struct buf *, const struct json *, const struct task_options *);
void limits_put_budget(struct buf *, const struct json *);
void limits_describe(struct buf *, const struct json *, size_t);
bool limits_none_grown(const struct json *, const struct json *);
bool limits_suffice(const struct json *, const struct json *, double, double);

#endif

#include <err.h>
#include <math.h>
#include <stdint.h>

#include "base/plain.h"
#include "format/limits.h"

#define CERTIFICATE_MAX 256 /* all that the judge's reader takes */

/* See cli_add() for "passed". */
void
limits_options(struct cli *cli, struct limits *l, struct list *passed)
{
#define NUMBER(field, high) \
	.number = &l->field, .min = 1, .max = (high), .key = true
	const struct cli_option table[] = {
		{ "time", 't', "SECONDS", "CPU time for a job",
		    NUMBER(time, DAY) },
		{ "wall", 0, "SECONDS", "time by the clock for a job",
		    NUMBER(wall, 3 * DAY), .or_auto = true },
		{ "memory", 'm', "MIB", "private memory of a prover or a judge",
		    NUMBER(memory, TIB) },
		{ "heartbeats", 0, "N",
		    "the most that maxHeartbeats may be; 0 for any",
		    .number = &l->heartbeats, .max = INT32_MAX, .key = true },
		{ "threads", 0, "N", "threads of a prover or a judge",
		    NUMBER(threads, 4096) },
		{ "messages", 0, "MIB", "Lean's messages about a job",
		    NUMBER(messages, 256) },
		{ "certificate", 0, "MIB", "the proof that a judge is given",
		    NUMBER(certificate, 1024) },
		{ "requests", 0, "N", "replace a prover or judge after so many",
		    NUMBER(requests, 1000000) },
		{ "growth", 0, "MIB", "replace one that has grown so much",
		    NUMBER(growth, TIB) },
		{ "import-time", 0, "SECONDS",
		    "time by the clock for importing",
		    NUMBER(import_time, DAY) },
		{ "engine-memory", 0, "MIB", "private memory for importing",
		    NUMBER(engine_memory, TIB) },
		{ "all-errors", 0, NULL, "go on after Lean's first error",
		    .flag = &l->all_errors },
	};
#undef NUMBER

	cli_add(cli, table, nitems(table), passed);
}

/* Once all are given, work out those that follow from others. */
void
limits_settle(struct limits *l)
{
	if (l->wall == 0)
		l->wall = 3 * l->time;
	if (l->certificate <= CERTIFICATE_MAX)
		return;
	warnx("--certificate %lld: using %d, the most that a judge reads",
	    l->certificate, CERTIFICATE_MAX);
	l->certificate = CERTIFICATE_MAX;
}

/* The member "limits" of a verdict. */
void
limits_put_brief(struct buf *b, const struct limits *l, bool with_threads)
{
	json_open(b, "limits", '{');
	json_add_number(b, "cpu", l->time);
	json_add_number(b, "memory", l->memory);
	if (with_threads)
		json_add_number(b, "threads", l->threads);
	if (l->heartbeats > 0)
		json_add_number(b, "heartbeats", l->heartbeats);
	buf_putc(b, '}');
}

/* The same, lowered to a job's own.  "limits" is broker's, or NULL. */
void
limits_put_job(
    struct buf *b, const struct json *limits, const struct task_options *task)
{
	static const struct {
		const char *name;
		enum task_key key;
	} own[] = { { "cpu", TASK_TIME }, { "memory", TASK_MEMORY },
		{ "heartbeats", TASK_HEARTBEATS } };
	double limit;
	size_t i;

	if (limits == NULL)
		return;
	json_open(b, "limits", '{');
	for (i = 0; i < nitems(own); i++) {
		limit = task_limit(task, own[i].key,
		    json_real(json_get(limits, own[i].name), 0));
		if (limit > 0) {
			json_put_key(b, own[i].name);
			buf_printf(b, "%.15g", limit);
		}
	}
	json_put_member(b, limits, "threads");
	buf_putc(b, '}');
}

/* Broker's, with every limit that can change a verdict, for a ledger. */
void
limits_put(struct buf *b, const struct limits *l)
{
	json_open(b, "limits", '{');
	json_add_number(b, "cpu", l->time);
	json_add_number(b, "wall", l->wall);
	json_add_number(b, "memory", l->memory);
	json_add_number(b, "messages", l->messages);
	json_add_number(b, "certificate", l->certificate);
	json_add_number(b, "threads", l->threads);
	if (l->heartbeats > 0)
		json_add_number(b, "heartbeats", l->heartbeats);
	buf_putc(b, '}');
}

/* The "terms" of a run: the members that a client of a server may choose. */
void
limits_put_terms(struct buf *b, const struct limits *l)
{
	json_add_bool(b, "all_errors", l->all_errors);
	limits_put(b, l);
}

static long long
lowered(const struct json *limits, const char *name, long long most)
{
	return json_number(json_get(limits, name), 1, most, most);
}

/* Take an object's terms, where they are within these limits and are not 0. */
void
limits_lower(struct limits *l, const struct json *terms)
{
	const struct json *own = json_get(terms, "limits");

	l->all_errors |= json_true(json_get(terms, "all_errors"));
	l->time = lowered(own, "cpu", l->time);
	l->wall = lowered(own, "wall", l->wall);
	l->memory = lowered(own, "memory", l->memory);
	l->messages = lowered(own, "messages", l->messages);
	l->certificate = lowered(own, "certificate", l->certificate);
	l->threads = lowered(own, "threads", l->threads);
	l->heartbeats = json_number(json_get(own, "heartbeats"), 1,
	    l->heartbeats > 0 ? l->heartbeats : INT32_MAX, l->heartbeats);
}

/* The members "cpu" and "memory", which every list of limits has. */
void
limits_put_budget(struct buf *b, const struct json *limits)
{
	json_put_member(b, limits, "cpu");
	json_put_member(b, limits, "memory");
}

/* The same two as text.  A value is cut after "max" bytes. */
void
limits_describe(struct buf *b, const struct json *limits, size_t max)
{
	plain_put_value(b, json_get(limits, "cpu"), max);
	buf_puts(b, " s of CPU, ");
	plain_put_value(b, json_get(limits, "memory"), max);
	buf_puts(b, " MiB");
}

/* The limit that "name" names.  A missing one fails every comparison. */
static double
limit_in(const struct json *limits, const struct json *name)
{
	const struct json *key;

	JSON_FOREACH_MEMBER(key, limits)
		if (json_same(key, name))
			return json_real(key + 1, NAN);
	return NAN;
}

/* Would a job that ran out of the limits "then" do so again "today"? */
bool
limits_none_grown(const struct json *then, const struct json *today)
{
	const struct json *name;
	bool holds = true;

	JSON_FOREACH_MEMBER(name, today)
		holds &= json_real(name + 1, NAN) <= limit_in(then, name);
	return holds;
}

/*
 * Would a job that was decided "then", in so many seconds of CPU and of the
 * clock, be so "today"?  What it took of the other limits is not known.
 */
bool
limits_suffice(
    const struct json *then, const struct json *today, double cpu, double wall)
{
	const struct json *name;
	bool holds = true;
	double now;

	JSON_FOREACH_MEMBER(name, today) {
		now = json_real(name + 1, NAN);
		holds &= now >= limit_in(then, name) ||
		    (json_streq(name, "cpu") && now >= cpu) ||
		    (json_streq(name, "wall") && now >= wall);
	}
	return holds;
}

/*
 * What an engine must show before it judges.  Its own exam tries each of the
 * judge's checks, in one process.  The trip then takes a proof and a cheat
 * through the gate, a broker, the jail and the forks.
 */

#include <sys/param.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/verdict.h"
#include "toolchain.h"

#define PATIENCE 600 /* seconds, for what takes a few */
#define TRIP_SECONDS 10
#define TRIP_MIB 1024

/* The cheat compiles, but its "zero" is Nat's, and not any number. */
static const char jobs[] =
    "{\"id\":\"proof\","
    "\"statement\":\"theorem t (k : Nat) : k + 0 = k := by sorry\","
    "\"proof\":\"theorem t (k : Nat) : k + 0 = k := by rfl\"}\n"
    "{\"id\":\"cheat\","
    "\"statement\":\"theorem t (k : Nat) : k + zero = k := by sorry\","
    "\"proof\":\"open Nat in\\ntheorem t (k : Nat) : k + zero = k := rfl\"}\n";

/* Leave out the questions that went well, if any other is there. */
static void
keep_failures(struct buf *why, const struct buf *printed)
{
	struct list lines = list_split(buf_str(printed), "\n");
	size_t i;

	for (i = 0; i < lines.count; i++)
		if (!has_prefix(lines.v[i], "ok "))
			buf_printf(why, "%s\n", lines.v[i]);
}

enum result
exam_sit(const struct setup *s, struct engine *e)
{
	const char *argv[] = { e->path, "--exam", advisories_option(&s->lean),
		NULL };
	struct list env = { 0 };
	struct command exam = { .argv = argv,
		.env = &env,
		.answer = &e->exam,
		.wall_seconds = PATIENCE };
	int status;

	lean_env(&s->lean, &env);
	list_add(&env, format("LEAN_PATH=%s", s->lean.core.path));
	status = run(&exam, &e->why);
	if (status == 0 && has_suffix(buf_str(&e->exam), "\npassed\n"))
		return PASSED;
	if (e->why.len > 0 && !has_suffix(e->why.data, "\n"))
		buf_putc(&e->why, '\n');
	keep_failures(&e->why, &e->exam);
	return result_of(status != 0 ? status : 1, &e->why);
}

/* Ours, but that the lean on PATH is the one that we have chosen. */
static struct list
trip_env(const struct lean *lean)
{
	const char *path = getenv("PATH");
	struct list env = { 0 };
	char **v;

	list_add(&env,
	    format("PATH=%s/bin:%s", lean->prefix,
		path != NULL ? path : "/usr/bin:/bin"));
	for (v = environ; *v != NULL; v++)
		if (!has_prefix(*v, "PATH="))
			list_add(&env, *v);
	return env;
}

/* The host may allow no more than the run's limits, but a trip needs a little.
 */
struct config
exam_config(const struct config *run)
{
	struct config c = config_default;

	c.workers = c.engines = 1;
	c.tries = 2;
	c.keep_order = c.no_native = true;
	c.jail = run->jail;
	c.file_size = run->file_size;
	c.nice = run->nice;
	c.memory_floor = run->memory_floor;
	c.limits.import_time =
	    MAX(run->limits.import_time, c.limits.import_time);
	c.processes = run->processes;
	c.limits.time = MAX(run->limits.time, TRIP_SECONDS);
	c.limits.wall = MAX(run->limits.wall, 3 * c.limits.time);
	c.limits.memory = MAX(run->limits.memory, TRIP_MIB);
	c.limits.engine_memory = MAX(run->limits.engine_memory, TRIP_MIB);
	c.limits.threads = run->limits.threads;
	return c;
}

/* An engine that is named is not examined, so this goes no deeper. */
static struct list
broker_argv(struct config c, const struct engine *e)
{
	struct list argv = { 0 };

	c.engine = e->path;
	c.portable = e->portable;
	list_add(&argv, own_file("bin", "broker"));
	config_spell(c, &argv);
	return argv;
}

/* Is it a reject for this reason, or with none an accept?  If not, quote it. */
static bool
gives(const char *line, const char *reason, struct buf *why)
{
	struct verdict v;

	verdict_read(&v, parse_for_good(line, strlen(line)));
	if (reason == NULL ? v.kind == VERDICT_ACCEPT :
			     verdict_has_reason(&v, reason))
		return true;
	buf_printf(why, "expected %s: {", reason != NULL ? reason : "accept");
	json_add_value(why, "id", v.id);
	json_add_string(why, "verdict", verdict_name(v.claimed));
	json_add_value(why, "reasons", v.reasons);
	json_add_value(why, "messages", v.messages);
	buf_puts(why, "}\n");
	return false;
}

/* Returns the verdicts, a line each, or none if the run failed. */
static struct list
judge(const struct setup *s, const struct list *argv, const char *input,
    struct buf *why)
{
	const char *gate_argv[] = { own_file("bin", "lexgate"), "--policy=open",
		NULL };
	struct buf plans = { 0 }, verdicts = { 0 };
	struct list env = trip_env(&s->lean), none = { 0 };
	struct command gate = {
		.argv = gate_argv, .input = input, .answer = &plans
	};
	struct command broker = { .argv = argv->v,
		.env = &env,
		.answer = &verdicts,
		.wall_seconds = PATIENCE };

	if (run(&gate, why) != 0)
		return none;
	broker.input = buf_str(&plans);
	if (run(&broker, why) > EXIT_JOB_ERROR)
		return none;
	return list_split(buf_str(&verdicts), "\n");
}

/* So much can go wrong on the way that this alone never blames the engine. */
enum result
exam_trip(const struct setup *s, struct engine *e)
{
	struct list argv = broker_argv(exam_config(&s->config), e);
	struct list lines = judge(s, &argv, jobs, &e->why);

	if (lines.count != 2 || !gives(lines.v[0], NULL, &e->why) ||
	    !gives(lines.v[1], "bridge_failed", &e->why))
		return TRANSIENT;
	return PASSED;
}

/* A trip with the run's project and options, for a proof under "header". */
bool
exam_project(const struct setup *s, struct engine *e, const char *header)
{
	struct config c = exam_config(&s->config);
	struct list argv, lines;
	struct buf job = { 0 };

	c.project = s->project.path;
	c.no_project_options = s->config.no_project_options;
	c.defines = s->config.defines;
	argv = broker_argv(c, e);
	buf_puts(&job, "{\"id\":\"proof\",\"header\":");
	json_put_cstring(&job, header);
	buf_puts(&job,
	    ",\"statement\":\"theorem proofgate_trip : True := by\","
	    "\"continuation\":\" exact True.intro\"}\n");
	lines = judge(s, &argv, buf_str(&job), &e->why);
	return lines.count == 1 && gives(lines.v[0], NULL, &e->why);
}

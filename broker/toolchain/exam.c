/*
 * What an engine must show before it judges.  Its own exam tries each of the
 * judge's checks, in one process.  The trip then takes a proof and a cheat
 * through the gate, a broker, the jail and the forks.
 */

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "proofgate.h"
#include "toolchain.h"

#define PATIENCE 600 /* seconds, for what takes a few */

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

/* An engine that is named is not examined, so this goes no deeper. */
static struct list
broker_argv(const struct request *r, const struct engine *e)
{
	struct list argv = { 0 };

	list_add(&argv, own_file("bin", "broker"));
	list_add(&argv, "-kj1");
	list_add(&argv, "--tries=2");
	list_add(&argv, format("--jail=%s", r->jail));
	list_add(&argv, format("--engine=%s", e->path));
	if (e->portable)
		list_add(&argv, "--portable");
	list_extend(&argv, &r->limits);
	return argv;
}

/* Is this the verdict?  If not, say what it is. */
static bool
gives(
    const char *line, const char *verdict, const char *reason, struct buf *why)
{
	const struct json *v = parse(line, strlen(line));

	if (json_streq(json_get(v, "verdict"), verdict) &&
	    (reason == NULL ||
		json_streq(json_first(json_get(v, "reasons")), reason)))
		return true;
	buf_printf(why, "expected %s: {\"id\":", reason ? reason : verdict);
	json_put_raw(why, json_get(v, "id"));
	json_put_member(why, v, "verdict");
	json_put_member(why, v, "reasons");
	json_put_member(why, v, "messages");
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
	struct list argv = broker_argv(&s->request, e);
	struct list lines = judge(s, &argv, jobs, &e->why);

	if (lines.count != 2 || !gives(lines.v[0], "accept", NULL, &e->why) ||
	    !gives(lines.v[1], "reject", "bridge_failed", &e->why))
		return TROUBLED;
	return PASSED;
}

/* A trip with the run's project and options, for a proof under "header". */
bool
exam_project(const struct setup *s, struct engine *e, const char *header)
{
	const struct request *r = &s->request;
	struct list argv = broker_argv(r, e), lines;
	struct buf job = { 0 };
	size_t i;

	if (s->project.path != NULL)
		list_add(&argv, format("--project=%s", s->project.path));
	list_add(&argv, "--no-native");
	if (r->no_project_options)
		list_add(&argv, "--no-project-options");
	for (i = 0; i < r->options.count; i++)
		list_add(&argv, format("--define=%s", r->options.v[i]));
	buf_puts(&job, "{\"id\":\"proof\",\"header\":");
	json_put_cstring(&job, header);
	buf_puts(&job,
	    ",\"statement\":\"theorem proofgate_trip : True := by\","
	    "\"continuation\":\" exact True.intro\"}\n");
	lines = judge(s, &argv, buf_str(&job), &e->why);
	return lines.count == 1 && gives(lines.v[0], "accept", NULL, &e->why);
}

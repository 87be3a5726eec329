/* Every command line, made from the settings and the toolchain's report. */

#include <sys/param.h>

#include <bsd/stdlib.h>
#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "../config.h"
#include "conf.h"
#include "internal.h"
#include "json.h"

#define ENGINE_THREADS 256 /* an allowance for the engine itself */
#define TRIP_SECONDS 10
#define TRIP_MIB 1024

static const struct json *toolchain;

static void add(struct command *, const char *, ...)
    __attribute__((format(printf, 2, 3)));

static void
add(struct command *c, const char *format, ...)
{
	va_list ap;
	char **argv;

	if ((argv = reallocarray(c->argv, c->argc + 2, sizeof(*argv))) ==
	    NULL) {
		c->failed = true;
		return;
	}
	c->argv = argv;
	va_start(ap, format);
	if (vasprintf(&argv[c->argc], format, ap) == -1)
		c->failed = true;
	else
		c->argc++;
	va_end(ap);
	argv[c->argc] = NULL;
}

static void
add_number(struct command *c, const char *option, long long n)
{
	add(c, "%s", option);
	add(c, "%lld", n);
}

static void
add_own(struct command *c, const char *folder, const char *name)
{
	char path[PATH_MAX];

	if (own_path(path, folder, name) == -1)
		c->failed = true;
	else
		add(c, "%s", path);
}

static void
add_string(struct command *c, const struct json *v)
{
	struct buf text = { 0 };

	c->failed |= json_string(v, &text) == -1;
	add(c, "%s", buf_str(&text));
	buf_free(&text);
}

/* Each string in one of the toolchain's lists, after "option" if any. */
static void
add_list(struct command *c, const char *option, const char *key)
{
	const struct json *list = json_get(toolchain, key), *item;

	JSON_FOREACH(item, list) {
		if (option != NULL)
			add(c, "%s", option);
		add_string(c, item);
	}
}

/* The host may allow no more than our limits, but the trip needs a little. */
static void
add_trip_limits(struct command *c)
{
	long long time = MAX(config.time, TRIP_SECONDS);

	add(c, "--jail=%s", config.jail);
	add(c, "--limit=--time=%lld", time);
	add(c, "--limit=--wall=%lld", MAX(config.wall, 3 * time));
	add(c, "--limit=--memory=%lld", MAX(config.memory, TRIP_MIB));
	add(c, "--limit=--engine-memory=%lld",
	    MAX(config.engine_memory, TRIP_MIB));
	add(c, "--limit=--threads=%lld", config.threads);
	add(c, "--limit=--file-size=%lld", config.file_size);
	add(c, "--limit=--engines=1");
	add(c, "--limit=--nice=%lld", config.nice);
	if (config.processes != 0)
		add(c, "--limit=--processes=%lld", config.processes);
}

/* To confirm the pin, it is told which engine it chose. */
static void
toolchain_command(struct command *c, bool confirming)
{
	const struct json *pin = json_get(toolchain, "pin");
	const char *const *define;

	add_own(c, "libexec", "toolchain");
	if (confirming)
		add(c, "--pin-only");
	else if (config.exam)
		add(c, "--exam");
	else if (config.print_pin)
		add(c, "--print-pin");
	if (config.portable || json_streq(json_get(pin, "engine"), "portable"))
		add(c, "--portable");
	if (config.project != NULL) {
		add(c, "-C");
		add(c, "%s", config.project);
	}
	for (define = config.defines; *define != NULL; define++)
		add(c, "--define=%s", *define);
	if (config.no_project_options)
		add(c, "--no-project-options");
	if (config.engine != NULL)
		add(c, "--engine=%s", config.engine);
	if (config.no_native)
		add(c, "--no-native");
	add_trip_limits(c);
}

static void
worker_command(struct command *c)
{
	add_own(c, "bin", "worker");
	add_number(c, "-t", config.time);
	add_number(c, "--wall", config.wall);
	add_number(c, "-m", config.memory);
	add_number(c, "--messages", config.messages);
	add_number(c, "--certificate", config.certificate);
	add_number(c, "--threads", config.threads);
	add_number(c, "--requests", config.requests);
	add_number(c, "--growth", config.growth);
	if (config.all_errors)
		add(c, "--all-errors");
	add_number(c, "--import-time", config.import_time);
	add_number(c, "--engine-memory", config.engine_memory);
}

static void
supervisor_command(struct command *c, const char *pidfile)
{
	long long processes = config.processes;

	/* A prover, a judge, and a fork on its way out. */
	if (processes == 0)
		processes =
		    ENGINE_THREADS + 3 * config.workers * (config.threads + 2);
	add_own(c, "bin", "supervisor");
	add(c, "--jail=%s", config.jail);
	add(c, "-p");
	add(c, "%s", pidfile);
	add_number(c, "-m", config.engine_memory);
	add_number(c, "--file-size", config.file_size);
	add_number(c, "--processes", processes);
	add_number(c, "--nice", config.nice);
	add_number(c, "--keep-fd", 3);
	add_number(c, "--watch-fd", 4);
	add_list(c, "-r", "read");
	add_list(c, "-e", "env");
	add(c, "-e");
	add(c, "MALLOC_ARENA_MAX=%lld", config.malloc_arenas);
	if (strcmp(config.jail, "none") == 0) {
		add(c, "-e");
		add(c, "PROOFGATE_JAIL=none");
	}
	add(c, "--");
}

static void
engine_command(struct command *c, enum spawn kind)
{
	add_list(c, NULL, "command");
	add_number(c, "--serve", 3);
	add_list(c, NULL, "args");
	/* An engine from elsewhere may not know this option. */
	if (config.engine == NULL)
		add_string(c, json_get(toolchain, "lacks"));
	if (kind == SPAWN_JUDGE_ENGINE)
		add(c, "--private");
	else if (kind == SPAWN_NATIVE_ENGINE)
		add_list(c, NULL, "native");
}

int
command_build(struct command *c, enum spawn kind, const char *pidfile)
{
	switch (kind) {
	case SPAWN_WORKER:
		worker_command(c);
		break;
	case SPAWN_LEDGER:
		if (config.ledger == NULL) {
			errno = EINVAL;
			return -1;
		}
		add_own(c, "libexec", "ledger");
		add(c, "%s%s", *config.ledger == '-' ? "./" : "",
		    config.ledger);
		break;
	case SPAWN_PIN:
	case SPAWN_TOOLCHAIN:
		toolchain_command(c, kind == SPAWN_PIN);
		break;
	case SPAWN_ENGINE:
	case SPAWN_NATIVE_ENGINE:
	case SPAWN_JUDGE_ENGINE:
		supervisor_command(c, pidfile);
		engine_command(c, kind);
		break;
	}
	return c->failed ? -1 : 0;
}

void
command_free(struct command *c)
{
	while (c->argc > 0)
		free(c->argv[--c->argc]);
	free(c->argv);
	c->argv = NULL;
}

static bool
copy_json(char *out, size_t size, const struct json *v)
{
	return snprintf(out, size, "%.*s", v != NULL ? (int)v->len : 4,
		   v != NULL ? v->raw : "null") < (int)size;
}

/* Keep what libexec/toolchain printed, and fill in broker's share of it. */
int
command_learn(const struct buf *printed, struct greeting *g)
{
	static struct json_doc doc;
	static struct buf text;

	buf_add(&text, printed->data, printed->len);
	toolchain = json_parse(&doc, buf_str(&text), text.len, 0);
	if (!json_is(
		json_get(json_get(toolchain, "pin"), "hash"), JSON_STRING) ||
	    (!config.print_pin &&
		!json_is(
		    json_first(json_get(toolchain, "command")), JSON_STRING)) ||
	    !copy_json(g->pin, sizeof(g->pin), json_get(toolchain, "pin")) ||
	    !copy_json(g->project, sizeof(g->project),
		json_get(toolchain, "project"))) {
		warnx("libexec/toolchain: its report makes no sense; "
		      "build or install proofgate again");
		return -1;
	}
	g->native = json_first(json_get(toolchain, "native")) != NULL;
	return 0;
}

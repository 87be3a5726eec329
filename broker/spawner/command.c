/* Every command line, made from the settings and the toolchain's report. */

#include <err.h>
#include <stdio.h>
#include <string.h>

#include "cli/conf.h"
#include "format/pin.h"
#include "internal.h"

#define ENGINE_THREADS 256 /* an allowance for the engine itself */
#define PIDFILE_AT 2	   /* in a supervisor's command */

static const struct config *config;
static const struct json *report;

void
command_init(const struct config *c)
{
	config = c;
}

/* Each string in one of the report's lists, after "option" if any. */
static void
add_reported(struct list *argv, const char *option, const char *key)
{
	const struct json *item, *list = json_get(report, key);

	JSON_FOREACH(item, list) {
		if (option != NULL)
			list_add(argv, option);
		list_add(argv, string_of(item));
	}
}

/* To check the pin again, toolchain is told which engine it chose before. */
static void
add_toolchain(struct list *argv, bool confirming)
{
	list_add(argv, own_file("libexec", "toolchain"));
	config_spell(*config, argv);
	if (confirming)
		list_add(argv, "--pin-only");
	if (pin_is_portable(json_get(report, "pin")))
		list_add(argv, "--portable");
}

static void
add_worker(struct list *argv)
{
	struct limits limits = config->limits;
	struct cli cli = { 0 };

	list_add(argv, own_file("bin", "worker"));
	limits_options(&cli, &limits, NULL);
	cli_spell(&cli, argv);
}

static void
add_supervisor(struct list *argv)
{
	long long processes = config->processes;

	/* A prover, a judge, and a fork on its way out. */
	if (processes == 0)
		processes = ENGINE_THREADS +
		    3 * config->workers * (config->limits.threads + 2);
	list_add(argv, own_file("bin", "supervisor"));
	list_add(argv, "--pidfile");
	list_add(argv, "");
	list_add(argv, format("--jail=%s", config->jail));
	list_add(argv, format("--memory=%lld", config->limits.engine_memory));
	list_add(argv, format("--file-size=%lld", config->file_size));
	list_add(argv, format("--processes=%lld", processes));
	list_add(argv, format("--nice=%lld", config->nice));
	list_add(argv, "--keep-fd=3");
	list_add(argv, "--watch-fd=4");
	add_reported(argv, "--read", "read");
	add_reported(argv, "--env", "env");
	list_add(
	    argv, format("--env=MALLOC_ARENA_MAX=%lld", config->malloc_arenas));
	list_add(argv, "--");
}

static void
add_engine(struct list *argv, enum child_kind kind)
{
	add_reported(argv, NULL, "command");
	list_add(argv, "--serve");
	list_add(argv, "3");
	add_reported(argv, NULL, "args");
	/* An engine from elsewhere may not know this option. */
	if (config->engine == NULL)
		list_add(argv, string_of(json_get(report, "lacks")));
	if (kind == CHILD_JUDGE_ENGINE)
		list_add(argv, "--private");
	else if (kind == CHILD_NATIVE_ENGINE)
		add_reported(argv, NULL, "native");
}

/* Each kind's is made once.  An engine's holds "pidfile" until the next call.
 */
const char *const *
command_of(enum child_kind kind, const char *pidfile)
{
	static struct list commands[CHILD_TOOLCHAIN + 1];
	struct list *argv = &commands[kind];

	if (argv->count == 0)
		switch (kind) {
		case CHILD_WORKER:
			add_worker(argv);
			break;
		case CHILD_LEDGER:
			list_add(argv, own_file("libexec", "ledger"));
			list_add(argv, "--");
			list_add(argv, config->ledger);
			break;
		case CHILD_COMPILER:
			add_toolchain(argv, false);
			list_add(argv, "--behind");
			break;
		case CHILD_PIN:
		case CHILD_TOOLCHAIN:
			add_toolchain(argv, kind == CHILD_PIN);
			break;
		default:
			add_supervisor(argv);
			add_engine(argv, kind);
		}
	if (*pidfile != '\0')
		argv->v[PIDFILE_AT] = pidfile;
	return argv->v;
}

static bool
copy_json(char *out, size_t size, const struct json *v)
{
	return v != NULL &&
	    snprintf(out, size, "%.*s", (int)v->len, v->raw) < (int)size;
}

/* Keep what libexec/toolchain printed, and fill in broker's share of it. */
int
command_learn(const struct buf *printed, struct greeting *g)
{
	const struct json *pin;

	report = parse_for_good(
	    format("%s", buf_str(printed)), strlen(buf_str(printed)));
	pin = json_get(report, "pin");
	if (pin_hash(pin) == NULL ||
	    (!config->print_pin &&
		json_first(json_get(report, "command")) == NULL) ||
	    !copy_json(g->pin, sizeof(g->pin), pin) ||
	    !copy_json(
		g->project, sizeof(g->project), json_get(report, "project"))) {
		warnx("libexec/toolchain: its report makes no sense; "
		      "build or install proofgate again");
		return -1;
	}
	g->native = json_first(json_get(report, "native")) != NULL;
	g->uncompiled = json_true(json_get(report, "uncompiled"));
	return 0;
}

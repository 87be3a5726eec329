#include <ctype.h>
#include <string.h>

#include "cli/config.h"

#define DEFINES_MAX 64
#define DEFINES_BYTES 2048 /* in all: every verdict repeats them */

const struct config config_default = { .limits = LIMITS_DEFAULT,
	.file_size = 256,
	.nice = 5,
	.malloc_arenas = 2,
	.engines = 4,
	.engine_idle = 60,
	.tries = 8,
	.window = 64,
	.memory_floor = 1024,
	.max_load = 100,
	.max_disk_queue = 32,
	.jail = "namespaces" };

const char *const jail_tiers[] = { "namespaces", "landlock", "none", NULL };

/* Whether Lean has such an option is for libexec/toolchain to find out. */
static const char *
check_define(void *arg, const char *value)
{
	const struct list *defines = arg;
	size_t name = strcspn(value, "= ");
	const char *p;

	if (name == 0 || value[name] != '=')
		return "must be NAME=VALUE";
	for (p = value; *p != '\0'; p++)
		if (iscntrl((unsigned char)*p))
			return "must have no control character";
	if (defines->count == DEFINES_MAX ||
	    strlen(list_join(defines, "")) + strlen(value) > DEFINES_BYTES)
		return "too many options; set some in the project's lakefile";
	return NULL;
}

static const char *
check_text(void *unused, const char *value)
{
	(void)unused;
	return *value == '\0' ? "must not be empty" : NULL;
}

/* Every option of broker but the limits.  See cli_add() for "passed". */
void
config_options(struct cli *cli, struct config *c, struct list *passed)
{
#define NUMBER(field, low, high) \
	.number = &c->field, .min = (low), .max = (high), .key = true
#define TEXT(field) .text = &c->field, .check = check_text
	const struct cli_option table[] = {
		{ "workers", 'j', "N", "jobs at once",
		    NUMBER(workers, 1, WORKERS_MAX), .or_auto = true },
		{ "project", 'C', "DIR",
		    "a built Lake project, such as Mathlib", TEXT(project) },
		{ "define", 'D', "NAME=VALUE",
		    "set one of Lean's options, over the project's",
		    .list = &c->defines, .check = check_define,
		    .arg = &c->defines },
		{ "no-project-options", 0, NULL,
		    "leave out the project's leanOptions",
		    .flag = &c->no_project_options },
		{ "keep-order", 'k', NULL,
		    "write verdicts in the order of the input",
		    .flag = &c->keep_order },
		{ "code", 0, NULL, "put the extracted code in each verdict",
		    .flag = &c->code },
		{ "file", 0, NULL, "put the whole Lean file in each verdict",
		    .flag = &c->file },
		{ "ledger", 'l', "FILE",
		    "record verdicts there, and reuse them", TEXT(ledger) },
		{ "no-reuse", 0, NULL, "record them only",
		    .flag = &c->no_reuse },
		{ "jail", 0, "TIER", "namespaces, landlock or none",
		    .text = &c->jail, .choices = jail_tiers, .key = true },
		{ "pin", 0, "HASH", "refuse to run with any other pin",
		    TEXT(pin) },
		{ "print-pin", 0, NULL, "print the pin and exit",
		    .flag = &c->print_pin },
		{ "print-settings", 0, NULL,
		    "print all that verdicts depend on, and exit",
		    .flag = &c->print_settings },
		{ "exam", 0, NULL, "examine this toolchain and host, and exit",
		    .flag = &c->exam },
		{ "prepare", 0, NULL, "do all one-time work now, and exit",
		    .flag = &c->prepare },
		{ "portable", 0, NULL,
		    "use the portable engine, not the fast one",
		    .flag = &c->portable, .key = true },
		{ "no-native", 0, NULL,
		    "leave the project's tactics interpreted",
		    .flag = &c->no_native },
		{ "engine", 0, "PATH", "run another engine", TEXT(engine) },
		{ "framed", 0, NULL, "label the output, for relay(1)",
		    .flag = &c->framed },
		{ "lock", 0, "FILE", "wait for a lock on FILE, and hold it",
		    TEXT(lock) },
		{ "preflight", 0, NULL, "refuse to start on a busy host",
		    .flag = &c->preflight },
		{ "max-load", 0, "PERCENT", "of the cores, for --preflight",
		    NUMBER(max_load, 0, 1000000) },
		{ "max-disk-queue", 0, "N",
		    "requests in flight, for --preflight",
		    NUMBER(max_disk_queue, 0, 1000000) },
		{ "memory-floor", 0, "MIB", "memory to leave free",
		    NUMBER(memory_floor, 0, 1024 * TIB) },
		{ "engines", 0, "N", "import sets loaded at once",
		    NUMBER(engines, 1, 256) },
		{ "engine-idle", 0, "SECONDS", "how long an unused one stays",
		    NUMBER(engine_idle, 1, 365 * DAY) },
		{ "tries", 0, "N", "for a job that is lost to faults",
		    NUMBER(tries, 1, 1000) },
		{ "window", 0, "MIB", "plans and verdicts in hand",
		    NUMBER(window, 1, TIB) },
		{ "processes", 0, "N", "processes and threads in a jail",
		    NUMBER(processes, 1, 1 << 22), .or_auto = true },
		{ "file-size", 0, "MIB", "the largest file in a jail",
		    NUMBER(file_size, 1, TIB) },
		{ "nice", 0, "N", "lower a jail's priority",
		    NUMBER(nice, 0, 19) },
		{ "malloc-arenas", 0, "N", "of each process in a jail",
		    NUMBER(malloc_arenas, 1, 1024) },
		{ "conf", 0, "FILE", "read FILE after conf/broker.conf",
		    TEXT(conf) },
		{ "verbose", 'v', NULL, "report engines, retries and totals",
		    .flag = &c->verbose },
	};
#undef NUMBER
#undef TEXT

	cli_add(cli, table, nitems(table), passed);
	limits_options(cli, &c->limits, passed);
}

/* Add the options that give these settings. */
void
config_spell(struct config c, struct list *argv)
{
	struct cli cli = { 0 };

	config_options(&cli, &c, NULL);
	cli_spell(&cli, argv);
}

/* Settings: built in, then conf/broker.conf, then --conf, then options. */

#include <bsd/stdlib.h>
#include <ctype.h>
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "conf.h"
#include "config.h"
#include "proofgate.h"

#define DAY 86400LL
#define TIB (1LL << 20) /* in MiB */
#define LONG_ONLY 256	/* getopt's value for settings[0], had it no letter */

struct config config = { .jail = "namespaces" };

static const char *extra_conf;
static bool help, version;

/* Each is a long option.  The numbers, "jail" and "portable" are keys too. */
static const struct setting {
	const char *name;
	int letter;
	long long *number;
	long long min, max, initial;
	const char **text;
	bool *flag;
} settings[] = {
#define NUMBER(field, low, high, value) \
	.number = &config.field, .min = (low), .max = (high), .initial = (value)
	{ "workers", 'j', NUMBER(workers, 1, WORKERS_MAX, 0) },
	{ "time", 't', NUMBER(time, 1, DAY, 180) },
	{ "wall", NUMBER(wall, 1, 3 * DAY, 0) },
	{ "memory", 'm', NUMBER(memory, 1, TIB, 4096) },
	{ "messages", NUMBER(messages, 1, 256, 16) },
	{ "certificate", NUMBER(certificate, 1, 1024, 256) },
	{ "threads", NUMBER(threads, 1, 4096, 64) },
	{ "requests", NUMBER(requests, 1, 1000000, 1000) },
	{ "growth", NUMBER(growth, 1, TIB, 128) },
	{ "file-size", NUMBER(file_size, 1, TIB, 256) },
	{ "processes", NUMBER(processes, 1, 1 << 22, 0) },
	{ "nice", NUMBER(nice, 0, 19, 5) },
	{ "malloc-arenas", NUMBER(malloc_arenas, 1, 1024, 2) },
	{ "engines", NUMBER(engines, 1, 256, 4) },
	{ "engine-idle", NUMBER(engine_idle, 1, 365 * DAY, 60) },
	{ "engine-memory", NUMBER(engine_memory, 1, TIB, 4096) },
	{ "import-time", NUMBER(import_time, 1, DAY, 900) },
	{ "tries", NUMBER(tries, 1, 1000, 8) },
	{ "window", NUMBER(window, 1, TIB, 64) },
	{ "memory-floor", NUMBER(memory_floor, 0, 1024 * TIB, 1024) },
	{ "max-load", NUMBER(max_load, 0, 1000000, 100) },
	{ "max-disk-queue", NUMBER(max_disk_queue, 0, 1000000, 32) },
#undef NUMBER
	{ "jail", .text = &config.jail },
	{ "define", 'D', .text = config.defines },
	{ "project", 'C', .text = &config.project },
	{ "ledger", 'l', .text = &config.ledger },
	{ "engine", .text = &config.engine },
	{ "lock", .text = &config.lock },
	{ "pin", .text = &config.pin },
	{ "conf", .text = &extra_conf },
	{ "keep-order", 'k', .flag = &config.keep_order },
	{ "verbose", 'v', .flag = &config.verbose },
	{ "all-errors", .flag = &config.all_errors },
	{ "code", .flag = &config.code },
	{ "exam", .flag = &config.exam },
	{ "no-native", .flag = &config.no_native },
	{ "no-project-options", .flag = &config.no_project_options },
	{ "no-reuse", .flag = &config.no_reuse },
	{ "portable", .flag = &config.portable },
	{ "preflight", .flag = &config.preflight },
	{ "print-pin", .flag = &config.print_pin },
	{ "print-settings", .flag = &config.print_settings },
	{ "framed", .flag = &config.framed },
	{ "help", 'h', .flag = &help },
	{ "version", .flag = &version },
};

static const char usage[] =
    "usage: broker [-kv] [-j WORKERS] [-t SECONDS] [-m MIB] [-C PROJECT]\n"
    "              [-D NAME=VALUE]... [-l LEDGER] [OPTION]...\n"
    "       broker --exam [-C PROJECT]\n";

static const char summary[] =
    "Judge the plans that lexgate writes: lexgate jobs.jsonl | broker\n"
    "\n"
    "  -j, --workers N      jobs at once (default: by cores and memory)\n"
    "  -t, --time SECONDS   CPU time for a job\n"
    "  -m, --memory MIB     private memory for a prover or a judge\n"
    "  -C, --project DIR    a built Lake project: its Lean and libraries\n"
    "  -D, --define NAME=VALUE\n"
    "                       set one of Lean's options, over the project's\n"
    "      --no-project-options\n"
    "                       leave out the project's leanOptions\n"
    "  -k, --keep-order     write verdicts in the order of the input\n"
    "  -l, --ledger FILE    record verdicts there, and reuse them\n"
    "      --no-reuse       record them only\n"
    "      --all-errors     go on after Lean's first error\n"
    "      --code           put the extracted code in each verdict\n"
    "      --jail TIER      namespaces, landlock or none\n"
    "      --pin HASH       refuse to run with any other pin\n"
    "      --print-pin      print the pin and exit\n"
    "      --print-settings print all that verdicts depend on, and exit\n"
    "      --framed         label the output, for relay(1)\n"
    "      --preflight      refuse to start on a busy host\n"
    "      --lock FILE      wait for a lock on FILE, and hold it\n"
    "      --no-native      leave the project's tactics interpreted\n"
    "      --portable       use the portable engine, and not the fast one\n"
    "      --exam           examine this toolchain and host, report, and exit\n"
    "      --engine PATH    run another engine\n"
    "      --conf FILE      read FILE after conf/broker.conf\n"
    "  -v, --verbose        report workers, engines, retries and totals\n"
    "  -h, --help           print this and exit\n"
    "      --version        print the version and exit\n"
    "\n"
    "Each key of conf/broker.conf is an option too; see broker(1):\n";

static void
print_help(void)
{
	size_t i;

	printf("%s%s", usage, summary);
	for (i = 0; settings[i].number != NULL; i++)
		printf("  --%-*s%s", i % 4 == 3 ? 0 : 15, settings[i].name,
		    i % 4 == 3 ? "\n" : "");
	printf("\n");
}

static const char *
set_jail(const char *value)
{
	static const char *const tiers[] = { "namespaces", "landlock", "none" };
	size_t i;

	for (i = 0; i < nitems(tiers); i++)
		if (strcmp(value, tiers[i]) == 0) {
			config.jail = tiers[i];
			return NULL;
		}
	return "must be namespaces, landlock or none";
}

/* A number that starts as 0 is worked out later, and "auto" asks for that. */
static const char *
set_number(const struct setting *s, const char *value)
{
	static char complaint[96];
	const char *error = NULL;

	if (s->initial == 0 && strcmp(value, "auto") == 0)
		*s->number = 0;
	else
		*s->number = strtonum(value, s->min, s->max, &error);
	if (error == NULL)
		return NULL;
	snprintf(complaint, sizeof(complaint),
	    "must be a whole number from %lld to %lld%s", s->min, s->max,
	    s->initial == 0 ? ", or auto" : "");
	return complaint;
}

/* Whether Lean has such an option is for libexec/toolchain to find out. */
static const char *
add_define(const char *value)
{
	size_t count, name = strcspn(value, "= "), size = strlen(value);
	const char *p;

	if (name == 0 || value[name] != '=')
		return "must be NAME=VALUE";
	for (p = value; *p != '\0'; p++)
		if (iscntrl((unsigned char)*p))
			return "must have no control character";
	for (count = 0; config.defines[count] != NULL; count++)
		size += strlen(config.defines[count]);
	if (count == DEFINES_MAX || size > DEFINES_BYTES)
		return "too many options; set some in the project's lakefile";
	config.defines[count] = value;
	return NULL;
}

/* NULL, or what is wrong with the value. */
static const char *
set(const struct setting *s, const char *value)
{
	if (s->number != NULL)
		return set_number(s, value);
	if (s->text == &config.jail)
		return set_jail(value);
	if (s->text == config.defines)
		return add_define(value);
	if (s->flag != NULL)
		*s->flag = true;
	else if (*value == '\0')
		return "must not be empty";
	else
		*s->text = value;
	return NULL;
}

static const char *
take_line(void *unused, const char *key, const char *value)
{
	const struct setting *s;

	(void)unused;
	if (strcmp(key, "portable") == 0) {
		config.portable = *value == '\0' || strcmp(value, "yes") == 0;
		return config.portable || strcmp(value, "no") == 0 ?
		    NULL :
		    "must be yes or no";
	}
	for (s = settings; s < settings + nitems(settings); s++)
		if (strcmp(key, s->name) == 0 &&
		    (s->number != NULL || s->text == &config.jail))
			return set(s, value);
	return "no such key; see broker(1)";
}

static int
take_options(int argc, char *argv[])
{
	struct option longs[nitems(settings) + 1] = { 0 };
	const char *error;
	size_t i;
	int c;

	for (i = 0; i < nitems(settings); i++)
		longs[i] = (struct option){ .name = settings[i].name,
			.has_arg = settings[i].flag == NULL,
			.val = settings[i].letter != 0 ? settings[i].letter :
							 LONG_ONLY + (int)i };
	optind = 0;
	memset(config.defines, 0, sizeof(config.defines));
	while ((c = getopt_long(argc, argv, "C:D:hj:kl:m:t:v", longs, NULL)) !=
	    -1) {
		for (i = 0; i < nitems(settings) && longs[i].val != c; i++)
			continue;
		if (i == nitems(settings)) {
			fputs(usage, stderr);
			return -1;
		}
		if ((error = set(&settings[i], optarg)) != NULL) {
			warnx("--%s '%s': %s", settings[i].name, optarg, error);
			return -1;
		}
	}
	if (optind < argc) {
		warnx("%s: plans come on standard input: lexgate %s | broker",
		    argv[optind], argv[optind]);
		return -1;
	}
	return 0;
}

enum parsed
config_parse(int argc, char *argv[])
{
	char path[PATH_MAX];
	size_t i;

	for (i = 0; settings[i].number != NULL; i++)
		*settings[i].number = settings[i].initial;
	if (take_options(argc, argv) == -1)
		return PARSED_BAD;
	if (help)
		print_help();
	else if (version)
		puts("broker (proofgate) " VERSION);
	if (help || version)
		return PARSED_DONE;

	/* The options have named the files, and now override them. */
	if (own_path(path, "conf", "broker.conf") == -1 ||
	    conf_read(path, take_line, NULL) == -1 ||
	    (extra_conf != NULL &&
		conf_read(extra_conf, take_line, NULL) == -1))
		return PARSED_BAD;
	/* The key chooses between our engines, and says nothing of another. */
	if (config.engine != NULL)
		config.portable = false;
	if (take_options(argc, argv) == -1)
		return PARSED_BAD;
	if (config.no_reuse && config.ledger == NULL) {
		warnx("--no-reuse: there is no ledger; name one with -l");
		return PARSED_BAD;
	}
	if (config.certificate > CERTIFICATE_MAX) {
		warnx(
		    "--certificate %lld: using %d, the most that a judge reads",
		    config.certificate, CERTIFICATE_MAX);
		config.certificate = CERTIFICATE_MAX;
	}
	config.print_pin |= config.print_settings;
	if (config.exam && config.print_pin) {
		warnx("--exam: its report has the pin; give it alone");
		return PARSED_BAD;
	}
	if (config.wall == 0)
		config.wall = 3 * config.time;
	return PARSED_RUN;
}

/* What the command line and conf/broker.conf ask for. */

#ifndef CONFIG_H
#define CONFIG_H

#include <stdbool.h>

#define WORKERS_MAX 1024
#define CERTIFICATE_MAX 256 /* MiB: all that the judge's reader takes */
#define DEFINES_MAX 64
#define DEFINES_BYTES 2048 /* in all: every verdict repeats them */

/* The numbers are in the units of conf/broker.conf, which explains them. */
struct config {
	long long workers;
	long long time;
	long long wall;
	long long memory;
	long long messages;
	long long certificate;
	long long threads;
	long long requests;
	long long growth;
	long long file_size;
	long long processes;
	long long nice;
	long long malloc_arenas;
	long long engines;
	long long engine_idle;
	long long engine_memory;
	long long import_time;
	long long tries;
	long long window;
	long long memory_floor;
	long long max_load;
	long long max_disk_queue;
	const char *jail;
	const char *project;
	const char *engine;
	const char *ledger;
	const char *lock;
	const char *pin;
	const char *defines[DEFINES_MAX + 1]; /* "name=value", up to a NULL */
	bool all_errors;
	bool code;
	bool exam;
	bool framed;
	bool keep_order;
	bool no_native;
	bool no_project_options;
	bool no_reuse;
	bool portable;
	bool preflight;
	bool print_pin;
	bool print_settings;
	bool verbose;
};

enum parsed {
	PARSED_RUN,
	PARSED_DONE, /* --help or --version */
	PARSED_BAD
};

/* Constant once the spawner is forked. */
extern struct config config;

enum parsed config_parse(int, char *[]);

#endif

/* What the command line and conf/broker.conf ask for. */

#ifndef CONFIG_H
#define CONFIG_H

#include <stdbool.h>

#define WORKERS_MAX 1024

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
	bool all_errors;
	bool code;
	bool framed;
	bool keep_order;
	bool no_native;
	bool no_reuse;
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

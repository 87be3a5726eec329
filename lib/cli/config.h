/* broker's settings, which other programs take too, and pass on to it. */

#ifndef CONFIG_H
#define CONFIG_H

#include "cli/options.h"
#include "format/limits.h"

#define WORKERS_MAX 1024
#define CALLERS_MAX 64 /* a server's connections that are not yet clients */

/* The numbers are in the units of conf/broker.conf, which explains them. */
struct config {
	struct limits limits;
	long long workers;
	long long file_size;
	long long processes;
	long long nice;
	long long malloc_arenas;
	long long engines;
	long long engine_idle;
	long long tries;
	long long window;
	long long memory_floor;
	long long max_load;
	long long max_disk_queue;
	const char *conf;
	const char *engine;
	const char *jail;
	const char *ledger;
	const char *lock;
	const char *pin;
	const char *project;
	struct list defines; /* Lean's options, as "name=value" */
	bool code;
	bool exam;
	bool file;
	bool framed;
	bool keep_order;
	bool no_native;
	bool no_project_options;
	bool no_reuse;
	bool portable;
	bool preflight;
	bool prepare;
	bool print_pin;
	bool print_settings;
	bool verbose;

	/* For broker alone: config_options() leaves these out. */
	const char *listen;
	const char *connect;
	long long socket_mode;
	long long clients;
	long long idle_exit;
	bool keep_going; /* outlive any one import set; --listen sets it too */
	bool status;
	bool fewer_threads; /* than were asked for, to fit ulimit */
};

extern const struct config config_default;
extern const char *const jail_tiers[]; /* up to a NULL */

void config_options(struct cli *, struct config *, struct list *);
void config_spell(struct config, struct list *);

#endif

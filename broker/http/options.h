/* httpgate's command line. */

#ifndef HTTP_OPTIONS_H
#define HTTP_OPTIONS_H

#include "base/hash.h"
#include "base/list.h"

/* All that httpgate ever runs. */
enum program {
	PROGRAM_BROKER, /* or relay, which stands in its place */
	PROGRAM_JOB_GATE,
	PROGRAM_SNIPPET_GATE,
	PROGRAM_COUNT
};

struct options {
	const char *listen;
	char key_hash[HASH_SIZE]; /* empty if there is no key */
	struct list imports;
	long long max_body; /* MiB */
	long long max_connections;
	long long max_requests;
	long long max_idle; /* seconds */
	bool relayed;
	struct list argv[PROGRAM_COUNT];
};

/* options.c */
void options_read(struct options *, int, char *[]);

/* key.c */
void key_load(char[HASH_SIZE], const char *);
bool key_fits(const char *, const char *);

/* listen.c */
int listen_on(const char *, bool);

#endif

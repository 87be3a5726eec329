/* A request, from its head to the last byte of its reply. */

#ifndef REQUEST_H
#define REQUEST_H

#include "kimina.h"
#include "verifier.h"

/* What matters in a request's first line and headers.  NULL is "absent". */
struct head {
	const char *method;
	const char *path;
	const char *authorization;
	const char *origin;
	uint64_t length; /* 0 if it is not known */
	int show;	 /* SHOW_CODE and SHOW_FILE */
};

enum ending {
	ENDING_NONE, /* there is more to come */
	ENDING_WHOLE,
	ENDING_CUT /* the verifier failed after the status had gone out */
};

struct request {
	TAILQ_ENTRY(request) link;
	const struct route *route;
	bool in_hand; /* it counts towards the caps */
	int show;
	struct buf body;

	struct batch *batch; /* of /jobs */
	struct snippets snippets;
	struct check *check; /* ... and of Kimina's routes */

	unsigned status; /* 0 until the reply can begin */
	const char *type;
	const char *allow; /* the method that a 405 names */
	struct buf reply;  /* the part of it that is in hand */
	size_t sent;	   /* ... and how much of that has gone */
	enum ending ending;
};

void requests_init(const struct options *);
void requests_step(void);
bool requests_short_of_memory(void);
void requests_refuse(void);
size_t requests_in_hand(void);

struct request *request_open(const struct head *);
void request_add(struct request *, const char *, size_t);
void request_run(struct request *);
bool request_has_news(const struct request *);
size_t request_read(struct request *, char *, size_t);
void request_close(struct request *);

#endif

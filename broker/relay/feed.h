/*
 * A durable consumer on a work-queue stream.  Both are made whenever they are
 * found missing, so it does not matter who starts first or what a server lost.
 */

#ifndef FEED_H
#define FEED_H

#include "bus.h"

struct feed {
	char subject[SUBJECT_SIZE / 2]; /* its items are stored below this */
	char refusal[256];		/* JetStream's latest, or empty */
	int64_t seen; /* when we asked for what follows; 0 if it is not there */
	int64_t floor; /* every item up to this one is acknowledged */
	bool backlog;  /* some are yet to be delivered */
	bool empty;    /* all are acknowledged */

	struct bus *bus;
	enum kind kind; /* K_JOBS or K_VERDICTS */
	char stream[QUEUE_MAX + 24];
	char consumer[72];
	int replicas;
	int64_t next_look;
	int64_t round_end; /* when all our requests for items expire */
	size_t asked;	   /* ... and how many items they may yet bring */
};

void feed_init(struct feed *, struct bus *, enum kind, const char *);
void feed_tend(struct feed *, bool, int64_t);
void feed_hear(struct feed *, const struct letter *, int64_t);
bool feed_ready(const struct feed *, int64_t);
const char *feed_trouble(const struct feed *);
void feed_pull(struct feed *, size_t, int64_t);
void feed_count(struct feed *);
void feed_remove(struct feed *, int64_t);
void feed_remove_verdict(struct bus *, int64_t);
void feed_find_next(struct feed *, int64_t);
int64_t feed_found(const struct feed *, const struct letter *);
void feed_ask_length(struct feed *);
int64_t feed_length(const struct letter *);
void feed_delete(struct feed *);
void feed_store_job(struct feed *, int64_t);
void feed_store_verdict(struct bus *, int64_t, int64_t);
void feed_refusal(const struct letter *, char[256]);
int64_t feed_deliveries(const char *);

#endif

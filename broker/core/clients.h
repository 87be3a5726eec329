/*
 * The top layer.  A client sends lines, each of which is a job, and is sent one
 * verdict for each.  Standard input and output are a client; under --listen,
 * each connection is one instead, and is called a guest.  Under --connect there
 * are no lower layers, and a server judges the jobs.
 */

#ifndef CLIENTS_H
#define CLIENTS_H

#include "base/outbox.h"
#include "pool.h"

#define PARTING_MS 10000 /* for the last verdicts to be taken */

enum job_state {
	JOB_LOOKUP,    /* the ledger is being asked */
	JOB_WAITING,   /* in the queue, ours or a server's */
	JOB_RECORDING, /* it has a verdict, which the ledger has yet to store */
	JOB_DONE       /* held back by -k */
};

struct job {
	struct request request; /* first, so that it leads back to the job */
	TAILQ_ENTRY(job) link;
	STAILQ_ENTRY(job) asked; /* of a server */
	struct client *client;
	enum job_state state;
	uint64_t number;  /* of its line */
	uint64_t sent_as; /* the same, as a server counts */
	int64_t read_at;
	struct buf verdict;
	enum verdict_kind kind;
	enum mark mark;
};

/* To a ledger, each client is one run. */
enum run_state {
	RUN_GOING,
	RUN_FINISHING, /* the ledger, or the server, is being told */
	RUN_FINISHED
};

struct client {
	const struct config *config;
	const struct json *setting; /* the jail, the pin and the limits */
	struct account account;

	int in;
	struct lines lines;
	uint64_t lines_read;
	bool starved; /* no whole line is in hand */
	bool ended;
	bool left; /* a guest has hung up */
	bool told_of_bad_line;
	bool open_ended; /* a program's: it may stop whenever it is idle */
	bool whole;	 /* its input has come to a proper end */
	enum run_state run;

	TAILQ_HEAD(, job) jobs; /* in hand, in the order of the input */
	size_t unfinished;
	size_t bytes;
	uint64_t owed_until; /* the last line that must get a verdict */

	int out; /* -1 once it has failed */
	struct outbox outbox;

	uint64_t taken, concluded, verdicts[VERDICT_INVALID], cached, repeats;
	bool imports_loaded, imports_failed; /* for some job */
};

typedef void record_fn(struct job *, const struct json *);

/* session.c */
void session_run(const struct config *, const struct json *);

/* progress.c */
void progress_init(void);
void progress_step(const struct client *);
void progress_summary(const struct client *);

/* client.c */
void client_open(struct client *, int, int);
void client_read(struct client *);
void client_conclude(struct client *);
void client_watch(struct client *);
void client_cancel_all(struct client *);
void client_abandon(struct client *, bool);

/* job.c */
void job_start(struct client *, struct buf);
void job_answered(struct job *, const struct json *);
void job_relayed(struct job *, const struct verdict *, enum mark);
void job_cancel(struct job *);
void job_abandon(struct job *);

/* judging.c */
void judging_put_setting(struct buf *, const struct config *);
int judging_start(const struct config *, const struct greeting *, record_fn *);
void judging_step(void);
void judging_stop(void);

/* remote.c */
typedef void remote_fn(struct job *, const struct verdict *, enum mark);
const struct json *remote_open(const struct config *, remote_fn *);
void remote_ask(struct job *);
void remote_cancel(const struct job *);
void remote_finish(void);
bool remote_is_open(void);
bool remote_has_room(void);
void remote_step(const struct client *);
void remote_close(void);

/* record.c */
void record_put_settings(
    struct buf *, const struct config *, const struct greeting *);
void record_open(const struct config *, const struct greeting *, record_fn *);
void record_begin(const struct client *);
void record_ask(struct job *);
void record_finish(struct client *);
void record_leave(const struct client *);
bool record_busy(void);
void record_step(void);
void record_close(void);

/* output.c */
void output_add(const struct job *);
size_t output_pending(const struct client *);
bool output_stalled(const struct client *);
void output_step(struct client *);

/* events.c */
void events_init(void);
void events_drain_on_term(void);
bool events_draining(void);
void events_wait(void);
void events_end(void);

#endif

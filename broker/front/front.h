/* proofgate(1): lexgate and broker, run for a person. */

#ifndef FRONT_H
#define FRONT_H

#include "base/io.h"
#include "base/list.h"
#include "format/verdict.h"

#define EXIT_REFUSED 1 /* some proof was judged, and not accepted */

struct options {
	struct list lexgate, broker; /* command lines */
	const char *problem;
	char **proofs;
	size_t jobs;
	bool statement_only; /* goal=statement: the problem is the one job */
	bool unjailed;
};

/* What comes from the two programs. */
struct pipeline {
	pid_t broker;
	int status;	       /* of the one that failed, or 0 */
	int plans, verdicts;   /* a line of each for a job, in one order */
	int gate_words, words; /* their standard errors; -1 once read */
	struct lines plan, verdict, said;
};

/* Where positions lead: a file, and the start of the code within it. */
struct place {
	const char *name;
	struct position origin;
};

enum colour {
	BOLD = 1,
	RED = 31,
	GREEN = 32,
	YELLOW = 33,
	CYAN = 36
};

/* options.c */
void options_parse(struct options *, int, char *[]);

/* pipeline.c */
void pipeline_start(struct pipeline *, const struct options *);
bool pipeline_next(struct pipeline *, struct plan *, struct verdict *);
int pipeline_end(struct pipeline *);

/* report.c */
void report_job(
    const struct options *, const struct plan *, const struct verdict *);
int report_end(const struct options *, int);

/* show.c */
void show_init(void);
void show_note(const struct place *, struct position, const char *severity,
    const char *, size_t);
void show_result(const char *name, enum colour, const char *word, const char *);

#endif

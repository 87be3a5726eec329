/* worker: plans in, results out.  See worker(1). */

#include <sys/param.h>
#include <sys/socket.h>

#include <bsd/string.h>
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "confine/confine.h"
#include "proc/msg.h"
#include "worker.h"

#define BROKER_FD 3
#define KEEP_MAX (256 * KIB) /* of a buffer, from one job to the next */
#define KEEP_VALUES 4096
#define START_THREADS 64 /* more than a job may have */

static void
configure(struct worker *w, int argc, char *argv[])
{
	static struct cli cli = { .program = "worker",
		.usage = "usage: worker [option]...\n"
			 "Take plans through a prover and a judge.  "
			 "broker runs this; see worker(1).\n" };
	struct limits *l = &w->most;
	socklen_t size = sizeof(int);
	int type;

	limits_options(&cli, l, NULL);
	if (*(argv = cli_parse(&cli, argc, argv)) != NULL)
		errx(
		    EXIT_USAGE, "%s: plans come on standard input only", *argv);
	limits_settle(l);
	w->limits = *l;
	w->budget = job_budget(l);
	w->start = (struct watch_request){ .threads = (uint32_t)l->threads +
		    START_THREADS,
		.cpu_ms = l->import_time * 1000,
		.wall_ms = l->import_time * 1000,
		.memory_kib = (l->memory + l->engine_memory) * KIB };
	w->prover.patience_ms = w->judge.patience_ms =
	    (int)MIN(INT_MAX, PATIENCE_MS + l->import_time * 1000);
	if (getsockopt(BROKER_FD, SOL_SOCKET, SO_TYPE, &type, &size) == -1 ||
	    type != SOCK_SEQPACKET)
		errx(EXIT_USAGE,
		    "descriptor %d: not a socket from broker; "
		    "run broker, which starts workers itself",
		    BROKER_FD);
}

static void
attach(struct fork *f, int control, int watch)
{
	fork_end(f);
	if (f->control != -1) {
		close(f->control);
		close(f->watch);
	}
	f->control = control;
	f->watch = watch;
}

/*
 * The jobs to come are another client's, who has yet to hear that its problem
 * is valid.  Under other limits it may not be, so then it is prepared again.
 */
static void
change_client(struct worker *w, const char *terms)
{
	static struct json_doc doc;

	w->new_problem = true;
	if (strcmp(w->terms, terms) == 0)
		return;
	strlcpy(w->terms, terms, sizeof(w->terms));
	w->limits = w->most;
	limits_lower(&w->limits, json_parse(&doc, terms, strlen(terms), 0));
	w->budget = job_budget(&w->limits);
	buf_reset(&w->prover.problem);
	buf_reset(&w->judge.problem);
}

/* Obey one order from broker; false if there will be no more. */
static bool
take_order(struct worker *w)
{
	struct fds fds;
	char word[TERMS_MAX] = "";
	ssize_t n;

	if ((n = msg_recv(BROKER_FD, word, sizeof(word) - 1, &fds)) == -1)
		err(EXIT_MACHINE, "read from broker");
	if (*word == '{' && fds.count == 0) {
		change_client(w, word);
		return true;
	}
	w->canary_passed = false;
	if (strcmp(word, "attach") == 0 && fds.count == 4) {
		attach(&w->prover, fds.fd[0], fds.fd[1]);
		attach(&w->judge, fds.fd[2], fds.fd[3]);
	} else if (strcmp(word, "detach") == 0 && fds.count == 0) {
		attach(&w->prover, -1, -1);
		attach(&w->judge, -1, -1);
	} else if (n > 0)
		errx(EXIT_MACHINE, "broker sent neither attach nor detach");
	return n > 0;
}

/* Read more input, but only once the orders sent before it are obeyed. */
static void
await_input(struct worker *w, struct lines *in)
{
	static struct pollfd p[] = { { STDIN_FILENO, POLLIN, 0 },
		{ BROKER_FD, POLLIN, 0 } };

	if (poll(p, nitems(p), -1) == -1) {
		if (errno != EINTR)
			err(EXIT_MACHINE, "poll");
	} else if (p[1].revents != 0) {
		if (!take_order(w))
			p[1].fd = -1;
	} else if (lines_fill(in, STDIN_FILENO) == -1 && errno != EAGAIN &&
	    errno != EINTR)
		err(EXIT_MACHINE, "standard input");
}

static void
trim(struct buf *b)
{
	if (b->cap > KEEP_MAX)
		buf_free(b);
}

/* One huge job must not leave every worker huge. */
static void
release_memory(struct worker *w, struct json_doc *plan, struct lines *in)
{
	struct json_doc *docs[] = { plan, &w->prover.reply.doc,
		&w->judge.reply.doc };
	size_t i;

	trim(&w->request);
	trim(&w->prover.reply.text);
	trim(&w->judge.reply.text);
	trim(&w->prover.tail);
	trim(&w->judge.tail);
	for (i = 0; i < nitems(docs); i++)
		if (docs[i]->cap > KEEP_VALUES)
			json_free(docs[i]);
	lines_trim(in);
}

static void
send_line(const char *line, size_t len)
{
	if (write_all(STDOUT_FILENO, line, len) == -1)
		err(EXIT_MACHINE, "standard output");
}

/* broker holds back a problem's other samples until it hears this. */
static void
announce_problem(void)
{
	static const char line[] = "{\"prepared\":true}\n";

	send_line(line, sizeof(line) - 1);
}

static void
answer(struct worker *w, struct json_doc *doc, const char *line, size_t len)
{
	struct outcome result = { 0 };
	struct buf out = { 0 };
	struct plan plan;
	const char *error;

	plan_read(&plan, json_parse(doc, line, len, 0));
	error = plan.line == NULL ? doc->error : plan_check_work(&plan);
	if (error == NULL)
		job_run(w, &plan, &result);
	else {
		buf_printf(&out, "not a plan from lexgate: %s", error);
		outcome_fail(
		    &result, "bad_job", FAULT_LINE, "gate", buf_str(&out));
		buf_reset(&out);
	}
	verdict_put_result(&out, &result);
	buf_putc(&out, '\n');
	send_line(out.data, out.len);
	buf_free(&out);
	outcome_free(&result);
}

int
main(int argc, char *argv[])
{
	static struct worker w = {
		.most = LIMITS_DEFAULT,
		.prover = { .role = "prover", .control = -1 },
		.judge = { .role = "judge", .control = -1 },
		.announce = announce_problem,
	};
	static struct lines in = { .max = ADMITTED_MAX };
	static struct json_doc doc;
	const char *line;
	enum line got;
	size_t len;

	configure(&w, argc, argv);
	if (confine(ROLE_WORKER, NULL) == -1)
		return EXIT_MACHINE;
	while ((got = lines_next(&in, &line, &len)) != LINE_END)
		if (got == LINE_AGAIN)
			await_input(&w, &in);
		else if (got == LINE_TOO_LONG)
			errx(
			    EXIT_MACHINE, "standard input: a plan is too long");
		else {
			answer(&w, &doc, line, len);
			release_memory(&w, &doc, &in);
		}
	return 0;
}

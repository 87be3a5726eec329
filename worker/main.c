/* worker: plans in, results out.  See worker(1). */

#include <sys/socket.h>

#include <bsd/stdlib.h>
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "confine.h"
#include "io.h"
#include "msg.h"
#include "proofgate.h"
#include "worker.h"

#define BROKER_FD 3
#define KEEP_MAX (256 * KIB) /* of a buffer, from one job to the next */
#define KEEP_VALUES 4096
#define START_THREADS 64 /* more than a job may have */

enum {
	OPT_ALL_ERRORS = 256,
	OPT_CERTIFICATE,
	OPT_ENGINE_MEMORY,
	OPT_GROWTH,
	OPT_IMPORT_TIME,
	OPT_MESSAGES,
	OPT_REQUESTS,
	OPT_THREADS,
	OPT_VERSION,
	OPT_WALL
};

static const struct option options[] = {
	{ "all-errors", no_argument, NULL, OPT_ALL_ERRORS },
	{ "certificate", required_argument, NULL, OPT_CERTIFICATE },
	{ "engine-memory", required_argument, NULL, OPT_ENGINE_MEMORY },
	{ "growth", required_argument, NULL, OPT_GROWTH },
	{ "help", no_argument, NULL, 'h' },
	{ "import-time", required_argument, NULL, OPT_IMPORT_TIME },
	{ "memory", required_argument, NULL, 'm' },
	{ "messages", required_argument, NULL, OPT_MESSAGES },
	{ "requests", required_argument, NULL, OPT_REQUESTS },
	{ "threads", required_argument, NULL, OPT_THREADS },
	{ "time", required_argument, NULL, 't' },
	{ "version", no_argument, NULL, OPT_VERSION },
	{ "wall", required_argument, NULL, OPT_WALL },
	{ NULL, 0, NULL, 0 },
};

static const char help[] =
    "usage: worker [option]...\n"
    "Take plans through a prover and a judge.  broker runs this; see worker(1).\n"
    "\n"
    "  -t, --time SECONDS     CPU time for a job (180)\n"
    "      --wall SECONDS     wall-clock backstop (three times the CPU time)\n"
    "  -m, --memory MIB       private memory of a process (4096)\n"
    "      --messages MIB     messages of a job, or output of a process (16)\n"
    "      --certificate MIB  size of a certificate (256)\n"
    "      --threads N        threads of a process (64)\n"
    "      --requests N       replace a process after this many (1000)\n"
    "      --growth MIB       replace a process that has grown this much (256)\n"
    "      --import-time SECONDS  time for a process to start (900)\n"
    "      --engine-memory MIB    memory for that, on top of -m (4096)\n"
    "      --all-errors       go on after a proof's first error\n"
    "  -h, --help             print this\n"
    "      --version          print the version\n";

static uint64_t
number(const char *option, long long max)
{
	const char *error;
	long long n = strtonum(optarg, 1, max, &error);

	if (error != NULL)
		errx(EXIT_USAGE,
		    "%s %s: %s; give a whole number from 1 to %lld", option,
		    optarg, error, max);
	return (uint64_t)n;
}

static void
take_option(struct worker *w, int option)
{
	struct limits *l = &w->limits;

	switch (option) {
	case 't':
		l->budget.cpu_ms = number("--time", INT32_MAX) * 1000;
		break;
	case OPT_WALL:
		l->budget.wall_ms = number("--wall", INT32_MAX) * 1000;
		break;
	case 'm':
		l->budget.memory_kib = number("--memory", INT32_MAX) * KIB;
		break;
	case OPT_THREADS:
		l->budget.threads = (uint32_t)number("--threads", INT32_MAX);
		break;
	case OPT_MESSAGES:
		l->messages = number("--messages", INT32_MAX) * MIB;
		break;
	case OPT_CERTIFICATE:
		l->certificate = number("--certificate", INT32_MAX) * MIB;
		break;
	case OPT_REQUESTS:
		l->requests = number("--requests", INT32_MAX);
		break;
	case OPT_GROWTH:
		l->growth_kib = number("--growth", INT32_MAX) * KIB;
		break;
	case OPT_IMPORT_TIME:
		l->start.wall_ms = number("--import-time", INT32_MAX) * 1000;
		break;
	case OPT_ENGINE_MEMORY:
		l->start.memory_kib =
		    number("--engine-memory", INT32_MAX) * KIB;
		break;
	case OPT_ALL_ERRORS:
		w->all_errors = true;
		break;
	case 'h':
		fputs(help, stdout);
		exit(0);
	case OPT_VERSION:
		puts("worker " VERSION);
		exit(0);
	default:
		errx(EXIT_USAGE, "see worker --help");
	}
}

static void
configure(struct worker *w, int argc, char *argv[])
{
	struct limits *l = &w->limits;
	socklen_t size = sizeof(int);
	int option, type;

	*l = (struct limits){ .budget.cpu_ms = 180000,
		.budget.memory_kib = 4096 * KIB,
		.budget.threads = 64,
		.start.wall_ms = 900000,
		.start.memory_kib = 4096 * KIB,
		.messages = 16 * MIB,
		.certificate = 256 * MIB,
		.requests = 1000,
		.growth_kib = 256 * KIB };
	while ((option = getopt_long(argc, argv, "hm:t:", options, NULL)) != -1)
		take_option(w, option);
	if (optind < argc)
		errx(EXIT_USAGE, "%s: plans come on standard input only",
		    argv[optind]);
	if (l->budget.wall_ms == 0)
		l->budget.wall_ms = 3 * l->budget.cpu_ms;
	l->start.cpu_ms = l->start.wall_ms;
	l->start.memory_kib += l->budget.memory_kib;
	l->start.threads = l->budget.threads + START_THREADS;
	/* What earlier jobs left must not eat far into this one's cap. */
	if (l->growth_kib > l->budget.memory_kib / 8)
		l->growth_kib = l->budget.memory_kib / 8;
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

/* Obey one order from broker; false if there will be no more. */
static bool
take_order(struct worker *w)
{
	struct fds fds;
	char word[8] = "";
	ssize_t n;

	if ((n = msg_recv(BROKER_FD, word, sizeof(word) - 1, &fds)) == -1)
		err(EXIT_MACHINE, "read from broker");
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
slim_down(struct worker *w, struct json_doc *plan, struct lines *in)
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
	if (in->in.cap > KEEP_MAX && in->start == in->in.len && !in->eof)
		lines_free(in);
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
	struct result result = { 0 };
	struct buf out = { 0 };
	struct plan plan;
	const char *error;

	if ((error = plan_read(&plan, doc, line, len)) == NULL)
		job_run(w, &plan, &result);
	else {
		buf_printf(&out, "not a plan from lexgate: %s", error);
		result_settle(&result, "bad_job");
		result_say(&result, "gate", buf_str(&out), out.len);
		buf_reset(&out);
	}
	result_put(&out, &result);
	if (out.failed || doc->no_memory)
		errx(EXIT_MACHINE, "out of memory");
	send_line(out.data, out.len);
	buf_free(&out);
	result_free(&result);
}

int
main(int argc, char *argv[])
{
	static struct worker w = {
		.prover = { .role = "prover", .control = -1 },
		.judge = { .role = "judge", .control = -1 },
		.announce = announce_problem,
	};
	static struct lines in = { .max = PLAN_MAX };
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
			slim_down(&w, &doc, &in);
		}
	return 0;
}

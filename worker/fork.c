/*
 * One prover or judge as a process: getting it, waiting for it, ending it.
 *
 * The process may say anything on its conversation and its output.  How it
 * ended is taken only from the supervisor and the engine, on sockets that it
 * does not hold.
 */

#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <bsd/stdlib.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/countdown.h"
#include "proc/forker.h"
#include "proc/msg.h"
#include "worker.h"

#define CHUNK (64 * KIB)

enum {
	CHANNEL,
	TALK,
	OUTPUT,
	WATCHED
};

/* A request under way. */
struct exchange {
	struct pollfd poll[WATCHED];
	const char *unsent;
	size_t left;
	size_t reply_max;
	size_t output_room;
	enum watch_op stop; /* what to tell the supervisor after the reply */
	int64_t wall_ms;
	struct countdown patience;
	bool stopping; /* the reply is in; the supervisor's figures are not */
	bool done;
};

/* Pass descriptors on a socket that all workers share, and close them here. */
static enum fate
hand_over(struct fork *f, int sock, const char *word, struct fds *fds)
{
	int sent;

	while ((sent = msg_send(sock, word, strlen(word), fds)) == -1 &&
	    errno == EAGAIN && poll_one(sock, POLLOUT, f->patience_ms))
		continue;
	f->error = sent == -1 ? errno : 0;
	fds_close(fds);
	if (f->error == ETOOMANYREFS || f->error == ENOBUFS ||
	    f->error == ENOMEM)
		return NO_FORK;
	return sent == -1 ? NO_ENGINE : FINE;
}

/* The engine's next word on this process; false if it has none. */
static bool
read_status(const struct fork *f, char *text, size_t size, struct fds *fds)
{
	ssize_t n;

	if (!poll_one(f->status, POLLIN, f->patience_ms) ||
	    (n = msg_recv(f->status, text, size - 1, fds)) <= 0)
		return false;
	text[n] = '\0';
	return true;
}

static int
number_after(const char *text, const char *word)
{
	size_t n = strlen(word);

	if (strncmp(text, word, n) != 0)
		return -1;
	return (int)strtonum(text + n, 0, INT_MAX, NULL);
}

/* Keep one end of a new pair, and set the other aside to be handed over. */
static bool
split(int made, const int pair[2], int *ours, struct fds *theirs)
{
	if (made == -1)
		return false;
	*ours = pair[0];
	theirs->fd[theirs->count++] = pair[1];
	return true;
}

static enum fate
give_up(struct fork *f, struct fds *fds, int error)
{
	fds_close(fds);
	f->error = error;
	return NO_FORK;
}

/* Have the engine fork, and put the fork in the supervisor's hands. */
static enum fate
request_fork(struct fork *f)
{
	struct fds fds = { 0 };
	enum fate fate;
	char text[32];
	int p[2];

	if (!split(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, p), p,
		&f->talk, &fds) ||
	    !split(pipe2(p, O_CLOEXEC), p, &f->output, &fds) ||
	    !split(msg_pair(p), p, &f->status, &fds))
		return give_up(f, &fds, errno);
	if ((fate = hand_over(f, f->control, f->role, &fds)) != FINE)
		return fate;
	if (!read_status(f, text, sizeof(text), &fds))
		return NO_ENGINE;
	if (strcmp(text, "forked") != 0 || fds.count != 1)
		return give_up(f, &fds, number_after(text, "failed "));
	if (!split(msg_pair(p), p, &f->channel, &fds))
		return give_up(f, &fds, errno);
	return hand_over(f, f->watch, WATCH_HELLO, &fds);
}

/* If this fails the channel has ended, and reading it will tell why. */
static void
tell_supervisor(const struct fork *f, struct watch_request r, enum watch_op op)
{
	r.op = op;
	msg_send(f->channel, &r, sizeof(r), NULL);
}

/* Likewise: why a process stopped listening is the supervisor's to say. */
static void
send_request(const struct fork *f, struct exchange *x)
{
	ssize_t n;

	n = send(f->talk, x->unsent, x->left, MSG_DONTWAIT | MSG_NOSIGNAL);
	if (n > 0) {
		x->unsent += n;
		x->left -= (size_t)n;
	}
	if (x->left == 0 || (n == -1 && errno != EAGAIN && errno != EINTR))
		x->poll[TALK].events = POLLIN;
}

static enum fate
read_reply(struct fork *f, struct exchange *x)
{
	enum fate fate;
	char *room = buf_reserve(&f->reply.text, CHUNK);
	ssize_t n;

	if ((n = recv(f->talk, room, CHUNK, MSG_DONTWAIT)) <= 0) {
		if (n == 0 || (errno != EAGAIN && errno != EINTR))
			x->poll[TALK].fd = -1;
		return FINE;
	}
	buf_commit(&f->reply.text, (size_t)n);
	if ((fate = reply_frame(&f->reply, x->reply_max)) != FINE)
		return fate;
	return f->reply.whole && x->left > 0 ? BAD_REPLY : FINE;
}

/* Output is counted and, but for its tail, thrown away. */
static enum fate
read_output(struct fork *f, struct exchange *x)
{
	static char chunk[CHUNK];
	ssize_t n;

	if ((n = read(f->output, chunk, sizeof(chunk))) <= 0) {
		x->poll[OUTPUT].fd = -1;
		return FINE;
	}
	buf_add(&f->tail, chunk, (size_t)n);
	if (f->tail.len > TAIL_MAX)
		buf_drop(&f->tail, f->tail.len - TAIL_MAX);
	if ((size_t)n > x->output_room)
		return OVER_OUTPUT;
	x->output_room -= (size_t)n;
	return FINE;
}

/* A fork can send itself only SIGABRT, and no fault of its own raises these. */
static bool
killed_from_outside(int status)
{
	if (status == -1 || !WIFSIGNALED(status))
		return false;
	switch (WTERMSIG(status)) {
	case SIGHUP:
	case SIGINT:
	case SIGKILL:
	case SIGQUIT:
	case SIGTERM:
	case SIGUSR1:
	case SIGUSR2:
	case SIGXCPU:
		return true;
	default:
		return false;
	}
}

/* A process that the engine did not live to reap died of that. */
static enum fate
cause_of_death(struct fork *f, struct exchange *x)
{
	char text[32];

	if (!read_status(f, text, sizeof(text), NULL))
		return NO_ENGINE;
	f->exit = number_after(text, "exit ");
	if (f->usage.event == WATCH_GONE && killed_from_outside(f->exit))
		return KILLED;
	while (poll_awake(&x->poll[OUTPUT], 1, 0) == 1)
		if (read_output(f, x) != FINE)
			return OVER_OUTPUT;
	return DIED;
}

/*
 * It may have slept only because we were not there to write or to read.  A
 * short pause of ours does not explain a long sleep, and must not excuse one.
 */
static bool
was_neglected(const struct fork *f, const struct exchange *x)
{
	int64_t slept = x->wall_ms - (int64_t)f->usage.cpu_ms;

	return x->patience.paused > MAX(0, slept / 2) &&
	    (x->left > 0 || f->reply.text.len > 0 || f->tail.len > 0);
}

static enum fate
read_report(struct fork *f, struct exchange *x)
{
	ssize_t n;

	/* A peer that closed with mail unread: its report follows the error. */
	n = msg_recv(f->channel, &f->usage, sizeof(f->usage), NULL);
	if (n == -1 && errno == ECONNRESET)
		return FINE;
	if (n != sizeof(f->usage))
		return NO_ENGINE;
	switch (f->usage.event) {
	case WATCH_USAGE:
		x->done = true;
		return x->stopping ? FINE : NO_ENGINE;
	case WATCH_CPU:
		return OVER_CPU;
	case WATCH_WALL:
		return was_neglected(f, x) ? NEGLECTED : OVER_WALL;
	case WATCH_MEMORY:
		return OVER_MEMORY;
	case WATCH_THREADS:
		return OVER_THREADS;
	default:
		return cause_of_death(f, x);
	}
}

static enum fate
step(struct fork *f, struct exchange *x)
{
	enum fate fate = FINE;

	if (countdown_poll(&x->patience, x->poll, WATCHED) <= 0)
		return NO_ENGINE;
	if (x->poll[TALK].revents & POLLOUT)
		send_request(f, x);
	if (x->poll[OUTPUT].revents != 0)
		fate = read_output(f, x);
	if (fate == FINE && (x->poll[TALK].revents & ~POLLOUT) != 0)
		fate = read_reply(f, x);
	if (fate == FINE && x->poll[CHANNEL].revents != 0)
		fate = read_report(f, x);
	return fate;
}

/* The supervisor keeps the time; our patience is with the supervisor. */
static enum fate
converse(struct fork *f, struct exchange *x, const struct watch_request *budget)
{
	enum fate fate;

	x->poll[CHANNEL] = (struct pollfd){ f->channel, POLLIN, 0 };
	x->poll[TALK] = (struct pollfd){ f->talk, POLLIN | POLLOUT, 0 };
	x->poll[OUTPUT] = (struct pollfd){ f->output, POLLIN, 0 };
	reply_reset(&f->reply);
	buf_reset(&f->tail);
	f->usage = (struct watch_report){ 0 };

	x->wall_ms = (int64_t)budget->wall_ms;
	countdown_start(&x->patience, INT64_MAX);
	tell_supervisor(f, *budget, WATCH_START);
	send_request(f, x);
	while ((fate = step(f, x)) == FINE && !x->done)
		if (f->reply.whole && !x->stopping) {
			tell_supervisor(f, *budget, x->stop);
			x->stopping = true;
			x->patience.left = PATIENCE_MS;
		}
	/* The supervisor looks only now and then; the budget is exact. */
	if (fate == FINE && f->usage.cpu_ms > budget->cpu_ms)
		return OVER_CPU;
	return fate;
}

/* Nothing has been asked of it yet, so no failure here is a job's. */
enum fate
fork_start(struct fork *f, const struct watch_request *budget)
{
	struct exchange x = { .unsent = "",
		.reply_max = KIB,
		.output_room = CHUNK,
		.stop = WATCH_READY };
	enum fate fate;

	f->alive = true;
	f->talk = f->output = f->status = f->channel = f->exit = -1;
	buf_reset(&f->tail);
	if ((fate = request_fork(f)) == FINE)
		fate = converse(f, &x, budget);
	f->start_ms = f->usage.cpu_ms;
	if (fate == FINE && strcmp(f->reply.text.data, GREETING) == 0)
		return FINE;
	fork_end(f);
	return fate == NO_ENGINE ? NO_ENGINE : NO_FORK;
}

/*
 * Send a request and take in one reply, within a budget.  After any fate but
 * FINE the caller must end the process.
 */
enum fate
fork_ask(struct fork *f, const struct buf *request,
    const struct watch_request *budget, size_t reply_max, size_t output_max)
{
	struct exchange x = { .unsent = buf_str(request),
		.left = request->len,
		.reply_max = reply_max,
		.output_room = output_max,
		.stop = WATCH_STOP };

	f->requests++;
	return converse(f, &x, budget);
}

/* Has it neither died nor said a word since its last reply? */
bool
fork_quiet(const struct fork *f)
{
	struct pollfd p[] = { { f->channel, POLLIN, 0 }, { f->talk, POLLIN, 0 },
		{ f->output, POLLIN, 0 } };

	return poll_awake(p, nitems(p), 0) == 0;
}

/* An engine that has no room for a lesson does without. */
void
fork_teach(struct fork *f)
{
	if (f->lesson.len > 0)
		send(f->control, f->lesson.data, MIN(f->lesson.len, LESSON_MAX),
		    MSG_DONTWAIT | MSG_NOSIGNAL);
	buf_free(&f->lesson);
}

/* The supervisor kills a process whose channel is closed. */
void
fork_end(struct fork *f)
{
	const int fds[] = { f->channel, f->talk, f->output, f->status };
	size_t i;

	for (i = 0; f->alive && i < nitems(fds); i++)
		if (fds[i] != -1)
			close(fds[i]);
	f->alive = f->used = f->indexed = false;
	f->requests = 0;
	f->debt_ms = 0;
	buf_free(&f->code);
	buf_free(&f->problem);
}

/* reverify: judge a ledger's jobs afresh, and speak only of what changed. */

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "proofgate.h"
#include "reverify.h"

#define EXIT_FLIPPED 1
#define LOCK_POLL_MS 100

static bool
options_suit_broker(struct run *r)
{
	int fd;

	if ((fd = scratch(r)) != -1) {
		run_broker(r, NULL, "--version", fd, fd);
		close(fd);
	}
	return r->status == 0;
}

/* Runs take turns, so that each flip is reported by just one. */
static bool
take_turn(struct run *r)
{
	const struct json *reply;
	bool said = !r->opt.verbose && !isatty(STDERR_FILENO);

	do {
		store_request(&r->store, "lock");
		if ((reply = store_ask(&r->store)) == NULL)
			return false;
		if (json_true(json_get(reply, "locked")))
			return true;
		if (!said)
			warnx("%s: waiting for another run", r->opt.ledger);
		said = true;
	} while (rest(r, LOCK_POLL_MS));
	return false;
}

static void
check_and_report(struct run *r)
{
	queue_build(r);
	queue_drain(r);
	if (report_write(r) == 0) {
		store_request(&r->store, "release");
		store_ask(&r->store);
	}
	if (r->opt.verbose)
		warnx("checked %zu of %zu", r->judged,
		    COUNT(r->checks, struct check));
	if (r->over && r->signal == 0 && r->judged == 0)
		warnx("%s: the budget ran out before any job was checked",
		    r->opt.ledger);
}

static void
die_of(int sig)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, sig);
	raise(sig);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}

int
main(int argc, char *argv[])
{
	static struct run r;
	int fd, status;

	/* No pipe of ours may take the place of a standard descriptor. */
	while ((fd = open("/dev/null", O_RDONLY)) != -1 && fd <= STDERR_FILENO)
		continue;
	close(fd);
	if ((status = options_parse(&r.opt, argc, argv)) != -1)
		return status;
	signals_hold();
	if (!options_suit_broker(&r))
		return r.status;
	store_start(&r.store, r.opt.ledger);
	if (take_turn(&r))
		check_and_report(&r);
	store_end(&r.store);
	if (r.signal != 0)
		die_of(r.signal);
	if (r.store.status != 0)
		return r.store.status;
	if (r.status != 0)
		return r.status;
	return r.flips.len > 0 ? EXIT_FLIPPED : 0;
}

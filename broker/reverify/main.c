/* reverify: judge a ledger's jobs afresh, and speak only of what changed. */

#include <err.h>
#include <fcntl.h>
#include <unistd.h>

#include "proc/signals.h"
#include "reverify.h"

#define EXIT_FLIPPED 1
#define LOCK_POLL_MS 100

/* Runs take turns, so that each flip is reported by just one. */
static bool
take_turn(struct review *r)
{
	const struct json *reply;
	bool said = !verbose && !isatty(STDERR_FILENO);

	do {
		store_request(&r->store, "lock");
		if ((reply = store_ask(&r->store)) == NULL)
			return false;
		if (json_true(json_get(reply, "locked")))
			return true;
		if (!said)
			warnx("%s: waiting for another run", r->opt.ledger);
		said = true;
	} while (wait_a_while(r, LOCK_POLL_MS));
	return false;
}

static void
check_and_report(struct review *r)
{
	size_t done;

	if (r->opt.export != NULL && save_begin(r) == -1)
		return;
	queue_build(r);
	queue_drain(r);
	if (report_write(r) == 0) {
		store_request(&r->store, "release");
		store_ask(&r->store);
		deliver_release(r);
	}
	say_verbose(
	    "checked %zu of %zu", r->judged, COUNT(r->checks, struct check));
	if (r->opt.kernel != NULL)
		say_verbose("confirmed %zu", r->delivered);
	if (r->opt.export != NULL)
		save_end(r);
	done = r->opt.exports ? r->delivered + r->flips.len : r->judged;
	if (r->over && signals_take() == 0 && done == 0)
		warnx("%s: the budget ran out before any job was checked",
		    r->opt.ledger);
}

int
main(int argc, char *argv[])
{
	static struct review r;

	/* A report to a closed output must fail, or it would count as read. */
	if (fill_standard_fds(O_RDONLY) == -1)
		err(EXIT_MACHINE, "/dev/null");
	options_parse(&r.opt, argc, argv);
	signals_hold(SIGNALS_STOP | SIGNALS_CHILD | SIGNALS_UNLESS_IGNORED);
	store_start(&r.store, r.opt.ledger);
	if (take_turn(&r))
		check_and_report(&r);
	else if (r.opt.export != NULL && r.store.status == 0)
		stop(EXIT_MACHINE,
		    "%s: not written; another run has the ledger",
		    r.opt.export);
	store_end(&r.store);
	signals_obey();
	if (r.store.status != 0)
		return r.store.status;
	if (stop_status() != 0)
		return stop_status();
	/* A change is told only once, so nothing that lasts may hide it. */
	if (COUNT(r.flips, struct flip) > r.unsettled)
		return EXIT_FLIPPED;
	return r.unsettled > 0 ? EXIT_MACHINE : 0;
}

/* The three lower layers and the ledger, started and stepped as one. */

#include "cli/diag.h"
#include "confine/confine.h"
#include "clients.h"

static const struct greeting *greeting;

/* The members that a client's verdicts repeat, and --framed begins with. */
void
judging_put_setting(struct buf *b, const struct config *c)
{
	json_add_number(b, "workers", c->workers);
	json_add_string(b, "jail", c->jail);
	buf_printf(b, ",\"pin\":%s", greeting->pin);
	limits_put_brief(b, &c->limits, c->fewer_threads);
}

/* "answered" is for record_open(). */
int
judging_start(
    const struct config *c, const struct greeting *g, record_fn *answered)
{
	enum role role = c->listen != NULL ? ROLE_SERVER : ROLE_BROKER;

	greeting = g;
	strikes_init(c);
	pincheck_init(g->pin);
	imports_init(c, g->native, pool_detach);
	compiler_init(g->uncompiled);
	pool_init(c);
	if (confine(role, NULL) == -1) {
		stop_quietly(EXIT_MACHINE);
		return -1;
	}
	say_verbose("%lld workers, jail %s", c->workers, c->jail);
	if (c->ledger != NULL)
		record_open(c, g, answered);
	return 0;
}

void
judging_step(void)
{
	imports_step();
	queue_step();
	pool_step();
	compiler_step();
	record_step();
	spawner_watch();
	imports_watch();
}

/* The ledger stays, for the last verdicts. */
void
judging_stop(void)
{
	compiler_stop();
	pool_stop();
	imports_stop();
}

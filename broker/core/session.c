/* Serving standard input and output, from our own pool or a server's. */

#include <unistd.h>

#include "cli/diag.h"
#include "proc/loop.h"
#include "proc/signals.h"
#include "clients.h"

static bool
is_owed(const struct client *c)
{
	return record_busy() || remote_is_open() || output_pending(c) > 0;
}

static void
serve(struct client *c)
{
	while (!stopping()) {
		client_read(c);
		if (c->config->connect == NULL)
			judging_step();
		client_conclude(c);
		output_step(c);
		if (c->config->connect != NULL)
			remote_step(c);
		if (stopping() ||
		    (c->ended && TAILQ_EMPTY(&c->jobs) && !is_owed(c)))
			break;
		progress_step(c);
		client_watch(c);
		events_wait();
	}
	loop_forget();
}

/* Give up the work, and see out the verdicts. */
static void
wind_down(struct client *c)
{
	struct countdown parting;

	/* Every problem may be wrong, but it is likelier that -C is. */
	if (c->imports_failed && !c->imports_loaded && !c->config->framed)
		stop_once(EXIT_MACHINE, "no import set would load; %s",
		    blame_project_hint(c->config));
	if (c->open_ended && TAILQ_EMPTY(&c->jobs) && signals_take() != 0) {
		c->ended = c->whole = true;
		client_conclude(c);
	}
	stop_quietly(0);
	if (c->config->connect == NULL)
		judging_stop();
	else if (!c->whole || !TAILQ_EMPTY(&c->jobs))
		remote_close();
	client_abandon(c, signals_take() != 0);
	countdown_start(&parting, PARTING_MS);
	for (;;) {
		record_step();
		if (remote_is_open())
			remote_step(c);
		output_step(c);
		if (!is_owed(c))
			return;
		if (signals_take() != 0 && loop_expired(&parting))
			break;
		events_wait();
	}
	say("the last verdicts are lost: nothing took them in time");
}

/* "setting" has the members from judging_put_setting(). */
void
session_run(const struct config *config, const struct json *setting)
{
	static struct client c;

	c.config = config;
	c.setting = setting;
	client_open(&c, STDIN_FILENO, STDOUT_FILENO);
	record_begin(&c);
	progress_init();
	serve(&c);
	wind_down(&c);
	progress_summary(&c);
	if (c.verdicts[VERDICT_ERROR] > 0)
		stop_quietly(EXIT_JOB_ERROR);
}

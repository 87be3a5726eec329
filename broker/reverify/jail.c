/* The jail of a group's exporter and checker, which shows that group's Lean. */

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli/conf.h"
#include "proc/spawn.h"
#include "reverify.h"

#define SYSROOT "LEAN_SYSROOT="

static void
add_strings(struct list *list, const struct json *array)
{
	const struct json *item;

	JSON_FOREACH(item, array)
		list_add(list, string_of(item));
}

static void
learn(struct lean *lean, const struct json *report)
{
	size_t i;

	lean->release = string_of(pin_lean(json_get(report, "pin")));
	lean->engine = string_of(json_get(report, "engine"));
	add_strings(&lean->read, json_get(report, "read"));
	add_strings(&lean->env, json_get(report, "env"));
	lean->prefix = "";
	for (i = 0; i < lean->env.count; i++)
		if (has_prefix(lean->env.v[i], SYSROOT))
			lean->prefix = lean->env.v[i] + strlen(SYSROOT);
}

/* Find the Lean and the engine that broker, with these settings, would run. */
void
jail_open(struct review *r, struct group *group, const struct json *settings)
{
	bool portable = pin_is_portable(json_get(settings, "pin"));
	struct buf line = { 0 };
	const struct json *report;

	group->lean.tier = string_of(json_get(settings, "jail"));
	if (run_toolchain(r, group, portable, &line) == -1)
		return;
	report = parse_for_good(buf_str(&line), line.len);
	if (pin_is(json_get(report, "pin"), group->pin))
		learn(&group->lean, report);
	else
		group_give_up(group, "the pin changed during the run");
}

static void
add_each(struct list *argv, const char *option, const struct list *values)
{
	size_t i;

	for (i = 0; i < values->count; i++) {
		list_add(argv, option);
		list_add(argv, values->v[i]);
	}
}

static const char *
describe(const struct jailed *j, int status)
{
	switch (status) {
	case EXIT_SETUP:
		return "could not be jailed";
	case EXIT_CANNOT_RUN:
	case EXIT_NOT_FOUND:
		return "could not be run in its jail";
	case EXIT_SIGNAL(SIGALRM):
		return format("ran out of its %lld seconds", j->seconds);
	case EXIT_SIGNAL(SIGKILL):
		return format("was killed; it may use %lld MiB", j->memory);
	}
	if (status > EXIT_SIGNAL(0) && status < EXIT_SIGNAL(NSIG))
		return format("died of signal %d", status - EXIT_SIGNAL(0));
	return format("ended with status %d", status);
}

/*
 * Run it, and return its status.  The finding is what would be said of a
 * failure, for the caller to better; or that the run is over.
 */
int
jail_run(struct review *r, const struct lean *lean, const struct jailed *j,
    struct finding *f)
{
	struct list argv = { 0 };
	int status, words = memory_file("");

	list_add(&argv, own_file("bin", "supervisor"));
	list_add(&argv, format("--jail=%s", lean->tier));
	list_add(&argv, format("--memory=%lld", j->memory));
	list_add(&argv, format("--file-size=%lld", j->output));
	add_each(&argv, "--read", &lean->read);
	add_each(&argv, "--read", &j->read);
	add_each(&argv, "--env", &j->env);
	list_add(&argv, "--");
	list_extend(&argv, &j->argv);
	status = run_program(
	    r, argv.v, (int[]){ j->in, j->out, words }, (unsigned)j->seconds);
	*f = (struct finding){ .kind = wait_a_while(r, 0) ? FOUND_NOTHING :
							    FOUND_STOP,
		.who = j->who,
		.what = describe(j, status) };
	finding_quote(f, words);
	close(words);
	return status;
}

/* Unless it has words already, take the start of this file. */
void
finding_quote(struct finding *f, int fd)
{
	ssize_t n;

	if (*f->words == '\0' &&
	    (n = pread(fd, f->words, sizeof(f->words) - 1, 0)) > 0)
		f->words[n] = '\0';
}

/* toolchain: tell broker, in one line of JSON, how to start an engine. */

#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/io.h"
#include "toolchain.h"

#define NICER 5
#define NICEST 19
#define FIRST_KILLED 1000

static bool behind, pin_only, sources;

static void
configure(struct config *c, int argc, char *argv[])
{
	static struct cli cli = { .program = "toolchain (proofgate)",
		.usage = "usage: toolchain [OPTION]... [BROKER-OPTION]...\n"
			 "Tell broker how to start an engine; "
			 "see proofgate-toolchain(7).\n" };
	const struct cli_option own[] = {
		{ "pin-only", 0, NULL, "take the engine to be chosen already",
		    .flag = &pin_only },
		{ "behind", 0, NULL,
		    "only compile the tactics, giving way to a run",
		    .flag = &behind },
		{ "sources", 0, NULL, "print a digest of the engines' sources",
		    .flag = &sources },
	};
	struct list given = { 0 };
	const char *engine;

	*c = config_default;
	cli_add(&cli, own, nitems(own), NULL);
	config_options(&cli, c, &given);
	if (*cli_parse(&cli, argc, argv) != NULL)
		errx(EXIT_USAGE, "see toolchain --help");
	if ((engine = c->engine) != NULL &&
	    ((c->engine = realpath(engine, NULL)) == NULL ||
		access(c->engine, X_OK) == -1))
		err(EXIT_USAGE, "%s", engine);
}

/* The first toolchain; with a project, the first that can have built it. */
static int
choose_lean(struct lean *lean, struct project *project)
{
	struct buf first = { 0 }, later = { 0 };
	struct list prefixes = { 0 };
	size_t i;
	int status;

	if ((status = lean_prefixes(project->path, &prefixes)) != 0 ||
	    (status = lean_open(prefixes.v[0], lean)) != 0 ||
	    project->path == NULL ||
	    (status = project_open(project, lean, &first)) == 0)
		return status;
	for (i = 1; status == EXIT_MACHINE && i < prefixes.count; i++)
		if (lean_open(prefixes.v[i], lean) == 0 &&
		    project_open(project, lean, &later) == 0)
			return 0;
	if (first.len > 0)
		warnx("%s: %s", project->path, buf_str(&first));
	return status;
}

static int
set_up(struct setup *s)
{
	const struct config *c = &s->config;
	int status;

	s->project.afresh = c->exam;
	if ((c->project != NULL &&
		(status = project_find(c->project, &s->project)) != 0) ||
	    (status = choose_lean(&s->lean, &s->project)) != 0 ||
	    (status = advisories_read(&s->lean)) != 0 ||
	    (status = options_check(&s->lean, &c->defines)) != 0)
		return status;
	if (!c->no_project_options)
		options_merge(&s->options, &s->project.options);
	if ((status = options_weaken(&s->lean, &s->options)) != 0)
		return status;
	options_merge(&s->options, &c->defines);
	return pin_begin(s);
}

static void
warn_of_project(const struct setup *s)
{
	const struct project *project = &s->project;
	const struct library *l;
	size_t i;

	for (i = 0; i < project->count; i++)
		if ((l = &project->libraries[i])->modules.count == 0)
			warnx("warning: %s: built by another Lean than %s, so "
			      "it is left out; run \"lake build\"",
			    l->path, s->lean.release.version);
	if (project->path != NULL && *project->unread != '\0' &&
	    !s->config.no_project_options)
		warnx("warning: %s: going on without its leanOptions, which "
		      "Lake would not give; set them with -D and "
		      "--no-project-options:\n%s",
		    project->path, project->unread);
	lean_check_request(&s->lean, project->path);
}

/* Point to the engine that a run would use, and complete the pin. */
static int
choose_engine(struct setup *s, struct engine **chosen)
{
	static struct engine engines[2];
	const struct config *c = &s->config;
	bool judging = !pin_only && !c->print_pin;
	int status;

	engines[0].portable = c->portable;
	*chosen = engines;
	if (judging)
		advisories_warn(&s->lean);
	if (!pin_only && (status = engine_choose(s, engines, chosen)) != 0)
		return status;
	if (judging && (*chosen)->portable && !c->portable)
		warnx("using the portable engine: on Lean %s the fast one %s "
		      "(see broker --exam)",
		    s->lean.release.version, engine_standing(&engines[0]));
	s->pin.engine = engine_name(*chosen);
	pin_seal(&s->pin);
	return run_stopped() ? EXIT_MACHINE : 0;
}

static bool
wants_native(const struct setup *s, const struct engine *e)
{
	return !s->config.no_native && !e->portable;
}

static int
answer(struct setup *s)
{
	struct engine *chosen;
	struct buf out = { 0 };
	const char *native = NULL;
	bool judging = !pin_only && !s->config.print_pin, uncompiled;
	int status;

	if ((status = choose_engine(s, &chosen)) != 0)
		return status;
	uncompiled =
	    judging && wants_native(s, chosen) && !native_find(s, &native);

	buf_puts(&out, "{\"pin\":");
	pin_put(&out, &s->pin);
	launch_put(&out, s, judging ? chosen : NULL, native);
	json_add_flag(&out, "uncompiled", uncompiled);
	buf_puts(&out, "}\n");
	if (write_all(STDOUT_FILENO, out.data, out.len) == -1)
		err(EXIT_MACHINE, "standard output");
	return 0;
}

/* Do now all that a first run would do, or would leave for later. */
static int
prepare(struct setup *s)
{
	struct engine *chosen;
	const char *native = NULL;
	int status;

	if ((status = choose_engine(s, &chosen)) != 0)
		return status;
	if (chosen->in_doubt)
		warnx("the jail (--jail=%s) will not start here; the first run "
		      "will try the engine in it",
		    s->config.jail);
	if (wants_native(s, chosen)) {
		if ((status = native_build(s, false)) != 0)
			return status;
		native_find(s, &native);
	}
	if (cache_folder() == NULL)
		errx(EXIT_MACHINE,
		    "no cache folder; set XDG_CACHE_HOME to one of your own");
	printf("prepared in %s: Lean %s, the %s engine%s\n", cache_folder(),
	    s->lean.release.version, s->pin.engine,
	    native != NULL ? ", compiled tactics" : "");
	if (fflush(stdout) == EOF)
		err(EXIT_MACHINE, "standard output");
	return 0;
}

static void
tell_kernel(const char *path, int value)
{
	int fd;

	if ((fd = open(path, O_WRONLY | O_CLOEXEC)) != -1) {
		dprintf(fd, "%d", value);
		close(fd);
	}
}

/*
 * Be nicer than a jail, yet not starve on a full machine; and be as easy to
 * kill.  Linux may share the CPU among sessions first, by a niceness of theirs.
 */
static void
give_way(const struct config *c)
{
	int niceness = (int)MIN(c->nice + NICER, NICEST);

	setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
	if (getsid(0) == getpid())
		tell_kernel("/proc/self/autogroup", niceness);
	tell_kernel("/proc/self/oom_score_adj", FIRST_KILLED);
}

/* For make, which leaves this beside each engine. */
static int
print_sources(void)
{
	char digest[HASH_SIZE];
	int status;

	if ((status = engine_sources(digest)) == 0)
		puts(digest);
	return status;
}

int
main(int argc, char *argv[])
{
	static struct setup s;
	int status;

	setlinebuf(stderr); /* for those who log a message as it comes */
	configure(&s.config, argc, argv);
	if (sources)
		return print_sources();
	/* Root's jail runs as another user, and reads what we make. */
	umask(022);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	if (behind)
		give_way(&s.config);
	if ((status = set_up(&s)) != 0)
		return status;
	if (behind)
		return native_build(&s, true);
	if (!pin_only && !s.config.print_pin)
		warn_of_project(&s);
	if (s.config.exam)
		return report(&s);
	return s.config.prepare ? prepare(&s) : answer(&s);
}

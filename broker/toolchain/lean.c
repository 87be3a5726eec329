/* Finding a Lean toolchain, and never having one downloaded for a project. */

#include <sys/stat.h>

#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "toolchain.h"

#define SYSTEM_PATH "/usr/local/bin:/usr/bin:/bin"
#define BLANKS " \t\r\n"

static bool
holds_lean(const char *prefix)
{
	return access(format("%s/lib/lean/Init.olean", prefix), F_OK) == 0;
}

static void
add_prefix(struct list *prefixes, const char *prefix)
{
	if (holds_lean(prefix) && (prefix = realpath(prefix, NULL)) != NULL)
		list_add_once(prefixes, prefix);
}

static const char *
lean_on_path(void)
{
	const char *folder, *path = getenv("PATH");
	char *rest = need(strdup(path != NULL ? path : SYSTEM_PATH));
	struct stat st;

	while ((folder = strsep(&rest, ":")) != NULL) {
		if (*folder != '/' &&
		    (folder = realpath(*folder ? folder : ".", NULL)) == NULL)
			continue;
		path = format("%s/lean", folder);
		if (stat(path, &st) == 0 && S_ISREG(st.st_mode) &&
		    access(path, X_OK) == 0)
			return path;
	}
	return NULL;
}

/* elan stands in for lean by a link to itself, or else a copy. */
static bool
is_elan(const char *program)
{
	struct stat a, b;

	return stat(program, &a) == 0 &&
	    stat(format("%s/elan", parent(program)), &b) == 0 &&
	    a.st_size == b.st_size;
}

static bool
is_binary(const char *program)
{
	char magic[SELFMAG];
	bool elf;
	int fd;

	if ((fd = open(program, O_RDONLY | O_CLOEXEC)) == -1)
		return false;
	elf = read(fd, magic, SELFMAG) == SELFMAG &&
	    memcmp(magic, ELFMAG, SELFMAG) == 0;
	close(fd);
	return elf;
}

/* What the project's lean-toolchain file says, or NULL. */
static const char *
requested(const char *project)
{
	struct buf text = { 0 };
	struct list words;

	if (project == NULL ||
	    read_file(format("%s/lean-toolchain", project), KIB, &text) == -1)
		return NULL;
	words = list_split(buf_str(&text), BLANKS);
	return words.count > 0 ? words.v[0] : NULL;
}

/* elan keeps "leanprover/lean4:v4.33.0" in "leanprover--lean4---v4.33.0". */
static const char *
elan_folder(const char *name)
{
	struct buf folder = { 0 };
	const char *colon = strchr(name, ':');
	const char *release = colon != NULL ? colon + 1 : name;
	const char *origin = colon != NULL ?
	    format("%.*s", (int)(colon - name), name) :
	    "leanprover/lean4";

	if (has_prefix(release, "nightly") && !has_suffix(origin, "-nightly"))
		origin = format("%s-nightly", origin);
	for (; *origin != '\0'; origin++)
		if (*origin == '/')
			buf_puts(&folder, "--");
		else
			buf_putc(&folder, *origin);
	return format("%s---%s%s", buf_str(&folder),
	    *release >= '0' && *release <= '9' ? "v" : "", release);
}

/* Asked for a toolchain that it lacks, elan would download it.  So look. */
static void
add_requested(struct list *prefixes, const char *project, const char *name,
    const char *program)
{
	struct list homes = { 0 };
	const char *home;
	size_t i;

	if (strchr(name, '/') != NULL && strchr(name, ':') == NULL)
		add_prefix(prefixes,
		    *name == '/' ? name : format("%s/%s", project, name));
	if ((home = getenv("ELAN_HOME")) != NULL)
		list_add(&homes, home);
	if (program != NULL)
		list_add(&homes, parent(parent(program)));
	if ((home = getenv("HOME")) != NULL)
		list_add(&homes, format("%s/.elan", home));
	for (i = 0; i < homes.count; i++) {
		add_prefix(prefixes,
		    format("%s/toolchains/%s", homes.v[i], elan_folder(name)));
		add_prefix(
		    prefixes, format("%s/toolchains/%s", homes.v[i], name));
	}
}

/* A lean that is there and does not work is a fault, not a reason to go on. */
static int
add_program(struct list *prefixes, const char *project, const char *program)
{
	const char *argv[] = { program, "--print-prefix", NULL };
	const char *line, *real = realpath(program, NULL);
	struct command ask = { .argv = argv, .cwd = project };
	struct buf output = { 0 };
	char *rest;
	int status;

	if (real != NULL && has_suffix(real, "/bin/lean") && is_binary(real) &&
	    !is_elan(program) && holds_lean(parent(parent(real)))) {
		add_prefix(prefixes, parent(parent(real)));
		return 0;
	}
	status = run(&ask, &output);
	rest = need(strdup(buf_str(&output)));
	while (status == 0 && (line = strsep(&rest, "\n")) != NULL)
		if (*line == '/' && holds_lean(line)) {
			add_prefix(prefixes, line);
			return 0;
		}
	if (is_elan(program) && !run_stopped())
		return 0; /* it has no default toolchain */
	warnx("%s --print-prefix names no Lean toolchain; mend it or take it "
	      "off PATH:\n%s",
	    program, last_words(&output));
	return EXIT_MACHINE;
}

/* The toolchains that may be meant, the likeliest first; at least one. */
int
lean_prefixes(const char *project, struct list *prefixes)
{
	const char *name = requested(project), *program = lean_on_path();
	const char *own = own_file("lean", "");

	if (name != NULL)
		add_requested(prefixes, project, name, program);
	if (prefixes->count > 0)
		return 0;
	if (program != NULL && (name == NULL || !is_elan(program)) &&
	    add_program(prefixes, project, program) != 0)
		return EXIT_MACHINE;
	add_prefix(prefixes, own);
	if (prefixes->count > 0)
		return 0;
	if (name != NULL)
		warnx(
		    "%s: its toolchain is not installed; run \"elan toolchain "
		    "install %s\", or put that lean on PATH",
		    project, name);
	else
		warnx("no Lean on PATH, and none at %s; put a toolchain's bin/ "
		      "on PATH",
		    own);
	return EXIT_MACHINE;
}

/*
 * Run a program that loads Lean's runtime only to say what it is.  Loading
 * takes longer than all else that we do, so the answer is remembered.  Returns
 * the status, as run() does.
 */
int
lean_ask(const struct lean *lean, const char *program, const char *option,
    struct buf *output)
{
	const char *argv[] = { program, option, NULL }, *entry;
	struct list env = { 0 };
	struct command ask = { .argv = argv, .env = &env };
	struct hash h;
	int status;

	hash_init(&h);
	hash_stamp(&h, program);
	hash_string(&h, option);
	hash_stamp(&h, format("%s/libleanshared.so", lean->core.path));
	buf_reset(output);
	if (cache_has(entry = cache_entry("answer", &h)) &&
	    read_file(entry, KIB, output) == 0 && output->len > 0)
		return 0;
	lean_env(lean, &env);
	if ((status = run(&ask, output)) == 0)
		cache_store(entry, output->data, output->len);
	return status;
}

/* Copy what follows "label", up to the next comma or parenthesis. */
static void
copy_field(char *out, size_t size, const char *text, const char *label)
{
	if ((text = strstr(text, label)) == NULL)
		return;
	text += strlen(label);
	snprintf(out, size, "%.*s", (int)strcspn(text, ",)"), text);
}

/*
 * Lean's own .olean files cannot say which release it is: they were written
 * by the stage of its bootstrap before it.
 */
int
lean_open(const char *prefix, struct lean *lean)
{
	const char *program = format("%s/bin/lean", prefix);
	struct release *r = &lean->release;
	struct buf output = { 0 };

	*lean = (struct lean){ .prefix = prefix };
	lean->core.path = format("%s/lib/lean", prefix);
	if (lean_ask(lean, program, "--version", &output) == 0) {
		copy_field(r->version, sizeof(r->version), buf_str(&output),
		    "Lean (version ");
		copy_field(r->commit, sizeof(r->commit), buf_str(&output),
		    ", commit ");
	}
	if (*r->version == '\0') {
		warnx("%s does not run; install that toolchain again:\n%s",
		    program, last_words(&output));
		return EXIT_MACHINE;
	}
	/* Old releases cut the commit short there, and nowhere else. */
	if (*r->commit != '\0' && strlen(r->commit) < COMMIT_LEN &&
	    lean_ask(lean, program, "--githash", &output) == 0 &&
	    has_prefix(buf_str(&output), r->commit))
		snprintf(r->commit, sizeof(r->commit), "%.*s",
		    (int)strcspn(output.data, BLANKS), output.data);
	return library_scan(&lean->core, r) == 0 ? 0 : EXIT_MACHINE;
}

/* Only elan heeds lean-toolchain, so a project may be built with another. */
void
lean_check_request(const struct lean *lean, const char *project)
{
	const char *name = requested(project), *release;

	if (name != NULL && (release = strstr(name, ":v")) != NULL &&
	    strcmp(release + 2, lean->release.version) != 0)
		warnx("%s: lean-toolchain asks for %s; using Lean %s, which "
		      "built it",
		    project, name, lean->release.version);
}

/* An engine finds Lean's runtime here, wherever it was when it was linked. */
void
lean_env(const struct lean *lean, struct list *env)
{
	const char *prefix = lean->prefix;

	list_add(env, format("LEAN_SYSROOT=%s", prefix));
	list_add(
	    env, format("LD_LIBRARY_PATH=%s/lib/lean:%s/lib", prefix, prefix));
}

/*
 * What is cached must not depend on who asked for it.  The system's programs
 * come first: conda's Lean brings a cc that cannot see the system's libraries.
 */
void
lean_build_env(const struct lean *lean, const char *scratch, struct list *env)
{
	const char *path = getenv("PATH");

	list_add(env,
	    format("PATH=%s:%s/bin%s%s", SYSTEM_PATH, lean->prefix,
		path != NULL ? ":" : "", path != NULL ? path : ""));
	list_add(env, format("HOME=%s", scratch));
	list_add(env, format("TMPDIR=%s", scratch));
}

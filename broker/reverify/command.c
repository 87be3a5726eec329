/* From a checker's command to its program, its files and its identity. */

#include <sys/stat.h>

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "reverify.h"

static bool
is_file(const char *path)
{
	struct stat st;

	return stat(path, &st) == 0 && S_ISREG(st.st_mode);
}

/* The jail starts elsewhere.  Links stay, as a program may go by its name. */
static const char *
absolute(const char *path)
{
	char *here;

	if (*path == '/' || (here = getcwd(NULL, 0)) == NULL)
		return path;
	return format("%s/%s", here, path);
}

/* Lean's own come first: what elan puts on PATH cannot run in a jail. */
static const char *
find_program(const char *name, const struct lean *lean)
{
	const char *path = getenv("PATH"), *found;
	struct list folders;
	size_t i;

	if (strchr(name, '/') != NULL)
		return is_file(name) ? absolute(name) : NULL;
	folders = list_split(
	    format("%s/bin:%s", lean->prefix, path != NULL ? path : ""), ":");
	for (i = 0; i < folders.count; i++)
		if (is_file(found = format("%s/%s", folders.v[i], name)) &&
		    access(found, X_OK) == 0)
			return absolute(found);
	return NULL;
}

static void
show_if_there(struct checker *c, const char *path)
{
	if (access(path, F_OK) == 0)
		list_add(&c->read, path);
}

/*
 * A program in some "bin" may need the "lib" beside that.  A script may run
 * awk or another tool that is a link through /etc/alternatives.
 */
static void
show_surroundings(struct checker *c, const char *program)
{
	char *folder = realpath(program, NULL);

	if (folder != NULL && has_suffix(folder = dirname(folder), "/bin"))
		show_if_there(c, format("%s/lib", dirname(folder)));
	show_if_there(c, "/etc/alternatives");
}

/* What a file holds is part of the checker's identity. */
static int
add_path(struct checker *c, struct hash *h, const char *path)
{
	char digest[HASH_SIZE] = "";

	list_add(&c->read, path);
	if (is_file(path) && SHA256File(path, digest) == NULL) {
		stop(EXIT_MACHINE, "%s: %s", path, strerror(errno));
		return -1;
	}
	hash_string(h, digest);
	return 0;
}

/* An argument may name a file or a folder, as a whole or after "=". */
static int
add_argument(struct checker *c, struct hash *h, const char *word)
{
	const char *path = word;

	hash_string(h, word);
	if (*word == '-' && strchr(word, '=') != NULL)
		path = strchr(word, '=') + 1;
	if (strchr(path, '/') != NULL ? access(path, F_OK) == -1 :
					!is_file(path)) {
		list_add(&c->argv, word);
		return 0;
	}
	list_add(&c->argv,
	    format("%.*s%s", (int)(path - word), word, absolute(path)));
	return add_path(c, h, absolute(path));
}

/* Fill in an empty checker.  Returns -1, having said why, if there is none. */
int
command_resolve(
    struct checker *c, const struct options *o, const struct lean *lean)
{
	const char *name = o->kernel_words.v[0], *program;
	struct hash h;
	size_t i;

	if ((program = find_program(name, lean)) == NULL) {
		stop(EXIT_MACHINE, "%s: no such checker%s", name,
		    strchr(name, '/') != NULL ?
			"" :
			format(" in %s/bin or on PATH", lean->prefix));
		return -1;
	}
	c->nanoda = has_prefix(strrchr(program, '/') + 1, "nanoda");
	list_add(&c->argv, program);
	list_extend(&c->read, &o->kernel_read);
	show_surroundings(c, program);
	hash_init(&h);
	if (add_path(c, &h, program) == -1)
		return -1;
	for (i = 1; i < o->kernel_words.count; i++)
		if (add_argument(c, &h, o->kernel_words.v[i]) == -1)
			return -1;
	hash_end(&h, c->hash);
	return 0;
}

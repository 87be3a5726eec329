/* Which problem a sample is of.  With --problems, lexgate lists them first. */

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "cli/conf.h"
#include "proc/spawn.h"
#include "tally.h"

/* As lexgate has it, 7 and "7" are one name. */
static const char *
key_of_name(const struct json *name)
{
	static struct buf key;

	if (!json_is(name, JSON_NUMBER))
		return key_of(name);
	buf_reset(&key);
	json_put_string(&key, name->raw, name->len);
	return key.data;
}

/* The first problem to go by a name keeps it. */
static void
call(struct table *names, const struct json *name, struct entry *problem)
{
	struct entry *e = table_add(names, key_of(name));

	if (e->named == NULL)
		e->named = problem;
}

/*
 * Take a line from lexgate, and keep it for good; -1 if it names no problem.
 * Rows that repeat a name, as in a file of samples, are one problem.
 */
static int
list(struct tally *t, const char *text, size_t len)
{
	const struct json *hash, *line, *name, *names;
	struct entry *e;
	struct field *f;

	line = json_parse(need(calloc(1, sizeof(struct json_doc))),
	    need(strndup(text, len)), len, JSON_WRAPPED);
	if ((names = json_get_as(line, "names", JSON_ARRAY)) == NULL)
		return -1;
	hash = json_get(line, "problem");
	e = table_add(&t->all.problems, key_of(json_first(names)));
	if (e->problem.fields == NULL)
		e->problem.fields = json_get(line, "fields");
	JSON_FOREACH(name, names)
		call(&t->names, name, e);
	if (hash != NULL)
		call(&t->hashes, hash, e);
	for (f = t->opt.by; f < t->opt.by + t->opt.bys; f++)
		if (strcmp(f->name, "file") != 0 &&
		    json_get_path(e->problem.fields, f->name) != NULL)
			f->of_problems = f->found = true;
	return 0;
}

/* Returns 0, or an exit status once it has been said why. */
int
read_problems(struct tally *t)
{
	struct spawn gate = { .wire[STDOUT_FILENO].how = WIRE_FROM };
	struct lines in = { .max = PLAN_MAX };
	struct list argv = { 0 };
	const char *line;
	enum line got;
	size_t len;
	pid_t pid;
	int fd, status;

	list_add(&argv, own_file("bin", "lexgate"));
	list_add(&argv, format("--problems=%s", t->opt.problems));
	list_add(&argv, "--list-problems");
	list_extend(&argv, &t->opt.gate);
	gate.argv = argv.v;
	if ((pid = spawn(&gate)) == -1) {
		warn("run %s", argv.v[0]);
		return EXIT_MACHINE;
	}
	fd = gate.wire[STDOUT_FILENO].fd;
	while ((got = lines_read(&in, fd, &line, &len)) == LINE_READY)
		if (list(t, line, len) == -1)
			break;
	close(fd);
	lines_free(&in);
	status = spawn_wait(pid);
	if (status == EXIT_USAGE || (status == 0 && got == LINE_END))
		return status;
	warnx("%s: lexgate failed to list the problems", t->opt.problems);
	return EXIT_MACHINE;
}

/* For a job too broken to name a problem. */
static const char *
key_of_job(const struct verdict *v)
{
	static struct buf key;

	buf_reset(&key);
	buf_putc(&key, '{');
	json_put_member(&key, v->line, "id");
	buf_putc(&key, '}');
	return key.data;
}

/* NULL if --problems lacks it.  Only a nameless sample goes by its hash. */
struct entry *
problem_of(struct tally *t, const struct verdict *v)
{
	const struct json *hash = given(v->problem), *id = given(v->problem_id);
	const struct json *name = id != NULL ? id : hash;
	struct entry *e;

	if (t->opt.problems == NULL)
		return table_add(&t->all.problems,
		    name != NULL ? key_of(name) : key_of_job(v));
	e = table_find(id != NULL ? &t->names : &t->hashes, key_of_name(name));
	t->unlisted += e == NULL;
	return e != NULL ? e->named : NULL;
}

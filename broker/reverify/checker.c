/* Asking a checker about one export, and finding out whether to believe it. */

#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "proc/spawn.h"
#include "reverify.h"

/* By the convention of Lean's kernel arena; but nanoda refuses by a panic. */
#define STATUS_REFUSES 1
#define STATUS_DECLINES 2
#define STATUS_PANIC 101

#define OUTPUT_MIB 256

/* "fun (p : Prop) (h : p) => h" is term 6.  It proves term 4, and not 7. */
#define CANARY_TRUE 4  /* (p : Prop) -> p -> p */
#define CANARY_FALSE 7 /* (p : Prop) -> p */
#define BINDER(type, body)                                           \
	"{\"binderInfo\":\"default\",\"body\":" #body ",\"name\":1," \
	"\"type\":" #type "}"

/* clang-format off */
static const char canary_terms[] =
    "{\"in\":1,\"str\":{\"pre\":0,\"str\":\"x\"}}\n"
    "{\"in\":2,\"str\":{\"pre\":0,\"str\":\"canary\"}}\n"
    "{\"ie\":0,\"sort\":0}\n"
    "{\"bvar\":0,\"ie\":1}\n"
    "{\"bvar\":1,\"ie\":2}\n"
    "{\"forallE\":" BINDER(1, 2) ",\"ie\":3}\n"
    "{\"forallE\":" BINDER(0, 3) ",\"ie\":4}\n"
    "{\"ie\":5,\"lam\":" BINDER(1, 1) "}\n"
    "{\"ie\":6,\"lam\":" BINDER(0, 5) "}\n"
    "{\"forallE\":" BINDER(0, 1) ",\"ie\":7}\n";
/* clang-format on */

/* The files that a checker reads.  They hold answers, so keep them private. */
struct inputs {
	char *folder;
	const char *export;
	const char *config; /* for nanoda */
};

/* Root's jail runs as another user. */
static int
put_input(const char *path, const char *text, size_t len)
{
	if (write_file(path, O_TRUNC, text, len) == -1)
		return -1;
	return chmod(path, 0644);
}

/* It permits Lean's three axioms, and what this export's problems assume. */
static int
put_config(const struct inputs *p, const struct exported *e)
{
	const struct json *name;
	struct buf b = { 0 };
	int result;

	buf_puts(&b, "{\"nat_extension\":true,\"string_extension\":true");
	json_add_string(&b, "export_file_path", p->export);
	json_open(&b, "permitted_axioms", '[');
	buf_puts(&b, "\"propext\",\"Classical.choice\",\"Quot.sound\"");
	JSON_FOREACH(name, e->assumed) {
		json_put_comma(&b);
		json_put_raw(&b, name);
	}
	buf_puts(&b, "]}\n");
	result = put_input(p->config, b.data, b.len);
	buf_free(&b);
	return result;
}

/* Returns the export, open for reading, or -1. */
static int
inputs_make(struct inputs *p, const struct exported *e)
{
	const char *tmp = getenv("TMPDIR");

	p->folder = format(
	    "%s/reverify.XXXXXX", tmp != NULL && *tmp == '/' ? tmp : "/tmp");
	if (mkdtemp(p->folder) == NULL)
		return -1;
	p->export = format("%s/export.ndjson", p->folder);
	p->config = format("%s/nanoda.json", p->folder);
	if (put_input(p->export, e->text, e->len) == -1 ||
	    put_config(p, e) == -1)
		return -1;
	return open(p->export, O_RDONLY | O_CLOEXEC);
}

static void
inputs_remove(const struct inputs *p)
{
	if (p->export == NULL)
		return;
	unlink(p->export);
	unlink(p->config);
	rmdir(p->folder);
}

static void
interpret(const struct checker *c, int status, struct finding *f)
{
	if (status == 0) {
		f->kind = FOUND_GOOD;
		f->what = "accepts it";
	} else if (status == STATUS_REFUSES ||
	    (status == STATUS_PANIC && c->nanoda)) {
		f->kind = FOUND_BAD;
		f->what = "refuses it";
	} else if (status == STATUS_DECLINES)
		f->what = "declines it";
}

static void
run(struct review *r, const struct group *group, const struct inputs *p, int in,
    struct finding *f)
{
	const struct checker *c = &group->checker;
	struct jailed j = { .who = r->opt.kernel,
		.seconds = r->opt.kernel_time,
		.memory = r->opt.kernel_memory,
		.output = OUTPUT_MIB,
		.in = in,
		.out = memory_file("") };
	int status;

	list_extend(&j.argv, &c->argv);
	list_add(
	    &j.argv, c->nanoda && c->argv.count == 1 ? p->config : p->export);
	list_extend(&j.read, &c->read);
	list_add(&j.read, p->export);
	list_add(&j.read, p->config);
	list_add(&j.env, format("LEAN_SYSROOT=%s", group->lean.prefix));
	status = jail_run(r, &group->lean, &j, f);
	if (f->kind != FOUND_STOP)
		interpret(c, status, f);
	finding_quote(f, j.out);
	close(j.out);
}

/* If it cannot even be asked, the group is broken. */
void
checker_ask(struct review *r, struct group *group, const struct exported *e,
    struct finding *f)
{
	struct inputs p = { 0 };
	int fd;

	*f = (struct finding){ .kind = FOUND_STOP };
	if ((fd = inputs_make(&p, e)) == -1)
		group_give_up(
		    group, format("%s: %s", p.folder, strerror(errno)));
	else {
		run(r, group, &p, fd, f);
		close(fd);
	}
	inputs_remove(&p);
}

static bool
passes(struct review *r, struct group *group, int claim, enum found due)
{
	struct buf text = { 0 };
	struct finding f;

	export_put_meta(&text, &group->lean);
	buf_printf(&text,
	    "%s{\"thm\":{\"all\":[2],\"levelParams\":[],\"name\":2,"
	    "\"type\":%d,\"value\":6}}\n",
	    canary_terms, claim);
	checker_ask(r, group,
	    &(struct exported){ .text = text.data, .len = text.len }, &f);
	buf_free(&text);
	if (f.kind != due && f.kind != FOUND_STOP) {
		if (*f.words != '\0')
			say("%s", f.words);
		group_give_up(group,
		    format("%s is not believed: given a %s theorem, it %s",
			f.who, due == FOUND_GOOD ? "true" : "false", f.what));
	}
	return f.kind == due;
}

/* Does it accept a true theorem, and refuse the same proof for a false one? */
bool
checker_is_sound(struct review *r, struct group *group)
{
	return passes(r, group, CANARY_TRUE, FOUND_GOOD) &&
	    passes(r, group, CANARY_FALSE, FOUND_BAD);
}

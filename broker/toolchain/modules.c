/*
 * Choosing which of a project's modules to compile, from the C that Lake left
 * for each: those with tactics or elaborators, and what they import.
 *
 * Lean's interpreter takes any native symbol of the right name in place of a
 * definition, and runs a native module's initializer, which computes all of
 * its constants at once.  So some modules must stay interpreted, and with them
 * all that import them:
 *   - one that shares a symbol with another, whose code it would supply;
 *   - one with a sorry in its code, which would abort the import;
 *   - one that imports what we have no code for.
 */

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/io.h"
#include "toolchain.h"

#define EXPORT "LEAN_EXPORT "
#define OBJECT "lean_object* "
#define INITIALIZER "initialize_"

enum fitness {
	UNKNOWN,
	FIT,
	UNFIT
};

struct module {
	const char *source;
	const char *initializer;
	struct list imports; /* by their initializers */
	enum fitness fitness;
	bool meta;
	bool chosen;
};

struct symbol {
	uint64_t hash;
	size_t module;
};

struct graph {
	struct module *modules;
	size_t count;
};

static const char *const meta_calls[] = { "l_Lean_Elab_", "l_Lean_Meta_",
	"l_Lean_MVarId_" };

/* The libraries that an engine has native code for already. */
static const char *const core[] = { "Init", "Std", "Lean" };

/* The name that a line of C declares: the last word before any "(", "=", ";".
 */
static const char *
declared(char *line)
{
	char *end = line + strcspn(line, "(=;"), *start;

	while (end > line && end[-1] == ' ')
		end--;
	*end = '\0';
	for (start = end; start > line &&
	     (isalnum((unsigned char)start[-1]) || start[-1] == '_');
	     start--)
		continue;
	return start;
}

static void
read_module(struct module *m, size_t index, char *text, struct buf *symbols)
{
	struct symbol symbol = { .module = index };
	const char *name;
	char *line;
	size_t i;

	for (i = 0; i < nitems(meta_calls); i++)
		m->meta |= strstr(text, meta_calls[i]) != NULL;
	if (strstr(text, "lean_sorry(") != NULL)
		m->fitness = UNFIT;
	while ((line = strsep(&text, "\n")) != NULL)
		if (has_prefix(line, OBJECT INITIALIZER))
			list_add(&m->imports, need(strdup(declared(line))));
		else if (has_prefix(line, EXPORT)) {
			name = declared(line);
			symbol.hash = XXH3_64bits(name, strlen(name));
			buf_add(symbols, &symbol, sizeof(symbol));
			if (has_prefix(name, INITIALIZER))
				m->initializer = need(strdup(name));
		}
}

static int
by_hash(const void *a, const void *b)
{
	const struct symbol *x = a, *y = b;

	return (x->hash > y->hash) - (x->hash < y->hash);
}

static void
refuse_shared(struct graph *g, struct buf *symbols)
{
	struct symbol *s = (void *)symbols->data;
	size_t count = symbols->len / sizeof(*s), i;

	if (count == 0)
		return;
	qsort(s, count, sizeof(*s), by_hash);
	for (i = 1; i < count; i++)
		if (s[i].hash == s[i - 1].hash &&
		    s[i].module != s[i - 1].module)
			g->modules[s[i].module].fitness =
			    g->modules[s[i - 1].module].fitness = UNFIT;
}

static int
by_initializer(const void *a, const void *b)
{
	const struct module *x = a, *y = b;

	return strcmp(x->initializer, y->initializer);
}

static void
read_graph(const struct project *project, struct graph *g)
{
	const struct library *l, *end = project->libraries + project->count;
	struct buf symbols = { 0 }, text = { 0 };
	struct module *m;
	size_t i, total = 1;

	for (l = project->libraries; l < end; l++)
		total += l->modules.count;
	g->modules = need(calloc(total, sizeof(*g->modules)));
	for (l = project->libraries; l < end; l++)
		for (i = 0; i < l->modules.count; i++) {
			m = &g->modules[g->count];
			m->source = format("%s/%s.c", l->ir, l->modules.v[i]);
			m->initializer = "";
			buf_reset(&text);
			if (read_file(m->source, 1024 * MIB, &text) == 0)
				read_module(m, g->count++, text.data, &symbols);
		}
	refuse_shared(g, &symbols);
	qsort(g->modules, g->count, sizeof(*g->modules), by_initializer);
	buf_free(&symbols);
	buf_free(&text);
}

static struct module *
find(const struct graph *g, const char *initializer)
{
	struct module key = { .initializer = initializer };

	return bsearch(&key, g->modules, g->count, sizeof(key), by_initializer);
}

static bool
is_core(const char *initializer)
{
	const char *name = initializer + strlen(INITIALIZER);
	size_t i, len = strcspn(name, "_");

	for (i = 0; i < nitems(core); i++)
		if (strlen(core[i]) == len && has_prefix(name, core[i]))
			return true;
	return false;
}

static bool
is_fit(const struct graph *g, struct module *m)
{
	struct module *import;
	size_t i;

	if (m->fitness != UNKNOWN)
		return m->fitness == FIT;
	m->fitness = UNFIT; /* which also ends a cycle among stale files */
	for (i = 0; i < m->imports.count; i++) {
		import = find(g, m->imports.v[i]);
		if (import == m)
			continue;
		if (import ? !is_fit(g, import) : !is_core(m->imports.v[i]))
			return false;
	}
	if (*m->initializer != '\0')
		m->fitness = FIT;
	return m->fitness == FIT;
}

static void
choose(const struct graph *g, struct module *m)
{
	size_t i;

	if (m == NULL || m->chosen)
		return;
	m->chosen = true;
	for (i = 0; i < m->imports.count; i++)
		choose(g, find(g, m->imports.v[i]));
}

/* Add the C file and the initializer of each module worth compiling. */
void
modules_choose(const struct project *project, struct list *sources,
    struct list *initializers)
{
	struct graph g = { 0 };
	struct module *m;

	read_graph(project, &g);
	for (m = g.modules; m < g.modules + g.count; m++)
		if (m->meta && is_fit(&g, m))
			choose(&g, m);
	for (m = g.modules; m < g.modules + g.count; m++)
		if (m->chosen) {
			list_add(sources, m->source);
			list_add(initializers, m->initializer);
		}
	free(g.modules);
}

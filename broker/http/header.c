/*
 * Rewriting the imports that begin a snippet.  No check rests on this reading
 * of Lean: lexgate reads the outcome afresh, and that is what is judged.
 */

#include <string.h>

#include "kimina.h"

#define BLANKS " \t\r\n"
#define BOM "\xef\xbb\xbf"

/* Its "end" keeps the snippet's first words from continuing the proof. */
#define FILLER "section theorem httpgate_filler : True := True.intro end"

/* Past a block comment, which may hold others. */
static const char *
skip_comment(const char *p)
{
	size_t depth = 1;

	for (p += 2; *p != '\0' && depth > 0; p++)
		if (has_prefix(p, "-/") || has_prefix(p, "/-")) {
			depth = *p == '/' ? depth + 1 : depth - 1;
			p++;
		}
	return p;
}

/* Past white space and comments.  A doc comment is part of a command. */
static const char *
skip_space(const char *p)
{
	for (;;) {
		p += strspn(p, BLANKS);
		if (has_prefix(p, "--"))
			p += strcspn(p, "\n");
		else if (has_prefix(p, "/-") && p[2] != '-' && p[2] != '!')
			p = skip_comment(p);
		else
			return p;
	}
}

static size_t
word_len(const char *p)
{
	return strcspn(p, BLANKS "-/");
}

/* Step over the next word, if it is this one. */
static bool
take(const char **p, const char *word)
{
	const char *next = skip_space(*p);

	if (word_len(next) != strlen(word) || !has_prefix(next, word))
		return false;
	*p = next + strlen(word);
	return true;
}

/* Step over the next import, and return its module's name; or NULL. */
static const char *
take_import(const char **p)
{
	const char *name = *p;

	take(&name, "public");
	take(&name, "meta");
	if (!take(&name, "import"))
		return NULL;
	take(&name, "all");
	name = skip_space(name);
	*p = name + word_len(name);
	return name;
}

/* Is it one of these modules, or under one? */
static bool
is_covered(const char *name, const struct list *modules)
{
	size_t i, len;

	for (i = 0; i < modules->count; i++) {
		len = strlen(modules->v[i]);
		if (has_prefix(name, modules->v[i]) &&
		    (word_len(name) == len || name[len] == '.'))
			return true;
	}
	return false;
}

/* Copy the imports, and return where they end.  Every line keeps its number. */
static const char *
put_imports(struct buf *b, const char *p, const struct list *modules)
{
	const char *name, *start = p;
	bool is_module = take(&p, "module");
	size_t i = 0;

	buf_add(b, start, (size_t)(p - start));
	for (start = p; (name = take_import(&p)) != NULL; start = p) {
		if (is_module || !is_covered(name, modules)) {
			buf_add(b, start, (size_t)(p - start));
			continue;
		}
		for (; start < p; start++)
			if (*start == '\n')
				buf_putc(b, '\n');
		for (; i < modules->count; i++)
			buf_printf(b, "%simport %s",
			    b->len == 0 || has_suffix(b->data, "\n") ? "" : " ",
			    modules->v[i]);
	}
	return p;
}

/*
 * Put a snippet's code in an empty buffer, with all of "modules" in place of
 * the imports that they cover.  If asked, add a theorem for the judge to judge,
 * after the imports.  Returns by how many lines that moves the code down.
 */
int
header_rewrite(struct buf *b, const struct buf *code,
    const struct list *modules, bool filler)
{
	const char *end = buf_str(code) + code->len, *p = buf_str(code);
	bool has_imports;

	if (has_prefix(p, BOM))
		p += strlen(BOM);
	p = put_imports(b, p, modules);
	has_imports = b->len > 0;
	if (filler)
		buf_puts(b, has_imports ? " " FILLER " " : FILLER "\n");
	buf_add(b, p, (size_t)(end - p));
	return filler && !has_imports;
}

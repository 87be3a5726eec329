#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/utf8.h"
#include "bounds.h"
#include "filetype.h"
#include "layout.h"
#include "text.h"

#define MAGIC(bytes) bytes, sizeof(bytes) - 1
#define PACKED(name, command)                                 \
	"this is " name " data: pipe it in, as in \"" command \
	" FILE | lexgate\""
#define TABLE(name, reader)                                               \
	"this is " name ": convert it to JSON Lines, as with python3 -c " \
	"'import pandas, sys; pandas." reader                             \
	".to_json(sys.stdout, orient=\"records\", lines=True)' FILE"

static const struct {
	const char *magic;
	size_t len;
	const char *advice;
} foreign[] = {
	{ MAGIC("PAR1"), TABLE("Parquet", "read_parquet(sys.argv[1])") },
	{ MAGIC("ARROW1"), TABLE("Arrow", "read_feather(sys.argv[1])") },
	{ MAGIC("\xff\xff\xff\xff"),
	    "this is an Arrow stream: convert it to JSON Lines, as with "
	    "Dataset.to_json() of Python's datasets" },
	{ MAGIC("\x80\x04\x95"),
	    TABLE("a pickle", "read_pickle(sys.argv[1])") },
	{ MAGIC("\x80\x05\x95"),
	    TABLE("a pickle", "read_pickle(sys.argv[1])") },
	{ MAGIC("\x28\xb5\x2f\xfd"), PACKED("zstd", "zstd -dc") },
	{ MAGIC("\3757zXZ"), PACKED("xz", "xz -dc") },
	{ MAGIC("BZh"), PACKED("bzip2", "bzip2 -dc") },
	{ MAGIC("\x1f\x8b"), PACKED("twice-packed gzip", "gzip -dc") },
	{ MAGIC("PK\3\4"),
	    "this is a zip archive or a spreadsheet: unpack it, as with "
	    "\"unzip -p FILE | lexgate\", or convert it to JSON Lines" },
};

bool
filetype_has_suffix(const char *path, const char *suffix)
{
	size_t len = strlen(path), n = strlen(suffix);

	return len > n && strcasecmp(path + len - n, suffix) == 0;
}

/* Read the first line that is not blank, and return its first character. */
static const char *
first_line(struct source *s)
{
	const char *p;

	do {
		p = buf_str(&s->text);
		p += text_bom_len(p, s->text.len);
		p += strspn(p, " \t\r\n");
	} while (strpbrk(p, "\r\n") == NULL && *p != '{' &&
	    (*p != '[' || p[1] == '\0') && s->text.len < LABEL_MAX &&
	    source_more(s));

	/* Even a read that brought nothing may have moved the text. */
	p = buf_str(&s->text);
	p += text_bom_len(p, s->text.len);
	return p + strspn(p, " \t\r\n");
}

/* Prose may begin with a word in brackets. */
bool
filetype_is_json(struct source *s)
{
	const char *p = first_line(s);

	return *p == '{' || (*p == '[' && !isalpha((unsigned char)p[1]));
}

/* Does it begin as a Lean file does?  Anything else may be a bad first job. */
bool
filetype_is_lean(struct source *s)
{
	static const char *const starts[] = { "import ", "module\n", "module\r",
		"open ", "set_option ", "namespace ", "theorem ", "lemma ",
		"example ", "def ", "abbrev ", "instance ", "section\n",
		"section ", "variable ", "universe ", "noncomputable ",
		"private ", "@[", "/-", "--" };
	const char *p = first_line(s);
	size_t i;

	for (i = 0; i < nitems(starts); i++)
		if (strncmp(p, starts[i], strlen(starts[i])) == 0)
			return true;
	return false;
}

/*
 * Is it a table's heading: two names or more, one of them a field that we know?
 * If the file may be "prose", the names must also fill the line, with no spaces
 * outside quotes.
 */
static bool
is_heading(const char *p, bool prose)
{
	size_t cells = 0, n;
	bool known = false, quoted;

	for (;; p++) {
		p += prose ? 0 : strspn(p, " ");
		p += quoted = *p == '"';
		for (n = 0; isalnum((unsigned char)p[n]) ||
		     (p[n] != '\0' && strchr(quoted ? "_.- " : "_.-", p[n]));
		     n++)
			continue;
		known |= layout_knows(p, n);
		cells++;
		p += n + strspn(p + n, prose ? "\"" : " \"");
		if (*p == '\0' || strchr(",;\t|", *p) == NULL)
			return known && cells > 1 &&
			    (prose ? n > 0 && strchr("\r\n", *p) : *p != ':');
	}
}

/* Is the first line UTF-8, and free of the bytes below a tab? */
static bool
is_text(const struct source *s)
{
	const char *p = buf_str(&s->text);
	size_t i, len = strcspn(p, "\n");

	for (i = 0; i < len; i++)
		if ((unsigned char)p[i] < '\t')
			return false;
	return (len == s->text.len || p[len] == '\n') &&
	    utf8_span(p, len) == len;
}

/*
 * If the file is of a kind that we know but do not read, say how to convert it;
 * else NULL.  "prose" means that it may be a model's text, which can begin with
 * anything.
 */
const char *
filetype_advice(const char *path, struct source *s, bool prose)
{
	const char *line = first_line(s);
	size_t i;

	for (i = 0; i < nitems(foreign); i++)
		if (s->text.len >= foreign[i].len &&
		    memcmp(s->text.data, foreign[i].magic, foreign[i].len) ==
			0 &&
		    !(prose && is_text(s)))
			return foreign[i].advice;
	if (s->text.len > 262 && memcmp(s->text.data + 257, "ustar", 5) == 0 &&
	    s->text.data[99] == '\0')
		return PACKED("tar", "tar -xOf");
	if (is_heading(line, prose) ||
	    (*line != '{' && *line != '[' &&
		(filetype_has_suffix(path, ".csv") ||
		    filetype_has_suffix(path, ".tsv"))))
		return TABLE("CSV",
		    "read_csv(sys.argv[1], sep=None, engine=\"python\")");
	return NULL;
}

#include <err.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "base/list.h"
#include "cli/conf.h"

#define BLANKS " \t\r"

/*
 * The path of "folder/name" in the installation that this program is part of,
 * two levels above it.  Exits on failure.
 */
const char *
own_file(const char *folder, const char *name)
{
	static char root[PATH_MAX];
	char *slash;
	int i;

	if (*root == '\0') {
		if (readlink("/proc/self/exe", root, sizeof(root) - 1) == -1)
			err(EXIT_MACHINE, "/proc/self/exe");
		for (i = 0; i < 2; i++)
			if ((slash = strrchr(root, '/')) != NULL)
				*slash = '\0';
	}
	return format(
	    "%s/%s%s%s", root, folder, *name != '\0' ? "/" : "", name);
}

/* Cut a line, in place, into a key and the rest.  NULL if it says nothing. */
static char *
split(char *line, char **value)
{
	char *end = line + strlen(line), *key;

	while (end > line && strchr(BLANKS, end[-1]) != NULL)
		*--end = '\0';
	key = line + strspn(line, BLANKS);
	if (*key == '\0' || *key == '#')
		return NULL;
	*value = key + strcspn(key, BLANKS);
	if (**value != '\0')
		*(*value)++ = '\0';
	*value += strspn(*value, BLANKS);
	return key;
}

/*
 * Pass each "key value" line to "take".  Only whole lines are comments, since
 * a value may be a Lean #command.  Warns on failure, naming the line.
 */
int
conf_read(const char *path, conf_fn *take, void *arg)
{
	struct buf text = { 0 };
	const char *error = NULL;
	char *key, *rest, *value;
	size_t number;

	if (read_file(path, MIB, &text) == -1) {
		warn("%s", path);
		buf_free(&text);
		return -1;
	}
	if (strlen(text.data) != text.len)
		warnx("%s: %s", path, error = "not UTF-8 text");
	rest = text.data + (strncmp(text.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
	for (number = 1; error == NULL && rest != NULL; number++)
		if ((key = split(strsep(&rest, "\n"), &value)) != NULL &&
		    (error = take(arg, key, value)) != NULL)
			warnx("%s:%zu: %s: %s", path, number, key, error);
	buf_free(&text);
	return error == NULL ? 0 : -1;
}

/* The command's environment and working folder. */

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "confine/confine.h"
#include "jail.h"

static const char *const inherited[] = { "LANG", "LC_ALL", "LC_CTYPE", "TERM",
	"TZ" };

/* Those folders of the caller's PATH that the jail shows. */
static const char *
prune_path(const struct jail *j)
{
	char *rest = getenv("PATH"), *folder;
	struct list shown = { 0 };

	while ((folder = strsep(&rest, ":")) != NULL)
		if (*folder == '/' && view_shows(j, folder))
			list_add(&shown, folder);
	return shown.count > 0 ? list_join(&shown, ":") : "/usr/bin:/bin";
}

static void
set(const char *name, const char *value)
{
	if (value != NULL && setenv(name, value, 1) == -1)
		fail("set %s", name);
}

void
environment_enter(const struct jail *j)
{
	const char *values[nitems(inherited)], *path, *start = "/";
	size_t i;

	path = prune_path(j);
	for (i = 0; i < nitems(inherited); i++)
		values[i] = getenv(inherited[i]);
	clearenv();
	for (i = 0; i < nitems(inherited); i++)
		set(inherited[i], values[i]);
	set("PATH", path);
	set("HOME", j->tier == TIER_NAMESPACES ? "/tmp" : "/");
	set("HOME", j->scratch);
	if (j->tier == TIER_LANDLOCK)
		set("TMPDIR", j->scratch);
	confine_excuse(j->tier == TIER_NONE);
	for (i = 0; i < j->environment.count; i++)
		if (putenv(format("%s", j->environment.v[i])) != 0)
			fail("set %s", j->environment.v[i]);

	if (j->scratch != NULL)
		start = j->scratch;
	else if (j->cwd != NULL && view_shows(j, j->cwd))
		start = j->cwd;
	if (chdir(start) == -1 && (start == j->scratch || chdir("/") == -1))
		fail("enter %s", start);
}

/* Saying which of the fixes in conf/advisories a toolchain lacks. */

#include <err.h>
#include <string.h>

#include "conf.h"
#include "proofgate.h"
#include "toolchain.h"

struct lacking {
	const char *version;
	struct buf fixes;
};

/* "4.33.0-rc1" and "4.33.0-nightly-..." come before "4.33.0". */
static bool
predates(const char *version, const char *release)
{
	int len = (int)strcspn(version, "-");
	int order = strverscmp(format("%.*s", len, version), release);

	return order < 0 || (order == 0 && version[len] != '\0');
}

static const char *
take(void *arg, const char *release, const char *what)
{
	struct lacking *l = arg;

	if (release[strspn(release, "0123456789.")] != '\0' || *what == '\0')
		return "expected a release, such as 4.33.1, and what it fixed";
	if (predates(l->version, release))
		buf_printf(&l->fixes, "%s%s (%s)",
		    l->fixes.len > 0 ? " and " : "", release, what);
	return NULL;
}

int
advise(const struct release *release)
{
	struct lacking l = { .version = release->version };
	char path[PATH_MAX];

	if (own_path(path, "conf", "advisories") == -1 ||
	    conf_read(path, take, &l) == -1)
		return EXIT_USAGE;
	if (l.fixes.len > 0)
		warnx("warning: Lean %s predates soundness fixes in %s; "
		      "upgrade when you can",
		    l.version, buf_str(&l.fixes));
	buf_free(&l.fixes);
	return 0;
}

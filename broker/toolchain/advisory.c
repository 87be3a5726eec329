/* Which of the fixes in conf/advisories a toolchain lacks. */

#include <err.h>
#include <string.h>

#include "toolchain.h"

#define DIGITS "0123456789"

/* "4.33.0-rc1" and "4.33.0-nightly-..." come before "4.33.0". */
static bool
predates(const char *version, const char *release)
{
	int len = (int)strcspn(version, "-");
	int order = strverscmp(format("%.*s", len, version), release);

	return order < 0 || (order == 0 && version[len] != '\0');
}

/* The pull requests are the numbers after a line's last colon. */
static void
add_fixes(struct list *fixes, const char *what)
{
	const char *colon = strrchr(what, ':'), *p = colon ? colon : what;
	size_t len;

	for (p += strcspn(p, DIGITS); *p != '\0'; p += strcspn(p, DIGITS)) {
		len = strspn(p, DIGITS);
		list_add_once(fixes, format("%.*s", (int)len, p));
		p += len;
	}
}

static const char *
take(void *arg, const char *release, const char *what)
{
	struct lean *lean = arg;

	if (release[strspn(release, DIGITS ".")] != '\0' || *what == '\0')
		return "expected a release, such as 4.33.1, and what it fixed";
	if (predates(lean->release.version, release)) {
		list_add_once(&lean->safer_releases, format("%s", release));
		add_fixes(&lean->lacks, what);
	}
	return NULL;
}

int
advisories_read(struct lean *lean)
{
	if (conf_read(own_file("conf", "advisories"), take, lean) == -1)
		return EXIT_USAGE;
	return 0;
}

/* Name the release that has them all.  The exam's report lists the rest. */
void
advisories_warn(const struct lean *lean)
{
	const char *newest = "";
	size_t i;

	for (i = 0; i < lean->safer_releases.count; i++)
		if (strverscmp(lean->safer_releases.v[i], newest) > 0)
			newest = lean->safer_releases.v[i];
	if (*newest != '\0')
		warnx("Lean %s predates soundness fixes; %s has them",
		    lean->release.version, newest);
}

/* What tells an engine which of its judge's guards to apply. */
const char *
advisories_option(const struct lean *lean)
{
	return format("--lacks=%s", list_join(&lean->lacks, ","));
}

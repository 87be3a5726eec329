/*
 * probe ACTION [ARGUMENT]...
 *
 * Tries one thing for the tests of the jail, on what the test itself has set
 * up.  Exits 0 if it worked and 1 if it was refused.
 */

#include <bsd/stdlib.h>
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "probe.h"
#include "proofgate.h"

int
number(const char *text)
{
	const char *why;
	int n = (int)strtonum(text, 0, INT_MAX, &why);

	if (why != NULL)
		errx(EXIT_BROKEN, "%s: %s", text, why);
	return n;
}

/* Wait to be killed, but do not outlast a test that fails to. */
void
linger(void)
{
	fflush(stdout);
	sleep(300);
	_exit(EXIT_BROKEN);
}

int
perform(char *words[])
{
	const struct action *a, *tables[] = { attempts, loads, stages };
	size_t i;
	int count = 0;

	while (words[count] != NULL)
		count++;
	for (i = 0; count > 0 && i < nitems(tables); i++)
		for (a = tables[i]; a->name != NULL; a++)
			if (count > a->arguments &&
			    strcmp(a->name, words[0]) == 0)
				return a->run(words + 1);
	errx(EXIT_BROKEN, "no such action, or too few arguments");
}

int
main(int argc, char *argv[])
{
	(void)argc;
	if (perform(argv + 1) == -1)
		err(EXIT_REFUSED, "%s", argv[1]);
	return 0;
}

/* The command line. */

#include <bsd/stdlib.h>
#include <err.h>
#include <limits.h>
#include <string.h>

#include "jail.h"

#define MIB_MAX (1LL << 32)

static const char *
check_setting(void *unused, const char *value)
{
	(void)unused;
	return *value == '=' || strchr(value, '=') == NULL ? "give NAME=VALUE" :
							     NULL;
}

/* "next" is where the next descriptor goes. */
static const char *
keep_descriptor(void *next, const char *value)
{
	const char *error;

	*(*(int **)next)++ = (int)strtonum(value, 0, INT_MAX - 1, &error);
	return error != NULL ? "must be the number of a descriptor" : NULL;
}

void
options_read(struct jail *j, int argc, char *argv[])
{
	static struct cli cli = { .program = "supervisor (proofgate)",
		.usage =
		    "usage: supervisor [option ...] [--] command [argument ...]\n"
		    "       supervisor [option ...] --check\n"
		    "Run a command in a jail, and end all that it started when it ends.\n",
		.version_letter = 'V',
		.options_first = true };
	const char *tier = jail_tiers[TIER_NAMESPACES];
	int *keep = need(calloc((size_t)argc + 1, sizeof(*keep)));
	long long watch_fd = -1;
	const struct cli_option table[] = {
		{ "read", 'r', "PATH", "show PATH, read-only",
		    .list = &j->read },
		{ "scratch", 'w', "FOLDER",
		    "show FOLDER, writable; it must exist", .text = &j->scratch,
		    .once = true },
		{ "pidfile", 'p', "FILE", "publish the command's pid",
		    .text = &j->pidfile, .once = true },
		{ "memory", 'm', "MIB", "cap the jail's private memory",
		    .number = &j->memory_mib, .min = 1, .max = MIB_MAX },
		{ "env", 'e', "NAME=VALUE", "add to the environment",
		    .list = &j->environment, .check = check_setting },
		{ "jail", 0, "TIER",
		    "namespaces (the default), landlock or none", .text = &tier,
		    .choices = jail_tiers },
		{ "keep-fd", 0, "N", "let the command inherit descriptor N",
		    .check = keep_descriptor, .arg = &keep },
		{ "watch-fd", 0, "N",
		    "take budgets for single processes on socket N",
		    .number = &watch_fd, .min = 3, .max = INT_MAX - 1 },
		{ "file-size", 0, "MIB", "cap the size of a file",
		    .number = &j->file_mib, .max = MIB_MAX },
		{ "processes", 0, "N", "cap processes and threads together",
		    .number = &j->processes, .min = 1, .max = 1 << 22 },
		{ "nice", 0, "N", "lower the command's priority",
		    .number = &j->nice, .max = 39 },
		{ "check", 0, NULL,
		    "build a jail, and say whether this host can",
		    .flag = &j->check },
	};

	*j = (struct jail){ .keep = keep,
		.memory_mib = 4096,
		.file_mib = 256,
		.processes = 1024,
		.nice = 5 };
	cli_add(&cli, table, nitems(table), NULL);
	j->command = cli_parse(&cli, argc, argv);
	*keep = -1;
	j->watch_fd = (int)watch_fd;
	while (jail_tiers[j->tier] != tier)
		j->tier++;
	if (j->check && *j->command != NULL)
		errx(EXIT_USAGE, "--check takes no command");
	if (!j->check && *j->command == NULL)
		errx(EXIT_USAGE, "no command given; see supervisor --help");
}

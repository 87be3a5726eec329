#include <sys/signalfd.h>

#include <bsd/stdlib.h>
#include <ctype.h>
#include <err.h>
#include <getopt.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "hash.h"
#include "relay.h"

#define HEX "0123456789abcdef"
#define NAME HEX "ghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_"

static const char usage[] =
    "usage: relay serve [OPTION]... [BROKER-OPTION]...\n"
    "       relay submit [OPTION]... [-k] [--code] [--pin HASH]\n"
    "Judge the plans of lexgate on many machines, through NATS JetStream.\n"
    "\n"
    "  -s, --server URL[,URL]  the NATS server (nats://127.0.0.1:4222)\n"
    "      --queue NAME        which of its queues (default)\n"
    "      --credentials FILE  user, password, TLS ($PROOFGATE_CREDENTIALS)\n"
    "      --wait SECONDS      patience with a missing server or machine (30)\n"
    "      --help, --version\n"
    "submit:\n"
    "  -k, --keep-order        write verdicts in the order of the input\n"
    "      --code              put the extracted code in each verdict\n"
    "      --pin HASH          use only machines that have this pin\n";

/* The first SHARED_OPTIONS belong to both modes. */
#define SHARED_OPTIONS 6
static const struct option long_options[] = {
	{ "server", required_argument, NULL, 's' },
	{ "queue", required_argument, NULL, 'Q' },
	{ "credentials", required_argument, NULL, 'A' },
	{ "wait", required_argument, NULL, 'W' },
	{ "help", no_argument, NULL, 'H' },
	{ "version", no_argument, NULL, 'V' },
	{ "keep-order", no_argument, NULL, 'k' },
	{ "code", no_argument, NULL, 'C' },
	{ "pin", required_argument, NULL, 'P' },
	{ NULL, 0, NULL, 0 },
};

int halted;

/* Say what is wrong, and have the event loop wind up.  The first one counts. */
void
halt(int status, const char *format, ...)
{
	va_list ap;

	if (halted)
		return;
	halted = status;
	va_start(ap, format);
	vwarnx(format, ap);
	va_end(ap);
}

/* A descriptor that is readable when we are asked to stop. */
int
catch_signals(void)
{
	static const int stops[] = { SIGHUP, SIGINT, SIGTERM };
	struct sigaction old;
	sigset_t set;
	size_t i;
	int fd;

	sigemptyset(&set);
	for (i = 0; i < nitems(stops); i++)
		if (stops[i] != SIGHUP ||
		    (sigaction(SIGHUP, NULL, &old) == 0 &&
			old.sa_handler != SIG_IGN))
			sigaddset(&set, stops[i]);
	signal(SIGPIPE, SIG_IGN);
	sigprocmask(SIG_BLOCK, &set, NULL);
	if ((fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK)) == -1)
		warn("signalfd");
	return fd;
}

/* The signal that has come, or 0. */
int
caught_signal(int fd)
{
	struct signalfd_siginfo info;

	if (read(fd, &info, sizeof(info)) != sizeof(info))
		return 0;
	return (int)info.ssi_signo;
}

static bool
spelt_with(const char *s, const char *alphabet, size_t min, size_t max)
{
	size_t n = strspn(s, alphabet);

	return s[n] == '\0' && n >= min && n <= max;
}

/* As for broker, a pin that is not to be had is the machine's fault. */
static void
take_pin(struct options *o, const char *value)
{
	static char hash[HASH_SIZE];
	size_t i;

	if (!spelt_with(value, HEX "ABCDEF", HASH_SIZE - 1, HASH_SIZE - 1))
		errx(EXIT_MACHINE,
		    "--pin %s: no machine has such a pin; see broker --print-pin",
		    value);
	for (i = 0; i < HASH_SIZE; i++)
		hash[i] = (char)tolower((unsigned char)value[i]);
	o->pin = hash;
}

static void
take_option(struct options *o, int letter, const char *value)
{
	const char *error;

	switch (letter) {
	case 's':
		if (strchr(value, '@') != NULL)
			errx(EXIT_USAGE,
			    "--server: anyone can read a command line; put the "
			    "user and password in a --credentials file");
		o->server = value;
		break;
	case 'Q':
		if (!spelt_with(o->queue = value, NAME, 1, QUEUE_MAX))
			errx(EXIT_USAGE,
			    "--queue %s: use up to %d letters, digits, - and _",
			    value, QUEUE_MAX);
		break;
	case 'A':
		o->credentials = value;
		break;
	case 'W':
		o->wait = 1000 * strtonum(value, 1, INT32_MAX, &error);
		if (error != NULL)
			errx(EXIT_USAGE, "--wait %s: %s", value, error);
		break;
	case 'k':
		o->keep_order = true;
		break;
	case 'C':
		o->code = true;
		break;
	case 'P':
		take_pin(o, value);
		break;
	case 'H':
	case 'V':
		fputs(letter == 'H' ? usage : "relay " VERSION "\n", stdout);
		exit(fflush(stdout) == 0 ? 0 : EXIT_MACHINE);
	default:
		errx(EXIT_USAGE, "see relay --help");
	}
}

/* Is this word an option of both modes?  If so, find any value within it. */
static const struct option *
shared_option(const char *word, const char **value)
{
	const struct option *option;
	size_t n = strcspn(word, "=");

	if (strncmp(word, "-s", 2) == 0) {
		*value = word[2] != '\0' ? word + 2 : NULL;
		return long_options;
	}
	*value = word[n] == '=' ? word + n + 1 : NULL;
	for (option = long_options; option < long_options + SHARED_OPTIONS;
	     option++)
		if (strncmp(word, "--", 2) == 0 &&
		    n == 2 + strlen(option->name) &&
		    strncmp(word + 2, option->name, n - 2) == 0)
			return option;
	return NULL;
}

/* Broker knows its own options, so what is not ours stays in "argv" for it. */
static void
read_serve_options(struct options *o, char **argv)
{
	const struct option *option;
	const char *value;
	char **kept = o->broker = argv;

	for (; *argv != NULL; argv++) {
		if ((option = shared_option(*argv, &value)) == NULL) {
			*kept++ = *argv;
			continue;
		}
		if (value == NULL && option->has_arg == no_argument)
			value = "";
		if (value == NULL && (value = *++argv) == NULL)
			errx(EXIT_USAGE, "--%s needs a value", option->name);
		take_option(o, option->val, value);
	}
	*kept = NULL;
}

static void
read_submit_options(struct options *o, int argc, char **argv)
{
	int letter;

	optind = 2;
	while ((letter = getopt_long(argc, argv, "+ks:", long_options, NULL)) !=
	    -1)
		take_option(o, letter, optarg);
	if (optind < argc)
		errx(EXIT_USAGE, "%s: submit reads plans from standard input",
		    argv[optind]);
}

int
main(int argc, char **argv)
{
	struct options o = { .server = "nats://127.0.0.1:4222",
		.queue = "default",
		.credentials = getenv("PROOFGATE_CREDENTIALS"),
		.wait = 30000 };
	const char *mode = argc > 1 ? argv[1] : "";

	if (strcmp(mode, "serve") == 0) {
		read_serve_options(&o, argv + 2);
		return serve(&o);
	}
	if (strcmp(mode, "submit") == 0) {
		read_submit_options(&o, argc, argv);
		return submit(&o);
	}
	if (strcmp(mode, "--help") == 0 || strcmp(mode, "--version") == 0)
		take_option(&o, mode[2] == 'h' ? 'H' : 'V', "");
	errx(EXIT_USAGE, "say serve or submit first; see relay --help");
}

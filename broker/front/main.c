/* proofgate: check proofs of one problem, and tell a person how they fared. */

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/io.h"
#include "confine/confine.h"
#include "front.h"

static void
clean_slate(void)
{
	if (fcntl(STDOUT_FILENO, F_GETFD) == -1)
		err(EXIT_MACHINE, "standard output");
	if (fill_standard_fds(O_RDWR) == -1)
		err(EXIT_MACHINE, "/dev/null");
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
}

int
main(int argc, char *argv[])
{
	static struct options options;
	static struct pipeline pipeline;
	struct verdict verdict;
	struct plan plan;

	clean_slate();
	options_parse(&options, argc, argv);
	show_init();
	if (options.unjailed)
		confine_excuse(true);
	pipeline_start(&pipeline, &options);
	if (confine(ROLE_FRONT, NULL) == -1)
		return EXIT_MACHINE;
	while (pipeline_next(&pipeline, &plan, &verdict))
		report_job(&options, &plan, &verdict);
	return report_end(&options, pipeline_end(&pipeline));
}

/* supervisor: run a command in a jail, and leave nothing of it behind. */

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "jail.h"
#include "watchdog.h"

int
main(int argc, char *argv[])
{
	static struct jail jail;
	int status;

	options_read(&jail, argc, argv);
	descriptors_check(&jail);
	if (jail.tier == TIER_NONE) /* confine() may do without */
		setenv("PROOFGATE_JAIL", "none", 1);
	else
		unsetenv("PROOFGATE_JAIL");
	watchdog_init();
	jail.cwd = getcwd(NULL, 0);
	view_plan(&jail);
	pidfile_claim(&jail);

	keeper_start(&jail);
	descriptors_release(&jail);
	status = watchdog_run(&jail);

	keeper_stop(&jail);
	pidfile_withdraw();
	if (jail.check && status == 0)
		printf("the jail works: --jail=%s\n", tier_names[jail.tier]);
	return status;
}

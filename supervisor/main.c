/* supervisor: run a command in a jail, and leave nothing of it behind. */

#include <stdio.h>
#include <unistd.h>

#include "confine/confine.h"
#include "jail.h"
#include "watchdog.h"

int
main(int argc, char *argv[])
{
	static struct jail jail;
	int status;

	options_read(&jail, argc, argv);
	descriptors_check(&jail);
	confine_excuse(jail.tier == TIER_NONE);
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
		printf("the jail works: --jail=%s\n", jail_tiers[jail.tier]);
	return status;
}

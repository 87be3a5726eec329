/* A step of the set-up has failed: say which, and what may be done. */

#include <sys/prctl.h>

#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "jail.h"
#include "proc.h"

void (*fail_cleanup)(void);

static bool
sysctl_is(const char *path, const char *value)
{
	struct buf b = { 0 };
	bool is;

	is = read_file(path, 64, &b) == 0 && strcmp(buf_str(&b), value) == 0;
	buf_free(&b);
	return is;
}

static const char *
remedy(const char *step, int error)
{
	if (error == ENOSPC || error == EUSERS)
		return "this host allows no more namespaces: raise the "
		       "user.max_*_namespaces sysctls";
	if (strcmp(step, "mount /proc") == 0)
		return "parts of /proc are masked: give Docker --security-opt "
		       "systempaths=unconfined, or Kubernetes procMount: "
		       "Unmasked with hostUsers: false";
	if (prctl(PR_GET_SECCOMP) > 0)
		return "a seccomp filter is in force, as in a container: give "
		       "Docker seccomp and AppArmor profiles that allow "
		       "namespaces and mounts, and --security-opt "
		       "systempaths=unconfined";
	if (sysctl_is("/proc/sys/kernel/apparmor_restrict_unprivileged_userns",
		"1\n"))
		return "AppArmor restricts user namespaces: load "
		       "conf/supervisor.apparmor, as supervisor(1) shows";
	if (sysctl_is("/proc/sys/kernel/unprivileged_userns_clone", "0\n"))
		return "user namespaces are turned off: set the sysctl "
		       "kernel.unprivileged_userns_clone to 1";
	if (error == ENOSYS || error == EINVAL)
		return "the jail needs Linux 5.13 or later, with namespaces";
	if (proc_is_real_root())
		return "root needs CAP_SETUID, CAP_SETGID and an id 65534 to "
		       "turn into: run as an ordinary user";
	return "let this user make user namespaces, and mount in them";
}

static void __attribute__((format(printf, 2, 0)))
report(char step[PATH_MAX], const char *format, va_list ap)
{
	int error = errno;

	vsnprintf(step, PATH_MAX, format, ap);
	warnx("cannot build the jail: %s%s%s", step, error != 0 ? ": " : "",
	    error != 0 ? strerror(error) : "");
	if (fail_cleanup != NULL)
		fail_cleanup();
}

/* As err(3); an errno of 0 is left unsaid. */
void
fail(const char *format, ...)
{
	char step[PATH_MAX];
	va_list ap;

	va_start(ap, format);
	report(step, format, ap);
	va_end(ap);
	_exit(EXIT_SETUP);
}

/* For the steps at which hosts that withhold namespaces refuse. */
void
fail_host(const char *format, ...)
{
	char step[PATH_MAX];
	va_list ap;
	int error = errno;

	va_start(ap, format);
	report(step, format, ap);
	va_end(ap);
	warnx("remedy: %s", remedy(step, error));
	warnx("or choose --jail=landlock, which needs no namespaces; "
	      "proofgate-trust(7) says what it lacks");
	_exit(EXIT_SETUP);
}

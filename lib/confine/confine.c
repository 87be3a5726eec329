#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <linux/capability.h>
#include <linux/seccomp.h>

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "confine/confine.h"
#include "confine/landlock.h"
#include "confine/rights.h"

/* Elsewhere system calls differ, down to the order of their arguments. */
#if defined(__LP64__) && (defined(__x86_64__) || defined(__AARCH64EL__))
#define SUPPORTED true
#else
#define SUPPORTED false
#endif

/* The user has opted out, so what the kernel lacks may be done without. */
static bool
excused(void)
{
	const char *tier = getenv("PROOFGATE_JAIL");

	return tier != NULL && strcmp(tier, "none") == 0;
}

/*
 * Record whether the user chose --jail=none, for this process and its children.
 */
void
confine_excuse(bool opted_out)
{
	if (opted_out)
		setenv("PROOFGATE_JAIL", "none", 1);
	else
		unsetenv("PROOFGATE_JAIL");
}

static int
lacking(const struct rights *r, const char *feature)
{
	if (excused())
		return 0;
	warn("cannot confine the %s: this kernel offers no %s (enable it, or "
	     "set PROOFGATE_JAIL=none to do without)",
	    r->name, feature);
	return -1;
}

static int
failed(const struct rights *r, const char *step)
{
	warn("cannot confine the %s: %s", r->name, step);
	return -1;
}

/* Landlock and capabilities bind the thread that sets them, and no other. */
static bool
has_threads(void)
{
	struct stat st;

	return stat("/proc/self/task", &st) == 0 && st.st_nlink > 3;
}

static int
drop_capabilities(const struct rights *r)
{
	struct __user_cap_header_struct header = {
		.version = _LINUX_CAPABILITY_VERSION_3
	};
	struct __user_cap_data_struct old[2] = { 0 }, new[2] = { 0 };

	if (syscall(SYS_capget, &header, old) == -1)
		return failed(r, "read capabilities");
	new[0].effective = old[0].effective & r->capabilities;
	new[0].permitted = new[0].effective;
	if (syscall(SYS_capset, &header, new) == -1)
		return failed(r, "drop capabilities");
	return 0;
}

static int
grant(const struct landlock *l, const char *const *paths, uint64_t uses)
{
	for (; paths != NULL && *paths != NULL; paths++)
		if (landlock_grant(l, *paths, uses) == -1)
			return -1;
	return 0;
}

static int
restrict_files(const struct rights *r, const char *const *paths)
{
	struct landlock l;

	if (r->withheld == 0)
		return 0;
	if (landlock_version() == -1)
		return lacking(r, "Landlock");
	if (landlock_begin(&l, r->withheld) == -1 ||
	    grant(&l, paths, r->granted) == -1 ||
	    grant(&l, r->readable, FS_READ) == -1 || landlock_enforce(&l) == -1)
		return failed(r, "Landlock");
	return 0;
}

int
confine_calls(enum role role)
{
	struct sock_filter code[BPF_MAXINSNS];
	struct sock_fprog program = { filters[role].len, code };
	size_t i;

	for (i = 0; i < program.len; i++) {
		code[i] = filters[role].filter[i];
		if (code[i].k == SELF)
			code[i].k = (uint32_t)getpid();
	}
	errno = EBUSY; /* stays so if the call names a thread that it missed */
	if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
		SECCOMP_FILTER_FLAG_TSYNC, &program) == 0)
		return 0;
	return (errno == EINVAL || errno == ENOSYS ? lacking : failed)(
	    &rights[role], "seccomp");
}

int
confine_files(enum role role, const char *const *paths)
{
	const struct rights *r = &rights[role];

	if (!SUPPORTED) {
		warnx("cannot confine the %s: only x86_64 and aarch64 are "
		      "supported",
		    r->name);
		return -1;
	}
	if (has_threads()) {
		warnx("cannot confine the %s: it has started threads", r->name);
		return -1;
	}
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == -1)
		return failed(r, "no_new_privs");
	return restrict_files(r, paths) == -1 ? -1 : drop_capabilities(r);
}

int
confine(enum role role, const char *const *paths)
{
	return confine_files(role, paths) == -1 ? -1 : confine_calls(role);
}

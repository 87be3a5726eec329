#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <linux/capability.h>

#include <err.h>
#include <errno.h>
#include <seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "confine.h"
#include "landlock.h"
#include "proofgate.h"
#include "rights.h"

/* The user has opted out, so what the kernel lacks may be done without. */
static bool
excused(void)
{
	const char *tier = getenv("PROOFGATE_JAIL");

	return tier != NULL && strcmp(tier, "none") == 0;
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

/* Each lock binds the thread that sets it, and no other. */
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

/* This and the next return a negated errno, as libseccomp does. */
static int
allow(scmp_filter_ctx filter, const struct call *c)
{
	struct scmp_arg_cmp tests[nitems(c->tests)];
	const struct test *t;
	unsigned n;

	if (c->number < 0) /* not on this architecture */
		return 0;
	for (n = 0; n < nitems(tests) && (t = &c->tests[n])->mask != 0; n++)
		tests[n] = SCMP_CMP(t->arg, SCMP_CMP_MASKED_EQ, t->mask,
		    t->value == SELF ? (uint64_t)getpid() : t->value);
	return seccomp_rule_add_array(
	    filter, SCMP_ACT_ALLOW, c->number, n, tests);
}

static int
load_filter(scmp_filter_ctx filter, const struct rights *r)
{
	const struct call *c;
	size_t i;
	int error;

	for (i = 0; i < nitems(r->calls) && r->calls[i] != NULL; i++)
		for (c = r->calls[i]; c->number != CALLS_END; c++)
			if ((error = allow(filter, c)) != 0)
				return error;
	/* No filter can read its flags.  On ENOSYS, libc uses clone(2). */
	if (!r->enosys &&
	    (error = seccomp_rule_add(
		 filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0)) != 0)
		return error;
	if ((error = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH,
		 SCMP_ACT_KILL_PROCESS)) != 0 ||
	    (error = seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1)) !=
		0)
		return error;
	return seccomp_load(filter);
}

static int
restrict_calls(const struct rights *r)
{
	scmp_filter_ctx filter;
	int error;

	/* A kernel with filters gets as far as the missing program. */
	if (prctl(PR_SET_SECCOMP, 2, NULL) == -1 && errno != EFAULT)
		return lacking(r, "seccomp");
	filter = seccomp_init(SCMP_ACT_ERRNO(r->enosys ? ENOSYS : EPERM));
	if (filter == NULL)
		return failed(r, "seccomp");
	error = load_filter(filter, r);
	seccomp_release(filter);
	errno = -error;
	return error == 0 ? 0 : failed(r, "seccomp");
}

int
confine(enum role role, const char *const *paths)
{
	const struct rights *r = &rights[role];
	uint32_t arch = seccomp_arch_native();

	if (arch != SCMP_ARCH_X86_64 && arch != SCMP_ARCH_AARCH64) {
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
	if (restrict_files(r, paths) == -1 || drop_capabilities(r) == -1)
		return -1;
	return restrict_calls(r);
}

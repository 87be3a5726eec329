/*
 * Run by make: turn the table of rights into seccomp programs, as C.  This
 * takes milliseconds, which every jail and every fork would otherwise pay.
 */

#include <linux/filter.h>

#include <err.h>
#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>

#include "confine/rights.h"
#include "proofgate.h"

#define API_LEVEL 5 /* the host that builds need not be one that can run */
#define BINARY_TREE 2

static void
must(int result)
{
	if ((errno = -result) != 0)
		err(1, "libseccomp");
}

/* Another architecture's calls, as by int 0x80, have other numbers. */
static scmp_filter_ctx
begin(uint32_t otherwise, uint32_t foreign)
{
	scmp_filter_ctx filter;

	if ((filter = seccomp_init(otherwise)) == NULL)
		errx(1, "libseccomp cannot start a filter");
	must(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, foreign));
	must(seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, BINARY_TREE));
	return filter;
}

static void
allow(scmp_filter_ctx filter, const struct call *c)
{
	struct scmp_arg_cmp tests[nitems(c->tests)];
	const struct test *t;
	unsigned n;

	if (c->number < 0) /* not on this architecture */
		return;
	for (n = 0; n < nitems(tests) && (t = &c->tests[n])->mask != 0; n++)
		tests[n] =
		    SCMP_CMP(t->arg, SCMP_CMP_MASKED_EQ, t->mask, t->value);
	must(seccomp_rule_add_array(
	    filter, SCMP_ACT_ALLOW, c->number, n, tests));
}

static scmp_filter_ctx
role_filter(const struct rights *r)
{
	scmp_filter_ctx filter;
	const struct call *c;
	size_t i;

	filter = begin(
	    SCMP_ACT_ERRNO(r->enosys ? ENOSYS : EPERM), SCMP_ACT_KILL_PROCESS);
	for (i = 0; i < nitems(r->calls) && r->calls[i] != NULL; i++)
		for (c = r->calls[i]; c->number != CALLS_END; c++)
			allow(filter, c);
	/* No filter can read its flags.  On ENOSYS, libc uses clone(2). */
	if (!r->enosys)
		must(seccomp_rule_add(
		    filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0));
	return filter;
}

static scmp_filter_ctx
thread_filter(void)
{
	scmp_filter_ctx filter = begin(SCMP_ACT_ALLOW, SCMP_ACT_ALLOW);

	must(seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(clone), 1,
	    SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD)));
	return filter;
}

/* As the initializer of a struct sock_fprog. */
static void
print(scmp_filter_ctx filter)
{
	struct sock_filter i;
	FILE *code;
	int count;

	if ((code = tmpfile()) == NULL)
		err(1, "temporary file");
	must(seccomp_export_bpf(filter, fileno(code)));
	if (fseek(code, 0, SEEK_SET) == -1)
		err(1, "temporary file");
	puts("{ .filter = (struct sock_filter[]){");
	for (count = 0; fread(&i, sizeof(i), 1, code) == 1; count++)
		printf("\t{ %#x, %u, %u, %#x },\n", i.code, i.jt, i.jf, i.k);
	if (ferror(code) || count == 0)
		errx(1, "cannot read a filter back");
	printf("}, .len = %d }", count);
	fclose(code);
	seccomp_release(filter);
}

int
main(void)
{
	const struct rights *r;

	must(seccomp_api_set(API_LEVEL));
	puts(
	    "#include \"confine/rights.h\"\nconst struct sock_fprog filters[] = {");
	for (r = rights; r < rights + ROLE_COUNT; r++) {
		print(role_filter(r));
		puts(",");
	}
	puts("};\nconst struct sock_fprog filter_of_threads =");
	print(thread_filter());
	puts(";");
	return fflush(stdout) == EOF || ferror(stdout);
}

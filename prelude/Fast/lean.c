/* Every call between C and Lean's runtime. */

#include <err.h>
#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#include <lean/lean.h>

#include "base/io.h"
#include "engine.h"

/*
 * The pool grows while a task waits for another, but not while it waits for
 * any of several, as tactics that race do.
 */
#define POOL_THREADS 2
#define REQUEST_MAX (1024 * MIB)

/* In the runtime, but not in its header. */
void lean_initialize(void);
extern lean_object *l_Lean_githash;

/* In Main.lean. */
lean_object *initialize_Fast_Main(uint8_t);
lean_object *proofgate_open(lean_object *, lean_object *, lean_object *);
lean_object *proofgate_load(lean_object *, lean_object *, uint8_t);
lean_object *proofgate_learn(lean_object *, lean_object *);
lean_object *proofgate_serve(lean_object *, uint8_t);
lean_object *proofgate_exam(lean_object *);

/* For Main.lean and Spared.lean. */
lean_object *proofgate_cpu_time(void);
lean_object *proofgate_receive(void);
lean_object *proofgate_send(lean_object *);

static lean_object *session;
static struct lines requests = { .max = REQUEST_MAX };
static int conversation[2];

static lean_object *
some(lean_object *value)
{
	lean_object *option = lean_alloc_ctor(1, 1, 0);

	lean_ctor_set(option, 0, value);
	return option;
}

lean_object *
proofgate_cpu_time(void)
{
	struct timespec t = { 0 };

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t);
	return lean_io_result_mk_ok(lean_uint64_to_nat(
	    (uint64_t)t.tv_sec * 1000000 + (uint64_t)t.tv_nsec / 1000));
}

lean_object *
proofgate_receive(void)
{
	const char *line;
	size_t len;

	if (lines_read(&requests, conversation[0], &line, &len) != LINE_READY)
		return lean_io_result_mk_ok(lean_box(0));
	return lean_io_result_mk_ok(some(lean_mk_string_from_bytes(line, len)));
}

lean_object *
proofgate_send(lean_object *text)
{
	if (write_all(conversation[1], lean_string_cstr(text),
		lean_string_size(text) - 1) == -1)
		return lean_io_result_mk_error(
		    lean_decode_io_error(errno, NULL));
	return lean_io_result_mk_ok(lean_box(0));
}

/* The value of an IO action; NULL, with a message, if it threw. */
static lean_object *
value_of(lean_object *result)
{
	if (lean_io_result_is_ok(result))
		return lean_io_result_get_value(result);
	lean_io_result_show_error(result);
	return NULL;
}

int
runtime_start(const char *sysroot, const char *const *settings, size_t count,
    const char *lacks)
{
	lean_object *array;
	size_t i;

	lean_initialize();
	if (strcmp(lean_string_cstr(l_Lean_githash), LEAN_COMMIT) != 0) {
		warnx("%s: " WRONG_LEAN, sysroot);
		return -1;
	}
	if (value_of(initialize_Fast_Main(1)) == NULL)
		return -1;
	lean_io_mark_end_initialization();
	array = lean_mk_empty_array();
	for (i = 0; i < count; i++)
		array = lean_array_push(array, lean_mk_string(settings[i]));
	session = value_of(proofgate_open(lean_mk_string(sysroot), array,
	    lacks != NULL ? some(lean_mk_string(lacks)) : lean_box(0)));
	return session != NULL ? 0 : -1;
}

/* Import, and leave no thread behind: a fork would have none of them. */
const char *
runtime_load(const char *imports, bool for_judges)
{
	lean_object *answer;

	lean_init_task_manager_using(POOL_THREADS);
	lean_inc(session);
	answer = value_of(
	    proofgate_load(session, lean_mk_string(imports), for_judges));
	lean_finalize_task_manager();
	return answer != NULL ? lean_string_cstr(answer) : NULL;
}

void
runtime_learn(const char *lesson)
{
	lean_init_task_manager_using(POOL_THREADS);
	lean_inc(session);
	value_of(proofgate_learn(
	    session, lean_mk_string_from_bytes(lesson, strlen(lesson))));
	lean_finalize_task_manager();
}

int
runtime_exam(void)
{
	lean_object *passed;

	lean_init_task_manager_using(POOL_THREADS);
	passed = value_of(proofgate_exam(session));
	return passed != NULL && lean_unbox(passed) ? 0 : -1;
}

int
runtime_serve(enum duty duty, int in, int out)
{
	conversation[0] = in;
	conversation[1] = out;
	lean_init_task_manager_using(POOL_THREADS);
	return value_of(proofgate_serve(session, duty)) != NULL ? 0 : -1;
}

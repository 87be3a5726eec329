/*
 * Compiling a project's tactics behind the run, for the next one to use.  The
 * compiler begins once Lean is up, is started only once, and ends with the run.
 */

#include "proc/loop.h"
#include "engines.h"

static struct child compiler = CHILD_NONE;
static bool wanted;

void
compiler_init(bool uncompiled)
{
	wanted = uncompiled;
}

/* It explains its own failures, none of which is the run's. */
static void
on_end(void *unused)
{
	(void)unused;
	child_end(&compiler);
}

void
compiler_step(void)
{
	if (wanted && blame_anything_loaded()) {
		wanted = false;
		child_start(&compiler, CHILD_COMPILER);
	}
	loop_watch(&compiler.lifeline, POLLIN, on_end, NULL);
}

/* Was it running? */
bool
compiler_stop(void)
{
	bool running = compiler.lifeline != -1;

	wanted = false;
	child_end(&compiler);
	return running;
}

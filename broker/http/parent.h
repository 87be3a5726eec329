/*
 * The server can start no program, so it asks its parent.  It sends an order
 * and waits for the receipt.  Nothing that a client wrote reaches the parent.
 */

#ifndef PARENT_H
#define PARENT_H

#include <sys/types.h>

#include "options.h"

#define GATES_MAX 128 /* lexgates at once */

struct order {
	enum {
		ORDER_START,
		ORDER_END
	} verb;
	unsigned program; /* to start */
	pid_t pid;	  /* to end, unless it has ended by itself */
};

/*
 * With a pid come the pipes to its input and from its output and, for a gate,
 * the file that is its standard error.
 */
struct receipt {
	pid_t pid; /* -1 if it could not be started */
	int status;
};

int parent_serve(const struct options *, int, pid_t);

#endif

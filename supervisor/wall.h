/* A budget of wall-clock time, in milliseconds. */

#ifndef WALL_H
#define WALL_H

#include <sys/types.h>

#include <stdbool.h>
#include <stdint.h>

struct wall {
	int64_t due; /* when to look next */
	int64_t end; /* had it never waited for a CPU */
	int64_t credit;
	int64_t marked_at; /* the first look, or 0 */
	int64_t marked_queued;
	int64_t looked_at; /* the last */
	int64_t looked_cpu;
};

void wall_start(struct wall *, int64_t);
bool wall_spent(struct wall *, pid_t, int64_t);

#endif

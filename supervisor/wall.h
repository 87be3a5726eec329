/* A budget of wall-clock time. */

#ifndef WALL_H
#define WALL_H

#include <sys/types.h>

#include <stdbool.h>
#include <stdint.h>

struct wall {
	int64_t due;  /* when to look next, in milliseconds */
	int64_t step; /* between looks, likewise */
	int64_t left_ns;
	int64_t short_turns; /* on a CPU, beyond what its CPU time explains */
	int64_t looked_at;   /* these three are of the last look */
	int64_t looked_cpu;
	int64_t looked_turns;
};

void wall_start(struct wall *, int64_t, int64_t);
bool wall_spent(struct wall *, pid_t, int64_t);

#endif

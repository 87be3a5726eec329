/* A budget of wall-clock time, in milliseconds. */

#ifndef WALL_H
#define WALL_H

#include <sys/types.h>

#include <stdbool.h>
#include <stdint.h>

#define WALL_MARKS 128

struct wall {
	int64_t due;   /* when to look next */
	int64_t end;   /* had it never waited for a CPU */
	int64_t limit; /* however long it waits */
	int64_t credit;
	int64_t marked_at; /* the first look, or 0 */
	struct {
		pid_t thread;
		int64_t ns; /* what it had waited by then */
	} marks[WALL_MARKS];
	int marked;
	int64_t looked_at; /* the last look */
	int64_t looked_cpu;
};

void wall_start(struct wall *, int64_t);
bool wall_spent(struct wall *, pid_t, int64_t);

#endif

/*
 * Asking a supervisor to hold one process in its jail to a budget.
 *
 * A client sends WATCH_HELLO on the supervisor's --watch-fd with two
 * descriptors: the process's pidfd and one end of a new SOCK_SEQPACKET pair,
 * the channel.  Requests and reports then travel on the channel.  Closing it
 * kills the process.
 */

#ifndef WATCH_H
#define WATCH_H

#include <stdint.h>

#define WATCH_HELLO "watch"
#define WATCH_STRETCH 4

enum watch_op {
	WATCH_START, /* begin a request; not answered */
	WATCH_STOP,  /* stop the clocks; answered with WATCH_USAGE */
	WATCH_READY  /* the same, and the memory that it has now is free */
};

/*
 * The caps on memory and threads hold until the next WATCH_START.  Only time
 * spent asleep or running counts against wall_ms.  A process that keeps itself
 * waiting for a CPU can make it last WATCH_STRETCH times as long.
 */
struct watch_request {
	uint32_t op;
	uint32_t threads;
	uint64_t cpu_ms;
	uint64_t wall_ms;
	uint64_t memory_kib;
};

/* All but the first come unasked, before the kill, and end the channel. */
enum watch_event {
	WATCH_USAGE,
	WATCH_CPU,
	WATCH_WALL,
	WATCH_MEMORY,
	WATCH_THREADS,
	WATCH_BLIND, /* it could not be measured */
	WATCH_GONE   /* it ended by itself, or by another's hand */
};

struct watch_report {
	uint64_t event;
	uint64_t cpu_ms;    /* since WATCH_START */
	uint64_t grown_kib; /* anonymous memory, since WATCH_HELLO or READY */
};

#endif

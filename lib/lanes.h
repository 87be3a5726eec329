/*
 * Sixteen bytes at a time, in the compiler's own vectors, which every machine
 * has.  A comparison gives all ones or all zeroes in each lane.
 */

#ifndef LANES_H
#define LANES_H

#include <endian.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define LANES 16

typedef unsigned char lanes __attribute__((vector_size(LANES)));
typedef signed char lane_flags __attribute__((vector_size(LANES)));

static inline lanes
lanes_load(const void *p)
{
	lanes v;

	memcpy(&v, p, sizeof(v));
	return v;
}

/* The first lane that is set, or LANES. */
static inline size_t
lanes_first(lane_flags flags)
{
#ifdef __SSE2__
	unsigned bits = (unsigned)_mm_movemask_epi8((__m128i)flags);

	return bits == 0 ? LANES : (size_t)__builtin_ctz(bits);
#else
	uint64_t half[2];

	memcpy(half, &flags, sizeof(half));
	if (half[0] != 0)
		return (size_t)__builtin_ctzll(le64toh(half[0])) / 8;
	if (half[1] != 0)
		return (size_t)__builtin_ctzll(le64toh(half[1])) / 8 + 8;
	return LANES;
#endif
}

#endif

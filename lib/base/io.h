/* Descriptors: whole writes, and lines of bounded length. */

#ifndef IO_H
#define IO_H

#include <sys/types.h>

#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"

/* Set "max" and zero the rest. */
struct lines {
	size_t max;
	struct buf in;
	size_t start;	/* of the next line */
	size_t scanned; /* no newline lies between start and here */
	bool skipping;	/* the rest of a line that was too long */
	bool eof;
};

enum line {
	LINE_READY,
	LINE_AGAIN,    /* call lines_fill() */
	LINE_TOO_LONG, /* once for each such line, which is dropped */
	LINE_END,
	LINE_ERROR /* only from lines_read() */
};

ssize_t lines_fill(struct lines *, int);
enum line lines_next(struct lines *, const char **, size_t *);
enum line lines_read(struct lines *, int, const char **, size_t *);
void lines_trim(struct lines *);
void lines_free(struct lines *);
bool line_is_blank(const char *, size_t);

int write_all(int, const void *, size_t);
int read_file(const char *, size_t, struct buf *);
int write_file(const char *, int, const void *, size_t);
int fill_standard_fds(int);
int set_nonblock(int);
int64_t now_ms(void);

#endif

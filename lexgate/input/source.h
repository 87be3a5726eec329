/* An input file as UTF-8, however it was compressed or encoded. */

#ifndef SOURCE_H
#define SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <zlib.h>

#include "base/buf.h"

/* Set the first two and zero the rest. */
struct source {
	int fd;
	void (*before_read)(void); /* or NULL */

	struct buf text; /* unread from "pos" on */
	size_t pos;
	const char *error; /* why the text ended early */

	bool eof;
	bool gzip;
	bool inside_member; /* of the gzip file */
	z_stream z;
	struct buf packed;
	size_t unit; /* bytes: 2 for UTF-16, 4 for UTF-32, else 0 */
	bool big_endian;
	struct buf wide;
};

void source_start(struct source *);
bool source_more(struct source *);
bool source_quiet(struct source *);
int source_slurp(struct source *, size_t, struct buf *);
void source_free(struct source *);

#endif

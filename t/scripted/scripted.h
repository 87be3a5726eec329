#ifndef SCRIPTED_H
#define SCRIPTED_H

#include <stdbool.h>

#define TALK_FD 3
#define SEEN_SIZE 65536
#define SEEN_CANARIES SEEN_SIZE /* two more counts, after those of texts */
#define SEEN_LESSONS (SEEN_SIZE + 1)

/* What a fork inherits from the engine. */
struct engine {
	const char *imports;
	unsigned char *seen; /* shared: how often each text has been met */
};

int export_scripted(void);
void converse(const struct engine *, bool);
void nap(long);

#endif

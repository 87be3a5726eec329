/* Who we are to the server, and how we know it: the --credentials file. */

#ifndef CREDENTIALS_H
#define CREDENTIALS_H

#include <nats/nats.h>

enum credential {
	CRED_USER,
	CRED_PASSWORD,
	CRED_TOKEN,
	CRED_JWT, /* this and the rest name files */
	CRED_CA,
	CRED_CERT,
	CRED_KEY,
	CRED_COUNT
};

struct credentials {
	const char *path;
	char *value[CRED_COUNT];
	const char *files[CRED_COUNT]; /* those named, then NULL */
};

int credentials_read(struct credentials *, const char *);
natsStatus credentials_apply(const struct credentials *, natsOptions *);

#endif

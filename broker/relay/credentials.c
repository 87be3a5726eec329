#include <sys/stat.h>

#include <err.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/list.h"
#include "cli/conf.h"
#include "credentials.h"

static const char *const keys[CRED_COUNT] = {
	[CRED_USER] = "user",
	[CRED_PASSWORD] = "password",
	[CRED_TOKEN] = "token",
	[CRED_JWT] = "creds",
	[CRED_CA] = "tls-ca",
	[CRED_CERT] = "tls-cert",
	[CRED_KEY] = "tls-key",
};

static const char *
take(void *arg, const char *key, const char *value)
{
	struct credentials *c = arg;
	const char *slash = strrchr(c->path, '/');
	int folder = 0, i, len = (int)strlen(value);

	for (i = 0; strcmp(key, keys[i]) != 0; i++)
		if (i == CRED_COUNT - 1)
			return "unknown key; see relay(1)";
	/* With quotes allowed, nats-server can include the same file. */
	if (len >= 2 && value[0] == '"' && value[len - 1] == '"') {
		value++;
		len -= 2;
	}
	if (len == 0 || c->value[i] != NULL)
		return "needs exactly one value";
	if (i >= CRED_JWT && *value != '/' && slash != NULL)
		folder = (int)(slash + 1 - c->path);
	c->value[i] = format("%.*s%.*s", folder, c->path, len, value);
	if (i >= CRED_JWT && access(c->value[i], R_OK) == -1)
		return strerror(errno);
	return NULL;
}

static bool
paired(const struct credentials *c, enum credential a, enum credential b)
{
	if ((c->value[a] == NULL) == (c->value[b] == NULL))
		return true;
	warnx("%s: give both %s and %s, or neither", c->path, keys[a], keys[b]);
	return false;
}

/* No path means no credentials.  Warns on failure. */
int
credentials_read(struct credentials *c, const char *path)
{
	struct stat st;
	int i, n = 0;

	*c = (struct credentials){ .path = path };
	if (path == NULL || *path == '\0')
		return 0;
	if (conf_read(path, take, c) == -1 ||
	    !paired(c, CRED_USER, CRED_PASSWORD) ||
	    !paired(c, CRED_CERT, CRED_KEY))
		return -1;
	if ((c->value[CRED_PASSWORD] != NULL || c->value[CRED_TOKEN] != NULL) &&
	    stat(path, &st) == 0 && (st.st_mode & S_IROTH) != 0)
		warnx("%s: anyone can read this secret; chmod o-r it", path);
	for (i = CRED_JWT; i < CRED_COUNT; i++)
		if (c->value[i] != NULL)
			c->files[n++] = c->value[i];
	return 0;
}

natsStatus
credentials_apply(const struct credentials *c, natsOptions *o)
{
	char *const *v = c->value;
	natsStatus s = NATS_OK;

	if (v[CRED_USER] != NULL)
		s = natsOptions_SetUserInfo(o, v[CRED_USER], v[CRED_PASSWORD]);
	if (s == NATS_OK && v[CRED_TOKEN] != NULL)
		s = natsOptions_SetToken(o, v[CRED_TOKEN]);
	if (s == NATS_OK && v[CRED_JWT] != NULL)
		s = natsOptions_SetUserCredentialsFromFiles(
		    o, v[CRED_JWT], NULL);
	if (s == NATS_OK && (v[CRED_CA] != NULL || v[CRED_CERT] != NULL))
		s = natsOptions_SetSecure(o, true);
	if (s == NATS_OK && v[CRED_CA] != NULL)
		s = natsOptions_LoadCATrustedCertificates(o, v[CRED_CA]);
	if (s == NATS_OK && v[CRED_CERT] != NULL)
		s = natsOptions_LoadCertificatesChain(
		    o, v[CRED_CERT], v[CRED_KEY]);
	return s;
}

/*
 * The key that clients must send.  Only hashes are compared, so the time that
 * a comparison takes tells nothing of the key.
 */

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/io.h"
#include "options.h"

#define VARIABLE "PROOFGATE_KEY"
#define KEY_MAX (4 * KIB)
#define BEARER "Bearer "
#define BLANKS " \t\r\n"

/* Hash the one word of a text.  False if it has none, or several. */
static bool
hash_word(const char *text, char hex[HASH_SIZE])
{
	const char *word = text + strspn(text, BLANKS);
	size_t len = strcspn(word, BLANKS);
	struct hash h;

	hash_init(&h);
	hash_field(&h, word, len);
	hash_end(&h, hex);
	return len > 0 && word[len + strspn(word + len, BLANKS)] == '\0';
}

/* From the file, or else the environment, if either is there.  May exit. */
void
key_load(char hash[HASH_SIZE], const char *path)
{
	struct buf text = { 0 };
	char *variable = getenv(VARIABLE);

	if (path != NULL && read_file(path, KEY_MAX, &text) == -1)
		err(EXIT_USAGE, "%s", path);
	if ((path != NULL || variable != NULL) &&
	    !hash_word(path != NULL ? buf_str(&text) : variable, hash))
		errx(EXIT_USAGE, "%s: a key must be one word",
		    path != NULL ? path : VARIABLE);

	/* No child is to find it, here or in /proc. */
	if (variable != NULL)
		explicit_bzero(variable, strlen(variable));
	unsetenv(VARIABLE);
	buf_free(&text);
}

/* "header" is the value of Authorization, or NULL. */
bool
key_fits(const char *hash, const char *header)
{
	char given[HASH_SIZE];

	if (header == NULL)
		return false;
	if (strncasecmp(header, BEARER, strlen(BEARER)) == 0)
		header += strlen(BEARER);
	return hash_word(header, given) && strcmp(given, hash) == 0;
}

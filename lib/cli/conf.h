/* Where our files are, and how those in conf/ are read. */

#ifndef CONF_H
#define CONF_H

/* Takes one "key value" line.  Returns NULL, or what is wrong with it. */
typedef const char *conf_fn(void *, const char *, const char *);

const char *own_file(const char *, const char *);
int conf_read(const char *, conf_fn *, void *);

#endif

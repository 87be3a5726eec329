/* Stream sockets that have a name in the file system. */

#ifndef SOCKET_H
#define SOCKET_H

#include <sys/types.h>

#define SOCKET_PATH_MAX 107

int socket_connect(const char *);
int socket_listen(const char *, mode_t);
void socket_remove(const char *);

#endif

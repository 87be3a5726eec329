/* The process that parses the network. */

#ifndef SERVER_H
#define SERVER_H

#include <microhttpd.h>

#include "options.h"

#define LINGERING_MAX(options) ((options)->max_connections / 2 + 64)

/* server.c */
int server_run(const struct options *, int, int);

/* connection.c */
struct MHD_Daemon *connections_start(const struct options *, int);
void connections_step(void);

/* linger.c */
void linger_start(int, long long);
void linger_step(void);

#endif

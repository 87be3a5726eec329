/* The listening socket. */

#include <sys/socket.h>

#include <netinet/in.h>

#include <bsd/stdlib.h>
#include <err.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>

#include "options.h"

#define LOOPBACK "127.0.0.1"

/* From PORT, ADDRESS:PORT or [ADDRESS]:PORT.  No name is looked up. */
static const struct addrinfo *
parse(const char *text)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM,
		.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV };
	const char *colon = strrchr(text, ':');
	const char *error, *host = LOOPBACK, *port = text;
	struct addrinfo *found;

	if (colon != NULL) {
		port = colon + 1;
		host = format("%.*s", (int)(colon - text), text);
	}
	if (host[0] == '[' && has_suffix(host, "]"))
		host = format("%.*s", (int)strlen(host) - 2, host + 1);
	else if (strcmp(host, "localhost") == 0)
		host = LOOPBACK;
	strtonum(port, 0, UINT16_MAX, &error);
	if (error != NULL || getaddrinfo(host, port, &hints, &found) != 0)
		errx(EXIT_USAGE,
		    "--listen %s: expected numbers, as in 127.0.0.1:8000 or "
		    "[::1]:8000",
		    text);
	return found;
}

static bool
is_loopback(const struct addrinfo *a)
{
	const struct sockaddr_in *v4 = (const void *)a->ai_addr;
	const struct sockaddr_in6 *v6 = (const void *)a->ai_addr;

	if (a->ai_family == AF_INET6)
		return IN6_IS_ADDR_LOOPBACK(&v6->sin6_addr);
	return ntohl(v4->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

/* Whoever asked for port 0 learns here which one it is. */
static void
print_url(int fd)
{
	struct sockaddr_storage own = { 0 };
	struct sockaddr *address = (struct sockaddr *)&own;
	socklen_t len = sizeof(own);
	char host[NI_MAXHOST], port[NI_MAXSERV];

	if (getsockname(fd, address, &len) == -1 ||
	    getnameinfo(address, len, host, sizeof(host), port, sizeof(port),
		NI_NUMERICHOST | NI_NUMERICSERV) != 0)
		err(EXIT_MACHINE, "getsockname");
	printf(
	    own.ss_family == AF_INET6 ? "http://[%s]:%s\n" : "http://%s:%s\n",
	    host, port);
	fflush(stdout);
}

/* Exits on failure. */
int
listen_on(const char *text, bool has_key)
{
	const struct addrinfo *a = parse(text);
	int fd, on = 1;

	if (!has_key && !is_loopback(a))
		errx(EXIT_USAGE,
		    "--listen %s: other machines could connect; give a key, "
		    "with --key-file or in PROOFGATE_KEY",
		    text);
	fd =
	    socket(a->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd == -1 ||
	    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) == -1 ||
	    bind(fd, a->ai_addr, a->ai_addrlen) == -1 ||
	    listen(fd, SOMAXCONN) == -1)
		err(EXIT_MACHINE, "--listen %s", text);
	print_url(fd);
	return fd;
}

/*
 * One pool for many clients, behind a socket.  A connection begins with a line
 * of JSON each way:
 *
 *	{"schema", "all_errors", "limits"}	the terms that a client wants
 *	{"answer", "all_errors", "limits"}	its setting, and those that it
 *gets
 *
 * Then come plans and verdicts, as under --framed, until either side hangs up.
 * After INPUT_END the server does, once all is answered and recorded.
 * If the first line has "status", the answer is the server's status, and that
 * is all.  So it is if the second line is {"error"}.
 */

#ifndef SERVER_H
#define SERVER_H

#include "clients.h"

enum guest_state {
	GUEST_CALLING, /* its first line has yet to come */
	GUEST_SERVED,
	GUEST_PARTING, /* it gets what it is owed, and nothing more is read */
	GUEST_GONE     /* its jobs are being stopped */
};

struct guest {
	LIST_ENTRY(guest) link;
	enum guest_state state;
	bool admitted; /* as a client */
	int fd;
	struct countdown patience; /* while it is calling or parting */
	struct config config;	   /* the server's, with its own limits */
	struct buf welcome;
	struct json_doc doc; /* of that */
	struct client client;
};

/* server.c */
int server_listen(const struct config *);
void server_run(const struct config *);
void server_close(void);
void server_withdraw(const struct config *);

/* guest.c */
struct guest *guest_new(const struct config *, int);
const struct json *guest_hello(struct guest *);
void guest_admit(struct guest *, const struct json *);
void guest_answer(struct guest *, const char *, const char *);
void guest_refuse(struct guest *, const char *);
void guest_dismiss(struct guest *);
void guest_step(struct guest *);
bool guest_is_over(const struct guest *);
void guest_free(struct guest *);

#endif

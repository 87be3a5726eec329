/* Small messages, with descriptors, over SOCK_SEQPACKET. */

#ifndef MSG_H
#define MSG_H

#include <sys/types.h>

#define MSG_FDS_MAX 4

struct fds {
	int fd[MSG_FDS_MAX];
	size_t count;
};

int msg_pair(int[2]);
int msg_send(int, const void *, size_t, const struct fds *);
ssize_t msg_recv(int, void *, size_t, struct fds *);
void fds_close(struct fds *);

#endif

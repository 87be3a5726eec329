/*
 * Landlock.  The numbers are the kernel's; they are spelt out because the
 * installed headers are often older than the kernel that runs.
 */

#ifndef LANDLOCK_H
#define LANDLOCK_H

#include <stdint.h>

#define FS_EXECUTE 0x0001
#define FS_WRITE_FILE 0x0002
#define FS_READ_FILE 0x0004
#define FS_READ_DIR 0x0008
#define FS_REMOVE_DIR 0x0010
#define FS_REMOVE_FILE 0x0020
#define FS_MAKE_DIR 0x0080
#define FS_MAKE_REG 0x0100
#define FS_MAKE_FIFO 0x0400
#define FS_MAKE_SYM 0x1000
#define FS_REFER 0x2000
#define FS_TRUNCATE 0x4000
#define FS_IOCTL_DEV 0x8000
#define FS_ALL 0xffff

#define FS_READ (FS_READ_FILE | FS_READ_DIR)
#define FS_WRITE (FS_WRITE_FILE | FS_TRUNCATE | FS_MAKE_REG | FS_REMOVE_FILE)
#define FS_ARRANGE \
	(FS_MAKE_DIR | FS_REMOVE_DIR | FS_MAKE_FIFO | FS_MAKE_SYM | FS_REFER)

#define LANDLOCK_SCOPES 6 /* the first version that can hold signals in */

struct landlock {
	int fd;
	uint64_t withheld;
};

int landlock_version(void);
int landlock_begin(struct landlock *, uint64_t);
int landlock_grant(const struct landlock *, const char *, uint64_t);
int landlock_enforce(struct landlock *);

#endif

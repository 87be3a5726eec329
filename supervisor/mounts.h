/* Trees of mounts.  C libraries before glibc 2.36 have no names for these. */

#ifndef MOUNTS_H
#define MOUNTS_H

#include <sys/syscall.h>

#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>

#define TREE_CLONE 0x1	      /* open_tree(2) */
#define TREE_BY_FD 0x4	      /* move_mount(2) */
#define TREE_RECURSIVE 0x8000 /* open_tree(2) and mount_setattr(2) */

#define TREE_READ_ONLY 0x1
#define TREE_NO_SUID 0x2
#define TREE_NO_DEV 0x4
#define TREE_NO_EXEC 0x8
#define TREE_MAP_IDS 0x100000

struct tree_attributes {
	uint64_t set;
	uint64_t clear;
	uint64_t propagation;
	uint64_t user_namespace;
};

/* On the whole tree: remounting would leave the mounts within it writable. */
static inline int
tree_set(int tree, struct tree_attributes set)
{
	return (int)syscall(SYS_mount_setattr, tree, "",
	    AT_EMPTY_PATH | TREE_RECURSIVE, &set, sizeof(set));
}

#endif

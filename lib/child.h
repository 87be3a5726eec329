/* Running another program of this installation. */

#ifndef CHILD_H
#define CHILD_H

#include <sys/types.h>

pid_t child_start(const char *, const char *const *, const int[3]);

#endif

/* Running another program of this installation. */

#ifndef LAUNCH_H
#define LAUNCH_H

#include <sys/types.h>

pid_t launch(const char *, const char *const *, const int[3]);

#endif

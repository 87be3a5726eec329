/* An action gets its arguments, and returns -1 if it was refused. */

#ifndef PROBE_H
#define PROBE_H

#define EXIT_REFUSED 1
#define EXIT_BROKEN 2 /* the probe itself, or the way it was called */

struct action {
	const char *name;
	int arguments; /* at least */
	int (*run)(char *[]);
};

extern const struct action attempts[], loads[], stages[];

int perform(char *[]);
int number(const char *);
_Noreturn void linger(void);

#endif

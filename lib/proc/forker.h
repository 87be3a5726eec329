/* Serving a control socket, for the fast engine and the launcher alike. */

#ifndef FORKER_H
#define FORKER_H

#define CONVERSATION_FD 3
#define GREETING "{\"ready\":true}\n\n" /* a fork's first words there */
#define LEARN "learn "			/* begins a lesson for the engine */
#define LESSON_MAX 32768		/* bytes of such a message */

/* Duty in prelude/Core/Serve.lean. */
enum duty {
	DUTY_ANY,
	DUTY_PROVER,
	DUTY_JUDGE
};

/*
 * Runs in a new process, which holds its output and CONVERSATION_FD and has
 * yet to confine itself.  Returns the status to exit with.
 */
typedef int forker_fn(enum duty);

/* Runs in the engine, and leaves no thread behind. */
typedef void lesson_fn(const char *);

/* Call before any thread is started. */
void forker_init(void);

/* The import set, which comes first; NULL if none came. */
const char *forker_imports(int control);

/* Say how loading it went.  Returns 0 only if that is "ready". */
int forker_answer(int control, const char *answer);

/* Fork on request, until the socket closes.  NULL learns nothing. */
int forker_serve(int control, forker_fn *, lesson_fn *);

#endif

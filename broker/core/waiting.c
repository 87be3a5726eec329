/* The tasks that wait for a worker: a list for each import set, oldest first.
 */

#include "queue.h"

/* A retry goes near the front, so look from there unless it is the newest. */
void
waiting_add(struct task *t)
{
	struct import_set *s = t->set;
	struct task *later = TAILQ_LAST(&s->waiting, task_list);

	if (later == NULL || later->number < t->number)
		TAILQ_INSERT_TAIL(&s->waiting, t, link);
	else {
		later = TAILQ_FIRST(&s->waiting);
		while (later->number < t->number)
			later = TAILQ_NEXT(later, link);
		TAILQ_INSERT_BEFORE(later, t, link);
	}
	if (s->unbegun == NULL || t->number < s->unbegun->number)
		s->unbegun = t;
	s->oldest = TAILQ_FIRST(&s->waiting)->number;
	imports_touch(s);
}

void
waiting_remove(struct task *t)
{
	struct import_set *s = t->set;

	if (s->unbegun == t)
		s->unbegun = TAILQ_NEXT(t, link);
	TAILQ_REMOVE(&s->waiting, t, link);
	s->oldest =
	    TAILQ_EMPTY(&s->waiting) ? 0 : TAILQ_FIRST(&s->waiting)->number;
}

/*
 * What relay and broker --framed add to plans and verdicts.  Broker's first
 * line is an object with its workers, jail, pin and limits.  Each verdict then
 * comes as "NUMBER MARK VERDICT", with the number of the line that it answers.
 */

#ifndef FRAMED_H
#define FRAMED_H

/* Before the number of a line, this asks broker to give up that job. */
#define CANCEL "cancel "

/* From broker --connect to its server: the input has ended, and was whole. */
#define INPUT_END "end"

/* What a verdict shows of its problem's imports. */
enum mark {
	MARK_UNTRIED = '-',
	MARK_LOADED = '+',
	MARK_FAILED = '!'
};

#endif

/* Duals stay in registers only if the compiler knows each read's lane and each subscript early, and
 * to it a loop's body looks too large to unroll. */
#ifndef NDI_GRAD_LOOPS_H
#define NDI_GRAD_LOOPS_H

#include "core/text.h"

/* Repeats the body of each short loop, after an `nd_unrolled(counter)` that stands for nothing. The
 * loop and its tests remain, so a wrong guess of its length costs only time. One whose body cannot
 * be repeated gets ND_SHORT_LOOP. Lines do not stay. */
void ndi_unroll_loops(const char *text, ndi_text *out);

#endif

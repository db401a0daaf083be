/* Duals stay in registers only if the compiler knows each read's lane and each subscript early, and
 * to it a loop's body looks too large to unroll. */
#ifndef NDI_GRAD_LOOPS_H
#define NDI_GRAD_LOOPS_H

#include "core/text.h"

/* Puts ND_SHORT_LOOP before each short loop, and starts its body with `nd_unrolled(counter)`, which
 * stands for nothing. */
void ndi_mark_loops(const char *text, ndi_text *out);

/* Also repeats that body. The loop and its tests remain, so a wrong guess of its length costs only
 * time. Lines do not stay. */
void ndi_unroll_loops(const char *text, ndi_text *out);

#endif

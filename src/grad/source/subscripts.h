/* Marks the subscripts that kernels/ndk/grad/subscripts.cuh can make without an address. */
#ifndef NDI_GRAD_SUBSCRIPTS_H
#define NDI_GRAD_SUBSCRIPTS_H

#include "core/text.h"

/* `a[k]` becomes `nd_reading(a)[k]` where no reference can be bound to it, `nd_lending(a)[k]` in a
 * statement that changes nothing else, and `nd_writing(a)[k]` before another assignment. So do
 * `m(r, c)` and `m.column(c)`. `matrices` has the names of the members that are matrices, each
 * between spaces. Lines stay as they are. */
void ndi_mark_subscripts(const char *text, const char *matrices, ndi_text *out);

#endif

/* Marks the subscripts that kernels/ndk/grad/subscripts.cuh can make without an address. */
#ifndef NDI_GRAD_SUBSCRIPTS_H
#define NDI_GRAD_SUBSCRIPTS_H

#include "core/text.h"

/* `a[k]` becomes `nd_writing(a)[k]` before an assignment, and `nd_reading(a)[k]` where no reference
 * can be bound to it. Lines stay as they are. */
void ndi_mark_subscripts(const char *text, ndi_text *out);

#endif

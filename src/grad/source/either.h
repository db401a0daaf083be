/* An assignment to `c ? a : b` needs the address of one variable or another, which keeps duals in
 * memory. Branches that each assign to one of them do not. */
#ifndef NDI_GRAD_EITHER_H
#define NDI_GRAD_EITHER_H

#include "core/text.h"

/* A statement `(c ? a : b).x += y` becomes, for kernels/ndk/grad/either.cuh,
 * `nd_either((a.x), if (c) nd_change(a.x); else nd_change(b.x);) += y`. There may be more arms.
 * Lines do not stay. */
void ndi_branch_assignments(const char *text, ndi_text *out);

#endif

/* Facts about a large launch of a user's kernel, which follow from its sizes and make it faster.
 *
 * - A view with one more axis than the domain has components, if that axis is short. Their number
 * is compiled in, and so is their stride if they are packed.
 * - A view covers the domain if each index of that is one of its own, on its first axes. Its `at`
 *   then knows that nearby positions are no more than a step past an end (ndcuda/edges.cuh). */
#ifndef NDI_HINTS_H
#define NDI_HINTS_H

#include "jit/call.h"

/* The call's signature has its rank and device. */
void ndi_add_hints(const ndi_program *program, ndi_call *call, const int64_t *dim);

/* Whether the generated code should tell views of the index, which costs the CPU a second loop. */
bool ndi_uses_vicinity(const ndi_program *program, const ndi_signature *signature);

/* A backward kernel's does for `contains` too, since a read that may not happen costs it much. */
bool ndi_settles_contains(const ndi_program *program, const ndi_signature *signature);

#endif

/* Lays out where a backward launch adds its gradients: see kernels/ndk/shared/backward.h. */
#ifndef NDI_GRAD_SINKS_H
#define NDI_GRAD_SINKS_H

#include "runtime/operand.h"

#include <ndk/shared/backward.h>

/* Gives each of `count` layouts the number of the first in its group, and each first the span of
 * them all. Those that `join` are in one group. */
void ndi_group(int count, const ndi_span *spans, bool (*join)(const void *context, int a, int b),
               const void *context, int *leaders, ndi_span *wholes);

/* `views` has an operand for each of `count` sinks that has a gradient. The job has its domain and
 * workers. Returns the items of the pass that merges, or 0 if there is none. */
int64_t ndi_plan_sinks(const ndi_queue *queue, int count, const ndi_operand *views,
                       ndk_backward *job);

#endif

/* Devices that have no memory and run nothing. An operation on one plans its work as it would on
 * the real thing, and so shows which variants it needs. */
#ifndef NDI_PHANTOM_H
#define NDI_PHANTOM_H

#include "jit/bundles/attempt.h"

/* The ways in which each call is rehearsed. The middle two let a run at another size than was seen
 * keep tuned code. */
typedef enum ndi_manner {
    NDI_AS_SEEN,
    NDI_AS_IF_SMALL, /* With none of the plans for large arrays, and no BLAS. */
    NDI_AS_IF_LARGE, /* As seen, but the caller has enlarged it. */
    NDI_GENERALLY,
    NDI_MANNERS
} ndi_manner;

typedef nd_status ndi_collector(void *context, ndi_program *program,
                                const ndi_signature *signature);

/* Gives the queue of a phantom that is like the target's devices. Until ndi_end_rehearsal, it is
 * this thread's default device, and other threads that want one wait. End it either way. */
nd_status ndi_begin_rehearsal(ndi_target target, ndi_manner manner, ndi_collector *collect,
                              void *context, ndi_queue **queue);
void ndi_end_rehearsal(void);

static inline const ndi_backend *ndi_backend_for(ndi_target target) {
    return target.family >= NDI_CUBIN ? &ndi_cuda_backend : &ndi_cpu_backend;
}

#endif

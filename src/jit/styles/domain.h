/* What the styles share that walk a domain of indices. */
#ifndef NDI_DOMAIN_H
#define NDI_DOMAIN_H

#include "jit/style.h"

/* Completes the signature of a call whose arguments have been passed. The domain is not empty. */
void ndi_sign_call(const ndi_program *program, ndi_call *call, const ndi_queue *queue, int rank,
                   const int64_t *dim);

/* Gives `domain` the sizes, in the order that the variant walks them. */
void ndi_list_axes(const ndi_variant *variant, const int64_t *dim, ndk_domain *domain);

/* A style's `run`. */
nd_status ndi_run_on_domain(ndi_program *program, ndi_call *call, ndi_queue *queue,
                            const ndi_shape *shape);

#endif

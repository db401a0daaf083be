/* Products by our own kernels, which take any types and strides. */
#ifndef NDI_MATMUL_KERNELS_H
#define NDI_MATMUL_KERNELS_H

#include "ops/matrices.h"

/* For batches in which no size is over NDI_SMALL_SIDE. The sizes are compiled in. */
enum { NDI_SMALL_SIDE = 16 };
nd_status ndi_multiply_small(const ndi_factors *factors);

/* For results too thin for tiles, as a reduction. There must be room for a batch axis. */
nd_status ndi_multiply_thin(const ndi_factors *factors);

nd_status ndi_multiply_in_tiles(const ndi_factors *factors, bool is_general);

#endif

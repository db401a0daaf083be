/* nd_for_each and nd_launch, for a program that the caller holds. */
#ifndef NDI_OPS_LAUNCH_H
#define NDI_OPS_LAUNCH_H

#include "ops/arguments.h"

nd_status ndi_for_each(ndi_program *program, const nd_extent *domain, int count,
                       const nd_arg *args);
nd_status ndi_launch_raw(ndi_program *program, const nd_extent *blocks, const nd_extent *threads,
                         size_t shared_bytes, int count, const nd_arg *args);

#endif

/* Compiles the orders of a bundle, on all cores. */
#ifndef NDI_BUNDLE_BUILD_H
#define NDI_BUNDLE_BUILD_H

#include "bundle/orders.h"

/* Fails unless there is a compiler for each target. */
nd_status ndi_check_compilers(const ndi_targets *targets);

/* Builds those that are not built. One that may be left out stays so, with a warning. */
nd_status ndi_build_orders(ndi_draft *draft, const ndi_orders *orders);

#endif

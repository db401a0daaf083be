/* The derivatives of products, transforms and correlations. */
#ifndef NDI_GRAD_NUMERICS_H
#define NDI_GRAD_NUMERICS_H

#include "grad/rule.h"

/* The list ends with a zeroed one. */
extern const ndi_rule ndi_numeric_rules[];

#endif

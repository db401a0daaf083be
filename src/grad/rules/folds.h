/* The derivatives of reductions and scans. */
#ifndef NDI_GRAD_FOLDS_H
#define NDI_GRAD_FOLDS_H

#include "grad/rule.h"

/* The list ends with a zeroed one. */
extern const ndi_rule ndi_fold_rules[];

#endif

/* The calls that a tape knows. Any other has no derivative, and may read what it writes to. */
#ifndef NDI_GRAD_RULES_H
#define NDI_GRAD_RULES_H

#include "grad/rule.h"

/* NULL for another. */
const ndi_rule *ndi_rule_for(const char *call);

#endif

/* Whether layouts share bytes. Both answers err only towards "they may". */
#ifndef NDI_OVERLAP_H
#define NDI_OVERLAP_H

#include "core/layout.h"

/* Exact for sections, steps, members and permutations of one array, interleaved ones included. */
bool ndi_may_overlap(const ndi_layout *a, const ndi_layout *b);

/* Whether two different indices of one layout may share bytes. */
bool ndi_may_overlap_itself(const ndi_layout *layout);

#endif

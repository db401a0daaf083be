/* A set of one array's bytes. It errs towards holding too many. */
#ifndef NDI_GRAD_REGIONS_H
#define NDI_GRAD_REGIONS_H

#include "core/text.h"
#include "core/view.h"

/* A zeroed one is empty. Free it as the text that it is, which also says if memory ran out. */
typedef ndi_text ndi_regions;

void ndi_add_region(ndi_regions *set, const nd_view *view);

/* Takes out the regions that the view covers. */
void ndi_remove_regions(ndi_regions *set, const nd_view *view);

bool ndi_touches_regions(const ndi_regions *set, const nd_view *view);

/* How a view sees the set's bytes: not at all or as no floats, as the floats that they were added
 * as, or as something else. Bytes that were added as no floats are always the last. */
typedef enum ndi_sight { NDI_SEES_NOTHING, NDI_SEES_FLOATS, NDI_SEES_BITS } ndi_sight;
ndi_sight ndi_sight_of(const ndi_regions *set, const nd_view *view);

#endif

/* What the private fields of an nd_view mean. */
#ifndef NDI_VIEW_H
#define NDI_VIEW_H

#include "core/layout.h"
#include "core/type.h"

/* Bits of flags_. A view that is retyped comes from nd_reinterpret_as, so its numbers may not be
 * those of another view of the same bytes. */
enum { NDI_OWNER = 1, NDI_CONST = 2, NDI_RETYPED = 4 };

static inline nd_view ndi_failed_view(nd_status status) {
    return (nd_view){.status = status, .extent.rank = -1};
}

/* Fails for a view that is failed, zeroed or freed, or whose public fields make no sense. */
nd_status ndi_check_view(const nd_view *view);

nd_status ndi_check_axis(int rank, int axis);

/* The layout of a checked view. */
static inline ndi_layout ndi_layout_of(const nd_view *view) {
    ndi_layout layout = {.data = view->data_, .size = view->type->size, .rank = view->extent.rank};
    memcpy(layout.dim, view->extent.dim, sizeof layout.dim);
    memcpy(layout.stride, view->stride, sizeof layout.stride);
    return layout;
}

/* A view, never an owner, of the same storage as `view` with another layout. */
nd_view ndi_derive(const nd_view *view, const ndi_layout *layout);

#endif

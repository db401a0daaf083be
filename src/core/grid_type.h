/* A point grid reaches a kernel as a view of its memory, whose type tells what points it holds. */
#ifndef NDI_GRID_TYPE_H
#define NDI_GRID_TYPE_H

#include "core/type.h"

enum { NDI_GRID_TYPES = 4, NDI_GRID_WORD = 16 };

/* For f32 in 2 and 3 dimensions, and then f64. */
extern const nd_type ndi_grid_types[NDI_GRID_TYPES];

static inline bool ndi_is_grid(const nd_type *type) {
    return (uintptr_t)type - (uintptr_t)ndi_grid_types < sizeof ndi_grid_types;
}

#endif

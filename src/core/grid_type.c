#include "core/grid_type.h"

#define GRID(short_name, c_name, axes)                                                             \
    {                                                                                              \
        .kind = NDI_COMPLEX, .size = NDI_GRID_WORD, .alignment = NDI_GRID_WORD,                    \
        .name = "point_grid<" short_name ", " #axes ">",                                           \
        .spelling = "nd::detail::hashing::word<" c_name ", " #axes ">"                             \
    }

const nd_type ndi_grid_types[] = {GRID("f32", "float", 2), GRID("f32", "float", 3),
                                  GRID("f64", "double", 2), GRID("f64", "double", 3)};

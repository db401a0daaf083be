/* The floats in an element, and views of them. None of these checks its view. */
#ifndef NDI_GRAD_PARTS_H
#define NDI_GRAD_PARTS_H

#include "core/view.h"

/* What a type is made of, at any depth. A complex number is two floats, and so is a point grid. */
enum { NDI_F16 = 1, NDI_BF16 = 2, NDI_F32 = 4, NDI_F64 = 8, NDI_NO_FLOAT = 16 };
enum { NDI_HALVES = NDI_F16 | NDI_BF16, NDI_FLOATS = NDI_HALVES | NDI_F32 | NDI_F64 };
unsigned ndi_makeup_of(const nd_type *type);

static inline bool ndi_holds_floats(const nd_type *type) {
    return ndi_makeup_of(type) & NDI_FLOATS;
}

/* Whether it is all f32, or all f64, with no padding. */
static inline bool ndi_is_all_one_float(const nd_type *type) {
    return ndi_makeup_of(type) == NDI_F32 || ndi_makeup_of(type) == NDI_F64;
}

static inline bool ndi_is_complex(const nd_type *type) {
    return ndi_innermost(type)->kind == NDI_COMPLEX;
}

bool ndi_has_complex(const nd_type *type); /* In a struct too. */

/* A type of the shape of `type`, whose components are `scalar`. NULL on failure. */
const nd_type *ndi_shaped_like(const nd_type *type, const nd_type *scalar);

/* The float or complex type of 32 or 64 bits that holds a makeup's values. */
const nd_type *ndi_float_for(unsigned makeup, bool is_complex);

/* These pass a failed view on, and give views that are not const. */

/* With one more axis for the components, if the elements have any. */
nd_view ndi_scalars_of(nd_view view);
/* The real parts, if the elements are complex scalars. */
nd_view ndi_real_of(nd_view view);
nd_view ndi_member_of(nd_view view, int member);
/* `count` positions of an axis from `start`. */
nd_view ndi_range_of(nd_view view, int axis, int64_t start, int64_t count);
/* With an axis of size 1 before `axis`. */
nd_view ndi_with_axis(nd_view view, int axis);
/* Repeated to an extent that it broadcasts to. */
nd_view ndi_stretched(nd_view view, const nd_extent *extent);

/* Calls `visit` with views of real scalars that hold each float of `view`, until one fails. */
nd_status ndi_for_floats(nd_view view, nd_status (*visit)(nd_view floats, void *context),
                         void *context);

/* Whether every byte of `inner` is one of `outer`. It errs towards no. */
bool ndi_covers(const ndi_layout *outer, const ndi_layout *inner);

bool ndi_views_overlap(const nd_view *a, const nd_view *b);

/* How many numbers of f32 and f64 an element has. */
int64_t ndi_floats_in(const nd_type *type);

#endif
